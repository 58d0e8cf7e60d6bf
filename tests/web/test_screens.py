"""What holds for every screen, and the screens that only show."""

import codecs
import io
import re
import time
from collections import Counter

import openpyxl
import pytest

from crawler.project import reporting
from crawler.project.database import ProjectDatabase

MARKUP = '<i id="planted">{{ 7*7 }}</i>'


def walk(app, start):
    """Yields two screens of each form of address that links lead to."""
    queue, forms = [start], Counter()
    for url in queue:
        form = re.sub(r"\d+|(?<==)[^&]*", "", url)
        forms[form] += 1
        if forms[form] <= 2 and url.count("=") <= 1 and "download=" not in url and "workbook" not in url:
            screen = app.get(url)
            yield screen
            is_practice = start.startswith("/practice")
            own = [link for link in screen.links() if link[0] == "/" and link.startswith("/practice") == is_practice]
            queue += [link for link in dict.fromkeys(own) if link not in queue]


def test_every_screen_of_an_empty_project_offers_a_next_step(app):
    screens = list(walk(app, "/"))
    assert len(screens) > 10 and {screen.status for screen in screens} == {200}
    assert [each.url for each in screens if not each.tree.css("main :is(.button, button)")] == []


def test_every_screen_shows_a_shops_text_as_text_and_no_code(full_app):
    with full_app.project.folder.opened() as database:
        for table in "items", "offers":
            database.query(f"UPDATE {table} SET name = name || ?1, brand = ?1, image = 'javascript:alert(1)'", MARKUP)
        database.query("UPDATE shops SET name = name || ?", MARKUP)
    screens = list(walk(full_app, "/"))
    assert len(screens) > 40 and sum(MARKUP in screen.text for screen in screens) > 30
    for screen in screens:
        assert screen.status == 200 and not screen.tree.css("#planted, img"), screen.url
        assert not re.search(r"--[a-z]|\bNone\b|gtin|InStock|\b[a-z]+_[a-z]+\b", screen.text), screen.url


def test_practice_keeps_to_itself(app, serve):
    site = serve({})
    screens = list(walk(app, "/practice/"))
    addresses = [node.attributes["src"] for each in screens for node in each.tree.css("img")]
    addresses += [node.attributes["action"] for each in screens for node in each.tree.css("form[action]")]
    addresses += [link for each in screens for link in each.links() if link != "/"]
    assert len(screens) > 40 and all(address.startswith("/practice/") for address in addresses)

    app.get("/practice/matches").press("Yes")
    for url in "shops/check", "shops/1/check", "shops/add", "shops/1/columns", "alerts/test", "alerts/schedule":
        assert "made up, so nothing is checked" in app.post(f"/practice/{url}", {"url": site.url, "on": ""}).text
    app.post("/practice/prices/1/find", {"url": f"{site.url}/kettle"})
    assert not app.started and not site.log and app.project.status() == []
    assert "Know what your rivals charge" in app.get("/").text


def test_each_count_of_the_week_leads_to_that_many_rows(full_app):
    home = full_app.get("/")
    counted = [(tile, tile.css_first("strong")) for tile in home.tree.css(".tile")[:3]]
    counted += [(link, link.css_first(".count")) for link in home.tree.css(".group h3 a")]
    assert len(counted) > 6
    for link, count in counted:
        rows = full_app.get(link.attributes["href"])
        assert len(rows.tree.css("tbody tr")) == int(count.text())
        assert len(full_app.download(rows.address_of("CSV"))) == int(count.text())


def test_a_check_in_between_does_not_clear_the_weeks_news(full_app):
    news, changes = full_app.get("/").texts(".group h3"), full_app.get("/changes").texts(".pager")
    with full_app.project.folder.opened() as database:
        reporting.report(database, int(database.now()))
        assert news and full_app.get("/").texts(".group h3") == news
        assert full_app.get("/changes").texts(".pager") == changes
        reporting.report(database, int(database.now()) + 7 * 86400)
    assert "No news this week" in full_app.get("/").text


def test_a_failed_shop_is_named_first_and_its_prices_are_dated(full_app):
    [warning] = full_app.get("/").texts("main > .message.bad:not([hidden])")
    assert "The Cook's Corner could not be checked" in warning and "error 503" in warning
    cells = [text for text in full_app.get("/prices").texts('[data-label^="The Cook"]') if text]
    assert cells and all("as of" in cell for cell in cells)


