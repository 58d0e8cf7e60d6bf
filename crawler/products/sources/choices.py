"""Reads variants from the controls that a buyer chooses with, on shops of any other make."""

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any

from selectolax.lexbor import LexborNode

from crawler.products.facts import MISSHAPEN, Facts, PlatformData, Variants, facts, without_price
from crawler.products.page import stock
from crawler.products.page.layout import Layout
from crawler.products.page.nodes import shown_text
from crawler.products.price import amounts
from crawler.products.sources import squarespace
from crawler.products.sources.query_variants import radio_label
from crawler.products.words.patterns import phrase

_TRUSTED = frozenset({"variant", "variant_id", "price", "regular_price", "availability"})
_NO_VARIANT = re.compile("ship|deliver|pay|plan|subscri|purchase|warrant|qty|quantit|filter|sort", re.IGNORECASE)
_STOCK_ATTRIBUTES = "data-in-stock", "data-instock", "data-available", "data-availability", "data-stock-status"
_STATES_STOCK = ", ".join(f"[{name}]" for name in _STOCK_ATTRIBUTES)
_SIGN = re.compile(r"[+−] ?$|[ (]-$|\( ?[Aa]dd $")
_SURCHARGE = re.compile(r"(?:[+−]|[ (]-|\( ?[Aa]dd)(?:\D{0,5}\d|$)")
_SHOPWARE = "product-detail-configurator"

Record = dict[str, Any]


def read(layout: Layout, marked: Facts, shown_price: Callable[[], str | None]) -> PlatformData | None:
    """Returns the variants that the page's own form offers. `shown_price` gives the price that the page shows."""
    text = layout.document.text
    listed = _in_data(layout) if "data-variants=" in text else []
    if len(listed) > 1:
        return PlatformData(listed, _TRUSTED)
    if listed and "availability" in listed[0]:
        return PlatformData([{"availability": listed[0]["availability"]}])
    if _SHOPWARE in text and (label := _chosen_in_shopware(layout)):
        return PlatformData([facts({"variant": label})])
    for variants in _priced_lists(layout):
        prices = {Decimal(price) for price in (marked.get("price"), shown_price()) if price}
        at_own_price = [each for each in variants if Decimal(each["price"]) in prices]
        if at_own_price:  # without the product's own price among them, they are extras
            _give_codes(variants, at_own_price, marked)
            state = {name: marked[name] for name in marked.keys() & {"availability"}}
            return PlatformData([state | variant for variant in variants], _TRUSTED)
    return None


def has_surcharges(layout: Layout) -> bool:
    """Does a buyer choose among options that change the price, such as "Large (+$20.00)"? Add-ons do not count."""
    near = layout.near_heading(0, 4000)
    signed = (layout.place(index) for index in layout.indexes(_may_be_a_surcharge, near))
    if not any(each.tag in ("option", "label") for place in signed for each in place.path[-4:]):
        return False
    for choices in _groups(layout):
        labels = list(map(_label, choices))
        may_be_declined = any(phrase("page_parts", "declining").match(each.strip("- ")) for each in labels)
        if any(map(_adds_to_price, labels)) and not may_be_declined and _is_own(choices[0], layout):
            return True
    return False


@lru_cache(maxsize=1024)
def _may_be_a_surcharge(piece: str) -> bool:
    """A quick test, which spares most pages the search through their choices."""
    return len(piece) < 200 and bool(_SURCHARGE.search(piece))


def _adds_to_price(label: str) -> bool:
    return any(_SIGN.search(label, 0, each.start) for each in amounts.find_money(label))


def stated_stock(layout: Layout) -> Facts:
    """Returns the stock that the product's element keeps in an attribute, for the script that draws its button."""
    states = set()
    for node in layout.document.tree.css(_STATES_STOCK)[:30]:
        if node.tag not in ("option", "input", "label") and _is_the_products(node, layout):
            value = next(node.attributes[name] for name in _STOCK_ATTRIBUTES if name in node.attributes) or ""
            states.add(stock.from_answer(value[:100]) or stock.from_code(value[:100]))
    return facts({"availability": states.pop()}) if len(states) == 1 else {}


