"""Tells a product page from a listing or an article when no markup says so outright."""

import re
from functools import cache, lru_cache
from urllib.parse import unquote

from crawler.extract.document import Document
from crawler.products import words
from crawler.products.facts import Facts, likeness
from crawler.products.fitted import Features, scaled
from crawler.products.page.headings import QUANTITY
from crawler.products.page.layout import Layout
from crawler.products.price.scene import Scene
from crawler.products.sources import open_graph

_PRODUCT_PATH = re.compile(r"/(?:products?|produ[ck]t[oe]?s?|produits?|p|dp|ip|itm|item|pd)/[^/?]+|[?&]products?_?id=")
_LISTING_PATH = re.compile(r"[/=](?:[ck]ategor\w+|collections?|c|search|tags?|brands?|manufacturer)\b|[?&/]page[=/]")
_ARTICLE_PATH = re.compile(r"[/=.](?:blogs?|news|articles?|pages|forums?|docs|help|about|information|account)\b")
_ARTICLES = {"article", "newsarticle", "blogposting", "techarticle", "discussionforumposting", "qapage", "recipe"}
_LISTINGS = {"collectionpage", "searchresultspage", "offercatalog"}
_MARKS_OF_TRADE = ("$", "rice", 'roduct"', "<form", "<button", "kr ", " kr")
_DECIMALS = re.compile(r"[.,](?:\d\d\b|-)")
# What the likeliest price passes on to the judgement of its page.
_OF_THE_PRICE = (
    "name price", "cue start", "first plain", "no plain rival", "alike", "lone tile", "two tiles alike", "button close",
    "far after heading", "before heading", "shared text", "prose", "tiles passed", "cue instalment", "unsigned",
    "after a link",
)  # fmt: skip


def is_about_something_else(document: Document, types: set[str]) -> bool:
    """Does the page call itself an article or a listing? `types` are those of its schema.org items."""
    return open_graph.page_type(document) in ("article", "product.group") or bool(types & (_ARTICLES | _LISTINGS))


def may_offer_something(document: Document) -> bool:
    """Tests the bare source, which spares the plainest pages all the rest."""
    text = document.text
    if not text.isascii():
        return True  # it may have any currency's sign or name
    return any(mark in text for mark in _MARKS_OF_TRADE) or bool(_DECIMALS.search(text))


def is_declared(document: Document) -> bool:
    """Does its address or a meta tag call it a product?"""
    return open_graph.page_type(document) == "product" or bool(_PRODUCT_PATH.search(document.url))


def is_missing_or_cart(layout: Layout) -> bool:
    """Is its heading that of a "page not found" or of the cart? Either may show amounts and buttons."""
    heading = layout.name
    if _part("cart").fullmatch(heading):
        return True
    return any(_part("not_found").search(each[:80]) for each in (heading, layout.document.title.strip()))


def has_price_slot(layout: Layout) -> bool:
    """Is there a place for a price right below the heading, if only to say "on request"?"""
    named = (index for index in layout.near_heading(0, 200) if "price" in layout.place(index).kinds)
    return not all(map(layout.is_elsewhere, named))


def has_place_for_a_price(scene: Scene) -> bool:
    """Does the page show an amount, keep a place for one, or at least call itself a product's?"""
    return bool(scene.amounts) or is_declared(scene.layout.document) or has_price_slot(scene.layout)


def is_a_grid(scene: Scene) -> bool:
    """Do tiles with prices follow the heading, on a page that nothing calls a product's?"""
    layout = scene.layout
    if _PRODUCT_PATH.search(layout.document.url) or "product" in _kinds_around_heading(layout):
        return False
    distances = _listed(scene)
    return len(distances) >= 4 and distances[0] < 2000


def declared_features(document: Document, types: set[str], has_data: bool) -> Features:
    """Returns what the page tells programs. `has_data` says that a script's product goes by the heading's name."""
    return {
        "tagged as product": open_graph.page_type(document) == "product",
        "tagged as something else": is_about_something_else(document, types),
        "product in a script": has_data,
    }


def price_features(likeliest: Features, probability: float) -> Features:
    """Returns what the likeliest price tells of its page."""
    passed_on = {f"price: {name}": likeliest.get(name, 0.0) * probability for name in _OF_THE_PRICE}
    return passed_on | {"price": probability, "sure price": max(0.0, 5 * probability - 4)}


