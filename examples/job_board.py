"""crawl start https://jobs.example --hooks job_board.py --csv jobs.csv"""


def should_visit(url):
    return "/archive" not in url


def priority(url):
    return 1 if "/job/" in url else 0


def should_collect(page):
    return "/job/" in page.url


def collect(page):
    city = page.soup.select_one(".city")
    yield {
        "name": page.soup.h1.get_text(),
        "employer": page.soup.select_one(".employer").get_text(),
        "city": city.get_text() if city else None,
    }