def _give_codes(variants: Variants, at_own_price: Variants, marked: Facts) -> None:
    """Gives the markup's codes to the variant that they are of. Its price may be just the lowest of all."""
    named = [each for each in variants if "sku" in marked and each.get("sku") == marked["sku"]]
    shown = [each for each in variants if "is_shown" in each]
    owner = (named or shown or at_own_price)[0]
    if named or "sku" not in owner:
        owner.update({name: marked[name] for name in marked.keys() & {"sku", "gtin"}})


def _in_data(layout: Layout) -> Variants:
    """Squarespace and Spree list the variants in an attribute."""
    nodes = [node for node in layout.document.tree.css('[data-variants^="[{"]')[:30] if _is_own(node, layout)]
    lists = {node.attributes["data-variants"] or "" for node in nodes}
    try:
        entries = json.loads(lists.pop(), parse_float=str, parse_int=str) if len(lists) == 1 else []
        return [squarespace.variant(entry) if "priceMoney" in entry else facts(_spree(entry)) for entry in entries]
    except MISSHAPEN:
        return []  # another shop's attribute of that name


def _spree(entry: Record) -> dict[str, str | None]:
    when_gone = "BackOrder" if entry.get("backorderable") else "OutOfStock"
    return {
        "variant": " / ".join(option["presentation"] for option in entry["option_values"]),
        "variant_id": entry["id"],
        "sku": entry.get("sku"),
        "price": entry["display_price"],
        "regular_price": entry.get("display_compare_at_price"),
        "availability": ("InStock" if entry["in_stock"] else when_gone) if "in_stock" in entry else None,
    }


def _chosen_in_shopware(layout: Layout) -> str:
    """Each of Shopware's variants has a page of its own, on which its options are chosen."""
    chosen = layout.document.tree.css(f".{_SHOPWARE} :is(input[checked] + label, option[selected])")
    return " / ".join(node.attributes.get("title") or shown_text(node) for node in chosen if _is_own(node, layout))


def _priced_lists(layout: Layout) -> Iterator[Variants]:
    """Yields each list or group of radio buttons whose choices all have a whole price, and not just a surcharge."""
    for choices in _groups(layout):
        if len(choices) > 1 and _choice(choices[-1]) and _is_own(choices[0], layout):
            variants = list(map(_choice, choices))
            if all(variants) and len({variant["variant"] for variant in variants}) == len(variants):
                yield variants


def _groups(layout: Layout) -> list[list[LexborNode]]:
    """Returns the choices of each list and of each group of radio buttons, unless its name says it has no variants."""
    tree = layout.document.tree
    groups: dict[object, list[LexborNode]] = {}
    for control in tree.css(":is(select, input[type=radio])")[:200]:
        name = control.attributes.get("name") or ""
        if not _NO_VARIANT.search(name):
            is_a_list = control.tag == "select"
            options = (
                [each for each in control.css("option") if each.attributes.get("value", "?")]
                if is_a_list
                else [control]
            )
            groups.setdefault(control.mem_id if is_a_list else name, []).extend(options)
    return list(groups.values())


def _label(control: LexborNode) -> str:
    return amounts.normal(shown_text(control if control.tag == "option" else radio_label(control))[:300])


def _choice(control: LexborNode) -> Facts:
    attributes = control.attributes
    text = _label(control)
    prices = list(amounts.find_money(text))
    if len(prices) > 1 or (prices and _adds_to_price(text)):
        return {}
    found = facts(
        {
            "variant": without_price(text),
            "price": text[prices[0].start : prices[0].end] if prices else attributes.get("data-price"),
            "sku": attributes.get("data-sku"),
            "availability": "OutOfStock" if "disabled" in attributes else stock.from_words(text),
            "is_shown": "yes" if attributes.keys() & {"selected", "checked"} else None,
        }
    )
    is_labelled = not prices or found.get("variant") != text
    return found if found.keys() >= {"variant", "price"} and is_labelled else {}


def _is_the_products(node: LexborNode, layout: Layout) -> bool:
    """Does the element stand outside the side boxes, and outside the tiles of other products?"""
    index = layout.first_piece(node)
    is_in_tile = node.text(strip=True) and not node.css_first("h1") and layout.is_elsewhere(index)
    return _is_own(node, layout) and not is_in_tile


def _is_own(node: LexborNode, layout: Layout) -> bool:
    place = layout.place_of(node)
    return not layout.is_aside(place) and not any(each.tag == "article" for each in layout.own_path(place))