def visible_features(scene: Scene, details: Facts) -> Features:
    """Returns what a visitor sees of the page's kind. `details` are its name, codes, brand and stock."""
    layout = scene.layout
    lines = [layout.pieces[index] for index in layout.near_heading(600, 4000)]
    short = [line for line in lines if len(line) < 40][:400]
    tiles = _listed(scene)
    found: Features = {
        "code": bool(details.keys() & {"sku", "gtin", "mpn"}),
        "brand": "brand" in details,
        "stock": "availability" in details,
        "price slot": has_price_slot(layout),
        "no amounts": not scene.amounts,
        "own amounts": scaled(len({each.value for each in scene.own})),
        "tiles": scaled(len(tiles)),
        "tiles at once": bool(tiles) and tiles[0] < 600,
        "recommendations": any(layout.is_recommended(each.place) for each in scene.amounts),
        "sorting": scaled(len({line for line in short if _opens_with("sorting", line)})),
        "describing": scaled(len({line for line in short if _opens_with("describing", line)})),
        "prose": sum(len(line) for line in lines if len(line) > 150) / 4000,
    }
    return found | _heading_features(layout, details.get("name", "")) | _control_features(scene)


def _heading_features(layout: Layout, name: str) -> Features:
    url, kinds = layout.document.url, _kinds_around_heading(layout)
    path = "/" + url.split("/", 3)[-1]
    last = unquote(path.partition("?")[0].rstrip("/").rpartition("/")[2])
    return {f"framed as {kind}": kind in kinds for kind in ("product", "listing", "article")} | {
        "no heading": not layout.heading,
        "heading named product": bool(layout.heading and " product " in layout.heading[0].labels(2)),
        "heading words": scaled(min(12, len(name.split()))),
        "heading digits": any(map(str.isdigit, name)),
        "heading in title": likeness(name, layout.document.title[:300]),
        "heading in address": likeness(name, last[:300]),
        "product address": bool(_PRODUCT_PATH.search(url)),
        "listing address": bool(_LISTING_PATH.search(path)) and not _PRODUCT_PATH.search(url),
        "article address": bool(_ARTICLE_PATH.search(path)),
        "home address": path == "/",
        "number in address": bool(re.search(r"\d{4}", path)),
    }


def _control_features(scene: Scene) -> Features:
    layout = scene.layout
    shown = [each for each in scene.buttons if not layout.is_aside(each)]
    own = [each for each in shown if not _is_in_tile(layout, layout.span(each))]
    fields = [layout.first_piece(node) for node in layout.document.tree.css(QUANTITY)[:20]]
    near, tiles = layout.near_heading(300, 3000), _listed(scene)
    ahead = [layout.distance(layout.span(each).start) for each in own]
    return {
        "own button": bool(own),
        "button near": any(layout.span(each).start in range(near.start, near.stop + 1) for each in own),
        "tiles before a button": bool(tiles) and not any(0 <= each < tiles[0] for each in ahead),
        "many buttons": scaled(max(0, len(own) - 2)),
        "buttons alike": len(own) - len({layout.route(each) for each in own}) >= 2,
        "buttons in tiles": len(own) < len(shown),
        "quantity": 0 < sum(near.start <= each <= near.stop for each in fields) < 3,
    }


def _is_in_tile(layout: Layout, span: range) -> bool:
    index = min(span.start, len(layout.pieces) - 1)
    return index >= 0 and layout.is_in_tile(index)


def _listed(scene: Scene) -> list[int]:
    """Returns how far after the heading each price of a tile stands, less those of recommendations."""
    layout = scene.layout
    tiles = [each for each in scene.amounts if each.is_in_tile and not layout.is_recommended(each.place)]
    return [distance for each in tiles if (distance := layout.distance(each.index)) >= 0]


def _kinds_around_heading(layout: Layout) -> set[str]:
    return {kind for place in layout.heading[0].path for kind in place.kinds} if layout.heading else set()


@lru_cache(maxsize=4096)
def _opens_with(part: str, line: str) -> bool:
    return bool(_part(part).match(line))


@cache
def _part(name: str) -> re.Pattern[str]:
    return re.compile(words.any_of("page_parts", name), re.IGNORECASE)
