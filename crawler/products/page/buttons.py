"""Finds the buy button that belongs to a page's heading, and tells whether it works."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from crawler.products.page.layout import Layout
from crawler.products.page.places import Place, kinds_of
from crawler.products.words import any_of

BUY = re.compile(any_of("buying", "buy"), re.IGNORECASE | re.MULTILINE)
_BUY_CONTROLS = (
    ":is(input[type=submit], input[type=image], input[type=button], form[action*=cart], [name*=add-to-cart])"
)
_CONTROLS = ":is(button, input[type=submit], input[type=image], input[type=button], [class*=btn], a[class*=utton], \
a[class*=art], [class*=to-cart], [class*=tocart i], [class*=buy])"
_DISABLED = re.compile(" (?:disabled|sold ?out|unavailable) ")


def has_working_button(layout: Layout) -> bool:
    """Is there a buy button that belongs to the heading and is not disabled?"""
    buttons = [layout.place(index) for index in _own_buy_buttons(layout)]
    buttons += [layout.place_of(node) for node in _buy_controls(layout) if node.tag != "form"]
    return not all(map(is_disabled, buttons))


def can_be_bought(layout: Layout) -> bool:
    """Is there a buy button that belongs to the heading?"""
    return bool(_own_buy_buttons(layout) or _buy_controls(layout))


def buy_buttons(layout: Layout) -> list[Place]:
    """Returns the controls around the heading that put something in the cart, in reading order."""
    near = layout.near_heading(3000, 12000)
    found: list[Place] = []
    for node in layout.document.tree.css(_CONTROLS)[:600]:
        first = layout.first_piece(node)
        if not (near.start <= first <= near.stop and layout.has_read(node)):
            continue
        attributes = node.attributes
        names = " ".join(attributes.get(name) or "" for name in ("class", "id", "name", "value", "alt"))
        text = layout.pieces[first] if first < len(layout.pieces) and node.tag != "input" else ""
        if _buys(names[:200]) or (len(text) < 40 and _buys(text)):
            place = layout.place_of(node)
            size = layout.size(place)
            if size < 80 and (size or _buys(names[:200])) and not (found and found[-1].holds(place)):
                found.append(place)
            if len(found) == 40:
                break
    return found


def _own_buy_buttons(layout: Layout) -> list[int]:
    return [index for index in worded_buttons(layout) if not layout.is_in_tile(index)]


def _buy_controls(layout: Layout) -> list[LexborNode]:
    """Returns the forms and inputs that buy, unless there are so many that they belong to a list."""
    controls = [
        node
        for node in layout.document.tree.css(_BUY_CONTROLS)[:30]
        if "/add" in (node.attributes.get("action") or "") or BUY.search(node.attributes.get("value") or "")
    ]
    return [node for node in controls if not layout.is_aside(layout.place_of(node))] if len(controls) < 4 else []


def is_disabled(button: Place) -> bool:
    controls = [place for place in button.path[-3:] if place.tag in ("button", "input", "a")]
    return any(
        "disabled" in (attributes := place.node.attributes)
        or attributes.get("aria-disabled") == "true"
        or _DISABLED.search(place.label)
        for place in controls
    )


def worded_buttons(layout: Layout) -> list[int]:
    """Returns the pieces below the heading that say "Add to cart" or the like."""
    places = {index: layout.place(index) for index in layout.indexes(_says_buy, layout.near_heading(100, 4000))}
    return [index for index, place in places.items() if not layout.is_hidden(place) and not layout.is_aside(place)]


@lru_cache(maxsize=4096)
def _says_buy(piece: str) -> bool:
    return len(piece) < 40 and bool(BUY.search(piece))


@lru_cache(maxsize=1024)
def _buys(text: str) -> bool:
    return bool(BUY.search(text)) or "buy" in kinds_of(text)
