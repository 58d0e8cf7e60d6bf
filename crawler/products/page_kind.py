"""Tells a product page from a listing or an article when no markup says so outright."""

import re

from crawler.extract.document import Document
from crawler.products import page_details
from crawler.products.facts import Facts
from crawler.products.layout import Layout
from crawler.products.price.page_price import Amount, Prices
from crawler.products.sources import open_graph

_PRODUCT_PATH = re.compile(r"/(?:products?|produ[ck]t[oe]?s?|produits?|p|dp|ip|itm|item|pd)/[^/?]+|[?&]products?_?id=")
_PRODUCT_LABEL = re.compile(
    r" (?:product (?:page|details?|main|info|view|single|summary)|(?:single|template|page) product|pdp) "
)
_CART = re.compile(
    r"^(?:(?:your|my|shopping|ihr|mon|votre) ){0,2}(?:cart|basket|bag|checkout|warenkorb|panier|carrito|handlekurv)$",
    re.I,
)
_ARTICLES = {"article", "newsarticle", "blogposting", "techarticle", "discussionforumposting", "qapage", "recipe"}
_LISTINGS = {"collectionpage", "searchresultspage", "offercatalog"}
_MARKS_OF_TRADE = (*"$€£¥₹₽₩₺円원", "rice", 'roduct"', "<form", "<button", "kr ", " kr")
_DECIMALS = re.compile(r"[.,](?:\d\d\b|-)")
_FROM = re.compile(r"\b(?:from|starting at|ab|vanaf|fra|från|dès|à partir de|desde|od)\W{0,3}\Z", re.IGNORECASE)
_UP_TO = re.compile(r"\s(?:[-–—]|to)\s\D{0,4}\d")
ENOUGH = 2.6
LIKELY = 0.5  # from this probability on, a page is a product's
TENTATIVE = 0.15  # and from this one on, if its template yields products elsewhere


def is_about_something_else(document: Document, types: set[str]) -> bool:
    """By its own word. `types` are those of its schema.org items."""
    return open_graph.page_type(document) in ("article", "product.group") or bool(types & (_ARTICLES | _LISTINGS))


def may_offer_something(document: Document) -> bool:
    """A test of the bare source that spares the plainest pages all the rest."""
    text = document.text
    return any(mark in text for mark in _MARKS_OF_TRADE) or bool(_DECIMALS.search(text))


def is_declared(document: Document) -> bool:
    return open_graph.page_type(document) == "product" or bool(_PRODUCT_PATH.search(document.url))


def is_listing(layout: Layout, prices: Prices) -> bool:
    """Tiles with prices follow the heading, and no price stands out as the page's own."""
    return not prices.best and _is_a_grid(layout, prices)


def evidence(layout: Layout, prices: Prices, details: Facts, types: set[str], has_data: bool) -> float:
    """For one product being on offer here. `has_data` says that a script's product goes by the heading's name."""
    document, best = layout.document, prices.best
    has_code = bool(details.keys() & {"sku", "gtin", "mpn"})
    own_amounts = {each.money.amount for each in prices.amounts if each.role == "price" and not each.is_in_tile}
    return (
        (min(best.score, 7.5) / 3 if best else 1.2 * prices.has_a_slot())
        + 1.5 * page_details.can_be_bought(layout)
        + 2.0 * (open_graph.page_type(document) == "product")
        + 1.0 * bool(_PRODUCT_PATH.search(document.url))
        + 1.0 * _is_framed_as_product(layout)
        + 1.0 * has_data
        + 1.0 * has_code
        + 0.6 * ("brand" in details)
        + 1.0 * ("availability" in details)
        + 0.5 * bool(best and best.is_labelled and len(own_amounts) == 1)
        - 1.5 * is_about_something_else(document, types)
        - 3.0 * bool(_CART.search(details.get("name", "")))
        - 2.5 * bool(best and prices.rivals(best) >= 2)
        - 1.5 * bool(best and not has_code and _sums_up_tiles(layout, best) and _is_a_grid(layout, prices))
    )


def _is_a_grid(layout: Layout, prices: Prices) -> bool:
    tiles = [each for each in prices.amounts if each.is_in_tile and layout.distance(each.index) >= 0]
    tiles = [each for each in tiles if not layout.is_recommended(each.place)]
    return (
        len(tiles) >= 4
        and layout.distance(tiles[0].index) < 2000
        and not _PRODUCT_PATH.search(layout.document.url)
        and not _is_framed_as_product(layout)
    )


def _sums_up_tiles(layout: Layout, amount: Amount) -> bool:
    """A listing's banner or filter gives the range of its prices, but nothing to buy."""
    text, money = layout.text, amount.money
    is_range = _FROM.search(text, max(0, money.start - 20), money.start) or _UP_TO.match(text, money.end)
    return bool(is_range) and not page_details.can_be_bought(layout)


def _is_framed_as_product(layout: Layout) -> bool:
    return bool(layout.heading and _PRODUCT_LABEL.search(layout.heading[0].labels(100)))
