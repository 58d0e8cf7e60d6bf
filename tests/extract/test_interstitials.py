import pytest

from crawler.extract import interstitials
from crawler.extract.document import Document
from crawler.model.products import Product


def document(html):
    return Document("http://shop.test/", html.encode(), "text/html; charset=utf-8")


def traits(html):
    return interstitials.traits(document(html), has_products=False, is_missing=False)


@pytest.mark.parametrize(
    "heading",
    [
        "404",
        "404 Not Found",
        "Oops! That page can\u2019t be found.",
        "Product not found!",
        "The page you requested cannot be found!",
        "Sorry, we couldn't find that page",
        "Fehler 404 - Seite nicht gefunden",
        "Página no encontrada | Tienda",
    ],
)
@pytest.mark.parametrize("tag", ["title", "h1"])
def test_a_heading_that_says_there_is_no_page_is_a_soft_404(heading, tag):
    assert interstitials.is_soft_404(document(f"<{tag}>{heading}</{tag}>"), [Product("Free delivery", "50.00")])


@pytest.mark.parametrize(
    ("html", "products"),
    [
        ("<h1>How to mend a page not found error</h1>", []),
        ("<h1>Peugeot 404</h1>", []),
        ("<title>Room: 404</title>", []),
        ("<h1>No products were found</h1>", []),
        ("<h1>Tea</h1><template></template><h1 hidden>Page not found</h1>", []),
        ("<title>404 Not Found</title><h1>404 Not Found</h1>", [Product("404 Not Found", sku="SHIRT-1")]),
        ("<h1>Page not found</h1>", [Product("Tea", sku="T-1")]),
    ],
)
def test_a_page_that_only_has_such_words_is_none(html, products):
    assert not interstitials.is_soft_404(document(html), products)


@pytest.mark.parametrize(
    ("html", "notice"),
    [
        (" \n", "empty"),
        ("<!doctype html><html><head></head><body></body></html>", "empty"),
        ('<img src="plan.png">', None),
        ("<h1>Maintenance</h1><p>Oil the chain once a month.", None),
        ("<p>Briefly unavailable for scheduled maintenance. Check back in a minute.", "maintenance"),
        ("<h1>Tea</h1><p>Sold out, but back soon.", "discontinued"),
        ("<title>Making sure you're not a bot!</title>", "bot-check"),
        ("<form><input type=email></form><form><input type=hidden><input type=password></form>", "password"),
        ("<h1>Sign in</h1><form><input><input type=password></form>", "login"),
        ("<h1>Teas</h1><form><input><input type=password></form>", None),
    ],
)
def test_what_a_page_says_of_itself(html, notice):
    assert traits(html).notice == notice


def test_a_text_is_the_same_whatever_its_time_id_and_address():
    text = "<p>Wait in line for {} please, since {}. Ticket {}"
    first, second = (
        traits(text.format(*each)) for each in (("/a", "12:00:01", "8f3a41"), ("/b", "12:00:09", "77c0d2"))
    )
    assert first.text_id == second.text_id != traits("<p>Wait in line for tea please, since then.").text_id
