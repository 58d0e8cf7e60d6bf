import pytest

import crawler
from crawler import hooks
from crawler.api.status import closing_summary
from crawler.api.why import why
from crawler.cli import summary, url_report
from crawler.config.settings import Settings
from crawler.model.tasks import Task
from crawler.worker.visit import Visitor
from tests.support.site import Reply, links, product, redirect


@pytest.fixture
def written(tmp_path):
    def write(source):
        (tmp_path / "hooks.py").write_text(source)
        return str(tmp_path / "hooks.py")

    return write


@pytest.fixture
def site(serve):
    return serve({"/p": product("Tea") + links("/next"), "/old": redirect("/p", **{"Set-Cookie": ["a=1", "b=2"]})})


@pytest.fixture
def visit(site, written):
    """The result of one page under these hooks."""

    def run(source, path="/p", **options):
        settings = Settings(url=[site.url + "/"], hooks=written(source), **options)
        return Visitor(settings, pytest.fail).visit(Task(1, site.url + path, "page"))

    return run


def products(result):
    return result.products


def test_collect_amends_the_built_in_products(visit):
    (tea,) = products(
        visit(
            "def collect(page):\n"
            "    for row in page.products:\n"
            "        yield row | {'url': page.url, 'price': '1.299,50 €', 'kind': page.headers['Content-Type'][:9]}"
        )
    )
    assert (tea.name, tea.sku, tea.price, tea.extra) == ("Tea", "sku-Tea", "1299.50", {"kind": "text/html"})


@pytest.mark.parametrize("source", ["def collect(page): pass", "def should_collect(page): return False"])
def test_a_page_may_yield_nothing(visit, source):
    result = visit(source)
    assert not result.products and not result.content.hook_error


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            "def collect(page):\n    yield {'name': 'A'}\n    1 / 0",
            "ZeroDivisionError: division by zero (in collect, line 3)",
        ),
        ("def should_collect(page): raise SystemExit(1)", "SystemExit"),
        ("def collect(page): return {'name': 'A'}", "not a dict"),
        ("def collect(page): yield 'A'", "must yield dicts"),
        ("def collect(page): yield {'name': 'A', 'url': '/elsewhere'}", "'url'"),
        ("def collect(page): yield {'name': 'A', 'category_1': 'Tea'}", "'category_1'"),
        ("def collect(page): yield {'name': 'A', '': 'Tea'}", "needs a name"),
        ("def should_visit(url): raise KeyError('k')", "KeyError"),
        ("def priority(url): return float('nan')", "finite number"),
        ("def priority(url): return 'high'", "finite number"),
    ],
)
def test_a_fault_in_a_hook_is_recorded_and_the_links_are_followed(visit, site, source, words):
    result = visit(source)
    assert words in result.content.hook_error
    assert result.problem is None and result.links.urls == [site.url + "/next"]
    assert not result.links.vetoed and not result.links.boosts
    assert [each.name for each in products(result)] == ([] if "collect" in source else ["Tea"])


@pytest.mark.parametrize(
    ("answer", "title", "requests"),
    [
        ("'<title>blå</title>'", "blå", 0),
        ("'<title>blå</title>'.encode()", "blå", 0),
        ("Response('<title>blå</title>', 200, {'Content-Type': 'text/html; charset=latin-1'})", "blå", 0),
        ("requests.get(request.url, headers=request.headers, timeout=request.timeout)", None, 1),
        ("None", None, 1),
    ],
)
def test_fetch_replaces_the_download(visit, site, answer, title, requests):
    result = visit(f"import requests\nfrom crawler import Response\ndef fetch(request): return {answer}", auth="a:b")
    assert (result.status, result.content.title, len(result.products)) == (200, title, requests)
    assert [hit.headers["Authorization"] for hit in site.log] == ["Basic YTpi"] * requests


def test_a_redirect_that_fetch_followed_is_still_a_redirect(visit, site):
    result = visit("import requests\ndef fetch(request): return requests.get(request.url)", "/old")
    assert (result.redirect, result.products) == (site.url + "/p", [])
    assert [cookie.name for cookie in result.cookies] == ["a", "b"]


@pytest.mark.parametrize(
    ("body", "options", "cause", "words"),
    [
        ("raise ConnectionError('down')", {}, "connection", "ConnectionError: down"),
        ("raise KeyError('k')", {}, "hook", "KeyError"),
        ("return 200", {}, "hook", "not int"),
        ("return crawler.Response(200, 'swapped')", {}, "hook", "then a status"),
        ("return crawler.Response('', 503)", {}, "status", "503"),
        ("return 'x' * 2000", {"max_size": 1000}, "size", "--max-size"),
        ("time.sleep(5)", {"timeout": 0.1}, "timeout", "fetch hook"),
    ],
)
def test_a_fetch_that_fails_says_why(visit, body, options, cause, words):
    problem = visit(f"import crawler, time\ndef fetch(request): {body}", **options).problem
    assert problem.cause == cause and words in problem.reason


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def collect(page:", "SyntaxError"),
        ("def collect(page): pass".encode("utf-16-le").decode(), "Save the file as UTF-8"),
        ("import no_such_module", "ModuleNotFoundError"),
        ("def colect(page): pass", "none of the hooks"),
        ("collect = 1", "takes one argument"),
        ("def collect(url, page): pass", "takes one argument"),
        ("async def fetch(request): pass", "without async"),
    ],
)
def test_a_file_that_cannot_work_is_refused(written, source, words):
    with pytest.raises(crawler.UsageError, match=words):
        hooks.load(written(source))


def test_hooks_steer_a_crawl_across_a_resume_and_faults_are_counted(serve, written, tmp_path):
    site = serve({"/": links("/a", "/no", "/odd", "/first", "/moved"), "/moved": redirect("/no/2"), "*": product("A")})
    path = written(
        "def should_visit(url): return '/no' not in url\n"
        "def priority(url): return 1 / 0 if 'odd' in url else 'first' in url\n"
    )
    state = tmp_path / "state"
    crawler.start(site.url, state=state, hooks=path, max_pages=2, delay=0, concurrency=1, workers=1)
    crawler.resume(state=state, max_pages=100)
    assert site.pages() == ["/", "/first", "/a", "/odd", "/moved"]
    assert "should_visit" in "".join(url_report.lines(why(site.url + "/no/2", state=state)))
    assert "ZeroDivisionError" in "".join(url_report.lines(why(site.url + "/odd", state=state)))
    assert "exception on 1 page" in "".join(summary.closing(closing_summary(state=state)))


@pytest.mark.parametrize(
    ("order", "paths"),
    [
        ("products", "/product/1 /a /b /a/deep"),
        ("breadth", "/a /b /product/1 /a/deep"),
        ("depth", "/a /a/deep /b /product/1"),
    ],
)
def test_the_order_is_the_chosen_one(serve, tmp_path, order, paths):
    site = serve({"/": links("/a", "/b", "/product/1"), "/a": links("/a/deep"), "*": Reply("")})
    crawler.start(site.url, state=tmp_path, order=order, delay=0, concurrency=1, workers=1)
    assert site.pages() == ["/", *paths.split()]
