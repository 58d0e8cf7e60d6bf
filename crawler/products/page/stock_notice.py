"""Reads what the visible page says of its product's stock."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from crawler.products.page import buttons, stock
from crawler.products.page.headings import QUANTITY
from crawler.products.page.layout import Layout
from crawler.products.page.places import Place, has_twin, is_in_pair
from crawler.products.price import amounts
from crawler.products.words.patterns import phrase

# How many characters below the heading words may tell the stock: surely, perhaps, and only if they are labelled.
_BY_THE_HEADING, _NEAR, _FAR = 500, 2500, 15_000
_MOST_PARTS = 50
_NAMED_STOCK = re.compile("stock|availab|inventory")
_SWATCH = re.compile(" swatch(?:es)? ")


class StockNotice(NamedTuple):
    state: str  # a schema.org name
    is_sure: bool  # it stands where the page keeps its stock, by a label, its element or its place


def find(layout: Layout) -> StockNotice | None:
    """Returns what the words nearest to the heading say."""
    near = layout.near_heading(150, _NEAR)
    telling = sorted(layout.indexes(_may_tell_stock, near), key=lambda index: abs(layout.distance(index)))
    for index in telling:
        if notice := _notice_at(layout, index):
            return None if _is_of_a_part(layout, index, notice, telling) else notice
    if not layout.heading:
        return None
    return _far_below(layout, range(near.stop, layout.near_heading(0, _FAR).stop))


def _is_of_a_part(layout: Layout, index: int, notice: StockNotice, telling: list[int]) -> bool:
    """Do other rows of its table tell another stock, or sell without a word on it, as those of a set's parts do?"""
    place = layout.place(index)
    row = next((each for each in reversed(layout.own_path(place)) if each.tag == "tr"), None)
    if not row:
        return False
    alike = (other for other in telling if layout.route(layout.place(other)) == layout.route(place))
    if any(found.state != notice.state for other in alike if (found := _notice_at(layout, other))):
        return True
    if notice.state == "InStock" or not _shows_money(layout, row):
        return False
    rows = (layout.place_of(each) for each in islice(row.above[-1].node.iter(), _MOST_PARTS))
    silent = (each for each in rows if each.step == row.step and set(telling).isdisjoint(layout.span(each)))
    return any(each.node.css_first(QUANTITY) for each in silent)


def _shows_money(layout: Layout, row: Place) -> bool:
    span = layout.span(row)
    return any(amounts.find_money(layout.text, None, layout.starts[span.start], layout.starts[span.stop]))


def _far_below(layout: Layout, pieces: range) -> StockNotice | None:
    """Returns a labelled notice, such as one after a long description. Several that differ are of shops or sizes."""
    states = set()
    for index in layout.indexes(_may_tell_stock, pieces):
        notice = _notice_at(layout, index)
        if notice and notice.is_sure:
            states.add(notice.state)
    return StockNotice(states.pop(), False) if len(states) == 1 else None


def _notice_at(layout: Layout, index: int) -> StockNotice | None:
    piece = layout.pieces[index]
    if index and layout.pieces[index - 1] == "0" and layout.are_inline(index - 1, index):
        piece = f"0 {piece}"
    answer = _answer_to_label(layout, index)
    state = answer or stock.from_words(piece)
    if not state or phrase("stock", "conditional").search(piece):
        return None
    place = layout.place(index)
    if layout.heading and layout.heading[0].holds(place):
        return None
    if _is_a_choice(place) or layout.is_elsewhere(index):
        return None
    is_labelled = bool(answer or _NAMED_STOCK.search(place.labels(2)))
    may_be_spare = state in stock.GONE or state == "PreOrder"
    if may_be_spare and not is_labelled and _is_a_spare(layout, index):
        return None
    is_on_a_button = any(each.tag == "button" for each in place.path[-3:])
    return StockNotice(state, is_labelled or is_on_a_button or abs(layout.distance(index)) < _BY_THE_HEADING)


@lru_cache(maxsize=1024)
def _may_tell_stock(piece: str) -> bool:
    return len(piece) < 90 and bool(stock.from_words(piece) or _label(piece))


def _label(piece: str) -> re.Match[str] | None:
    return phrase("stock", "label", r" ?(?:: ?|$)").match(piece)


def _answer_to_label(layout: Layout, index: int) -> str | None:
    """Reads "Availability: 2-3 days", also as a row of a table."""
    label = _label(layout.pieces[index])
    if not label:
        return None
    if rest := layout.pieces[index][label.end() :]:
        return stock.from_answer(rest)
    is_asked = ":" in label[0] or is_in_pair(layout.place(index))
    if not is_asked or index + 1 == len(layout.pieces) or layout.is_hidden(layout.place(index + 1)):
        return None
    return stock.from_answer(layout.pieces[index + 1][:90])


def _is_a_choice(place: Place) -> bool:
    """Is it one of several choices, such as a size? A <label> alone and for no field is only text."""
    for each in place.path[-3:]:
        if each.tag == "option":
            return True
        if each.tag == "label" and (
            "for" in each.node.attributes or each.node.css_first("input") or has_twin(each.node)
        ):
            return True
    return bool(_SWATCH.search(place.labels(4)))


def _is_a_spare(layout: Layout, index: int) -> bool:
    """Themes keep a sold-out badge, or a notice below a working buy button, that only a style sheet hides."""
    is_a_badge = " badge " in layout.place(index).labels(2)
    above = (button for button in buttons.worded_buttons(layout) if is_a_badge or button < index)
    return not all(buttons.is_disabled(layout.place(button)) for button in above)
