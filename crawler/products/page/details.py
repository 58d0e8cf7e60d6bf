"""Reads what the visible page says besides the price: codes, brand, stock, picture and description."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from crawler.products.facts import Facts, facts, likeness, plain_facts
from crawler.products.page import stock_notice
from crawler.products.page.layout import Layout
from crawler.products.page.nodes import next_element, shown_text
from crawler.products.page.places import is_in_pair
from crawler.products.page.regions import HEADINGS
from crawler.products.words import any_of
from crawler.products.words.patterns import phrase

_FIELDS = ("sku", "gtin", "mpn", "brand", "model", "category")
_MOST_LABELS = 200
_CODE = re.compile(r"(?=\S*\d|[A-Z-]{4,}$)\w[\w./-]{1,39}(?: \d+\b)*(?=$|[ ,;|)])")
_CODE_LABEL = re.compile(r" (?:sku|product (?:code|reference|number)|article (?:number|code)|item number) ")
_BRAND_LABEL = re.compile(" product (?:meta |single )?(?:brand|vendor|manufacturer) ")
_DESCRIPTIONS = (
    ":is([itemprop=description], [id*=escription], [class*=roduct][class*=escription], .description,"
    " [class*=roduct-desc], [class*=roduct_desc], [class*=roduct__desc], [class*=eschreibung], [id*=eschreibung])"
)
_NO_DESCRIPTIONS = frozenset({"meta", "a", "body", "button", "input", "textarea", "label"})
_SHORTEST_DESCRIPTION = 30  # characters
_SHORT_VALUE = re.compile(r"\w[\w./-]*(?: [\w./-]+){0,2}")
_NO_VALUES = frozenset({"button", "option", "label"})
_BY_THE_HEADING = 500  # characters


def name(layout: Layout) -> Facts:
    return {"name": layout.name} if layout.name else {}


def codes(layout: Layout) -> Facts:
    """Returns the product's codes, from "SKU: 123", a row of a table or a pair in a list."""
    found: Facts = {}
    for field, text, label in _labelled(layout, "sku", "gtin", "mpn"):
        value = _code(text, is_announced=field == "sku" and ":" in label["gap"])
        is_in_address = field == "sku" and len(value) > 3 and value in layout.document.url
        if not value or (field in found and not is_in_address) or _is_elsewhere(layout, label):
            continue
        new = facts({field: value})
        if not new and field == "gtin":
            new = facts({"sku": value})  # a shop's own code may stand under a barcode's name
        found = found | new if is_in_address else new | found
    if found.get("sku", " ") not in layout.document.url:
        found |= _code_in_address(layout)
    if "sku" not in found:
        found |= _marked_code(layout)
    if "sku" not in found and "mpn" not in found:
        found |= _model_further_down(layout)
    return found


def labels_other_codes(layout: Layout) -> bool:
    """Has the page a label for a barcode, a maker's code or a model? If not, `codes` finds at most a SKU."""
    return any(_labelled(layout, "gtin", "mpn", "model"))


def brand(layout: Layout) -> Facts:
    """Returns the brand, from "Brand: Acme" or an element that is named for it."""
    for _, text, label in _labelled(layout, "brand"):
        is_own = _introduces_a_brand(layout, label) and not _is_elsewhere(layout, label)
        if is_own and (found := facts({"brand": text})):
            return found
    return _marked_brand(layout)


def _introduces_a_brand(layout: Layout, label: re.Match[str]) -> bool:
    """Is it the label of this product's brand? "Brand new" is none, and "Brands" may head a list of them."""
    if label["gap"] == " ":
        return False
    if label["gap"] == "\n" and not is_in_pair(layout.place(layout.index_at(label.start()))):
        return False
    return not label["brand"].endswith("s") or (":" in label["gap"] and _is_by_the_heading(layout, label, 3))


def _is_elsewhere(layout: Layout, label: re.Match[str]) -> bool:
    return layout.is_elsewhere(layout.index_at(label.start()))


def _model_further_down(layout: Layout) -> Facts:
    """Returns "Model: X" below the description as the maker's code. A year or a plain word is none."""
    models = set()
    for _, text, label in _labelled(layout, "model"):
        index = layout.index_at(label.start())
        is_asked = ":" in label["gap"] or is_in_pair(layout.place(index))
        if is_asked and layout.distance(index) >= _BY_THE_HEADING and not _is_elsewhere(layout, label):
            models.add(text if _CODE.fullmatch(text) else "")
    if len(models) != 1:
        return {}
    code = models.pop()
    return facts({"mpn": code}) if len(code) > 3 and not re.fullmatch(r"(?:19|20)\d\d", code) else {}


def _code_in_address(layout: Layout) -> Facts:
    """Returns the last step of the address as the SKU, if it is a code that the page shows under whatever label."""
    step = layout.document.url.partition("?")[0].rstrip("/").rpartition("/")[2]
    at = layout.text.find(f"\n{step}\n") if re.fullmatch(r"(?=.*\d)[A-Z\d]{6,20}", step) else -1
    return facts({"sku": step}) if at >= 0 and not layout.is_aside(layout.place(layout.index_at(at + 1))) else {}


def model(layout: Layout) -> Facts:
    """Returns "Model: X" beside the heading as the SKU."""
    for _, value, match in _labelled(layout, "model"):
        if ":" in match["gap"] and _is_by_the_heading(layout, match) and not _is_elsewhere(layout, match):
            return facts({"sku": _code(value, is_announced=True)})
    return {}


