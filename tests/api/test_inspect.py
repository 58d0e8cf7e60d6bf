import pytest

import crawler
from crawler.api.inspect import inspect
from crawler.errors import CrawlError, UsageError
from crawler.reports.tables import PRODUCT_COLUMNS
from tests.support.browser import app, needs_chromium
from tests.support.products import kettle, script, shown
from tests.support.site import Reply

PAGE = script(kettle(image="/k.jpg")) + shown('<p class="price">€35.00</p><i>Norway</i>')


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_command_shows_sources_and_doubts_and_leaves_no_state(crawl):
    (crawl.folder / "page.html").write_text(PAGE, encoding="utf-16")
    output = crawl.run("inspect", "page.html", "--field", "origin=i", "--field", "size=.none")
    lines = [line.split() for line in output.splitlines()]
    assert ["price", "page", "35.00"] in lines
    assert ["origin", "field", "Norway"] in lines
    assert "json-ld says 40.00, and the page shows 35.00" in output
    assert "--field size: .none gives no value" in output
    assert not (crawl.folder / "state").exists()


def test_json_has_the_columns_of_the_products_table(crawl):
    (crawl.folder / "page.html").write_text(PAGE, encoding="utf-8")
    (row,) = crawl.json("inspect", "page.html", "--url", "shop.test/p")["products"]
    assert list(row) == [*PRODUCT_COLUMNS, "shop", "product_id", "tax", "doubt"] and row["shop"] == "shop.test"
    assert (row["url"], row["image"], row["gtin"]) == ("https://shop.test/p", "https://shop.test/k.jpg", None)


def test_redirects_are_followed_with_their_cookies(serve):
    def gate(request):
        is_known = request.headers.get("Cookie") == "mine=1; seen=1"
        return PAGE if is_known else Reply("", 302, {"Location": "/b", "Set-Cookie": "seen=1"})

    site = serve({"/a": Reply("", 301, {"Location": "/b"}), "/b": gate})
    assert inspect(f"{site.url}/a", cookie="mine=1").products[0]["url"] == f"{site.url}/b"


def test_robots_txt_is_obeyed_at_each_hop(serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /b", "/a": Reply("", 302, {"Location": "/b"}), "/b": PAGE})
    with pytest.raises(CrawlError, match="--ignore-robots"):
        inspect(f"{site.url}/a")
    assert [hit.path for hit in site.log] == ["/robots.txt", "/a"]
    assert inspect(f"{site.url}/a", ignore_robots=True).products


def test_a_page_that_cannot_be_had_says_why(serve):
    site = serve(
        {
            "/loop": Reply("", 302, {"Location": "/loop"}),
            "/pdf": Reply("%PDF", 200, {"Content-Type": "application/pdf"}),
        }
    )
    for path, words in ("/gone", "404"), ("/loop", "without end"), ("/pdf", "not a web page"):
        with pytest.raises(CrawlError, match=words):
            inspect(site.url + path)


@pytest.mark.parametrize("page", ["missing.html", "./missing", ".", "packed.html"])
def test_a_file_that_is_no_page_is_refused(page, tmp_path):
    (tmp_path / "packed.html").write_bytes(b"\x1f\x8b<")
    with pytest.raises(UsageError, match=r"Cannot read|not an HTML page"):
        inspect(page)


@needs_chromium
def test_a_shell_is_named_as_one_and_can_be_rendered(serve):
    site = serve({"/": app("await load('/data')"), "/data": shown('<p class="price">€35.00</p>')})
    assert "--render" in inspect(site.url).warnings[0]
    assert inspect(site.url, render="auto").products[0]["price"] == "35.00"


def test_a_stored_page_needs_no_request(serve):
    site = serve({"/": Reply("", 302, {"Location": "/k"}), "/k": PAGE})
    crawler.start(site.url, state="kept", delay=0, workers=1, keep_html=True)
    requests = len(site.log)
    assert inspect(site.url, state="kept", field={"origin": "i"}).products[0]["origin"] == "Norway"
    with pytest.raises(UsageError, match="--keep-html"):
        inspect(f"{site.url}/other", state="kept", stored=True)
    assert len(site.log) == requests


def test_labels_and_the_amounts_that_are_not_the_price_are_listed(tmp_path):
    body = '<p class="price"><del>€50.00</del> €35.00</p><dl><dt>Weight:</dt><dd>401 g</dd></dl>'
    (tmp_path / "page.html").write_text(shown(body), encoding="utf-8")
    found = inspect("page.html")
    assert found.labels == {"Weight": "401 g"} and found.products[0]["price"] == "35.00"
    assert [(each.shown, bool(each.reason)) for each in found.passed_over] == [("€50.00", True)]


def test_a_currency_is_given_only_where_the_page_leaves_it_open(tmp_path):
    (tmp_path / "open.html").write_text(shown('<p class="price">$9.00</p>'), encoding="utf-8")
    (tmp_path / "settled.html").write_text(PAGE, encoding="utf-8")
    assert "--currency" in inspect("open.html").warnings[-1]
    currencies = [inspect(name, currency="cad").products[0]["currency"] for name in ("open.html", "settled.html")]
    assert currencies == ["CAD", "EUR"]