def test_a_cheaper_rival_is_red_and_a_dearer_one_green(full_app):
    prices = full_app.get("/prices")
    assert {text[0] for text in prices.texts(".gap.bad")} == {"−"}
    assert {text[0] for text in prices.texts(".gap.good")} == {"+"}


def test_a_table_downloads_as_it_is_filtered_and_sorted(full_app):
    screen = full_app.get("/prices?q=knife&brand=Kessa&sort=-price")
    assert [row["name"] for row in full_app.download(screen.address_of("CSV"))] == screen.texts(".product a")
    assert screen.texts(".product a")[0] == "Forged chef's knife 20 cm" and len(screen.texts(".product a")) == 5
    assert screen.texts(".tabs a")[0] == "All 5"
    book = openpyxl.load_workbook(io.BytesIO(full_app.client.get(screen.address_of("Excel")).data))
    headings, *rows = book.active.values
    assert [row[0] for row in rows] == screen.texts(".product a") and set(screen.texts("th.rival")) < set(headings)
    assert full_app.client.get(screen.address_of("CSV")).data.startswith(codecs.BOM_UTF8)
    assert openpyxl.load_workbook(io.BytesIO(full_app.client.get("/workbook").data)).active.max_row > 3


@pytest.mark.parametrize("order", ["name", "-price", "newest"])
def test_pages_lead_through_all_rows_and_back(full_app, order):
    pages = [full_app.get(f"/products?sort={order}")]
    while pages[-1].tree.css("[rel=next]"):
        pages.append(pages[-1].follow("Next"))
    rows = [link for page in pages for link in page.links() if re.fullmatch(r"/products/\d+", link)]
    assert len(pages) == 3 and len(set(rows)) == len(rows) == sum(shop.products for shop in full_app.project.status())
    second = pages[2].follow("Previous")
    assert second.text == pages[1].text and second.texts(".pager span") == [f"51–100 of {len(rows)}"]
    assert second.follow("Previous").text == pages[0].text and second.follow("Next").text == pages[2].text


def test_what_is_not_carried_is_not_in_the_list(full_app):
    names = full_app.get("/products").follow("Not in my list").texts(".product a")
    assert names and {name.split()[0] for name in names} == {"Lumet", "Varo"}


def test_a_products_page_charts_each_rival_and_says_why_it_is_matched(full_app):
    screen = full_app.get("/prices").follow(full_app.get("/prices").texts(".product a")[0])
    shops = screen.texts(".rows .product small")
    assert shops and set(screen.texts(".legend li")) - {"Sold out"} == {"You", *shops}
    assert "The same barcode" in screen.texts('[data-label="Why it is matched"]')


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("/prices/9999", 404), ("/products/9999", 404), ("/shops/9999", 404), ("/prices/" + "9" * 30, 404),
        ("/news/other", 404), ("/list/unknown", 410), ("/prices?sort=colour", 400), ("/products?after=x", 400),
        ('/products?q="*%00)', 200), ("/changes?mine=x&period=x", 200), ("/prices?position=x", 200), ("/quit", 405),
    ],
)  # fmt: skip
def test_a_wrong_address_gets_a_plain_page(full_app, url, status):
    screen = full_app.get(url)
    assert screen.status == status and screen.texts("h1") and "fault in crawl" not in screen.text


def test_a_damaged_project_is_named_and_a_fault_shows_no_traceback(app, monkeypatch):
    monkeypatch.setattr("crawler.api.project.screens.uploads.source", lambda _: 1 / 0)
    screen = app.get("/list")
    assert screen.status == 500 and "nothing is lost" in screen.text and "Zero" not in screen.response.text
    app.project.status()
    (app.project.folder.path / "project.db").write_bytes(b"no database" * 100)
    assert "is damaged" in app.get("/").text


def test_my_prices_names_the_rivals_that_are_not_read_yet(full_app):
    assert "read to the end" not in full_app.get("/prices").text
    full_app.project.add("https://west.example", name="West")
    assert "The prices of West come here once it has been read to the end." in full_app.get("/prices").text


def test_a_list_that_is_newer_than_the_news_is_not_set_against_last_week(full_app, monkeypatch):
    before = full_app.get("/").text
    assert "than last week" in before and "before your latest list" not in before
    monkeypatch.setattr(ProjectDatabase, "now", lambda _: time.time() + 60)
    full_app.upload("Name,Price\nTea,1.50\n").press("Use this product")
    after = full_app.get("/").text
    assert "than last week" not in after and "before your latest list" in after