def category(layout: Layout) -> Facts:
    """Returns the link after "Category:", for a page without a trail."""
    for _, value, match in _labelled(layout, "category"):
        index = layout.index_at(match.end())
        is_a_link = any(place.tag == "a" for place in layout.place(index).path[-2:])
        if (
            ":" in match["gap"]
            and is_a_link
            and _is_by_the_heading(layout, match, 4)
            and not layout.is_aside(layout.place(index))
        ):
            return facts({"category": value})
    return {}


def availability(layout: Layout) -> Facts:
    notice = stock_notice.find(layout)
    return {"availability": notice.state} if notice else {}


def states_stock(layout: Layout) -> bool:
    """Do words on stock stand where the page keeps it, by a label, their element or their place?"""
    notice = stock_notice.find(layout)
    return bool(notice and notice.is_sure)


def image(layout: Layout, product_name: str) -> Facts:
    for node in layout.document.tree.tags("img")[:200]:
        attributes = node.attributes
        if likeness(attributes.get("alt") or "", product_name) > 0.8:
            return facts({"image": attributes.get("data-src") or attributes.get("src")})
    return {}


def description(layout: Layout) -> Facts:
    """Returns the text of the first element that is named a description, or else that under such a title."""
    for node in layout.document.tree.css(_DESCRIPTIONS)[:10]:
        place = layout.place_of(node)
        if node.tag in _NO_DESCRIPTIONS or layout.is_aside(place):
            continue
        span = layout.span(place)
        if span and (layout.is_in_tile(span.start) or (layout.heading and place.holds(layout.heading[0]))):
            continue  # another product's, or the whole column with the name and the price
        if found := _prose(node) or _prose(next_element(node), "p"):
            return found
    for index in islice(layout.indexes(_is_description_title, layout.near_heading(0, 6000)), 3):
        place = layout.place(index)
        if place.tag in HEADINGS and not layout.is_elsewhere(index):
            return _prose(next_element(place.node), "p", "div", "section")
    return {}


def _prose(node: LexborNode | None, *tags: str) -> Facts:
    text = shown_text(node) if node and (not tags or node.tag in tags) else ""
    return plain_facts({"description": text}) if len(text) >= _SHORTEST_DESCRIPTION else {}


@lru_cache(maxsize=4096)
def _is_description_title(piece: str) -> bool:
    return len(piece) < 30 and bool(phrase("labels", "description", " ?:?").fullmatch(piece))


@cache
def _label_pattern() -> re.Pattern[str]:
    labels = "|".join(f"(?P<{field}>{any_of('labels', field)})" for field in _FIELDS)
    gap = r"\.?[\s\u200e\u200f]{0,4}[:#][\s\u200e\u200f#]{0,4}|\.?\s"
    return re.compile(rf"^(?:{labels})(?P<gap>{gap})(?=(?P<value>[^\n]{{1,80}}))", re.IGNORECASE | re.MULTILINE)


@lru_cache(maxsize=2048)  # most of a page's pieces stand on the shop's other pages too
def _field_labelled_by(piece: str) -> str | None:
    """Returns the field whose label opens the piece."""
    label = _label_pattern().match(f"{piece}\nx")
    return label and next(field for field in _FIELDS if label[field])


def _labelled(layout: Layout, *fields: str) -> Iterator[tuple[str, str, re.Match[str]]]:
    for index in islice(layout.indexes(_field_labelled_by), _MOST_LABELS):
        field = _field_labelled_by(layout.pieces[index])
        match = _label_pattern().match(layout.text, layout.starts[index]) if field in fields else None
        # After a label without a value comes whatever is next on the page.
        if (
            match
            and field
            and _NO_VALUES.isdisjoint(each.tag for each in layout.place(layout.index_at(match.end())).path[-2:])
        ):
            yield field, match["value"].strip("\u200e\u200f :"), match


def _code(value: str, is_announced: bool) -> str:
    """After a label and a colon, a few words that fill the line are a code too, such as "Product 15"."""
    code = _CODE.match(value)
    if code:
        return code[0].rstrip(".")
    is_code = is_announced and _SHORT_VALUE.fullmatch(value) and (" " not in value or re.search(r"\d", value))
    return value if is_code and not _label_pattern().match(f"{value}: x") else ""


def _is_by_the_heading(layout: Layout, label: re.Match[str], times: int = 1) -> bool:
    return -100 < layout.distance(layout.index_at(label.start())) < times * _BY_THE_HEADING


def _marked_brand(layout: Layout) -> Facts:
    for index in layout.near_heading(60, 150) if layout.heading else ():
        piece = layout.pieces[index]
        is_a_name = len(piece) < 40 and not piece.endswith(":") and not _label_pattern().match(f"{piece}: x")
        place = layout.place(index)
        if (
            is_a_name
            and _BRAND_LABEL.search(place.labels(2))
            and not (layout.is_hidden(place) or layout.is_aside(place))
        ):
            return facts({"brand": piece}) if len(piece) > 2 and piece != layout.name else {}
    return {}


def _marked_code(layout: Layout) -> Facts:
    """Returns the code in an element that is named for it, such as <span class="sku">."""
    for index in layout.indexes(_may_be_code, layout.near_heading(300, 8000)):
        if _CODE_LABEL.search(layout.place(index).label) and not layout.is_elsewhere(index):
            return facts({"sku": layout.pieces[index]})
    return {}


@lru_cache(maxsize=4096)
def _may_be_code(piece: str) -> bool:
    return bool(_CODE.fullmatch(piece))
