"""Tells the price of an add-on, such as gift wrap or a case, from the product's own by how the page offers it."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from crawler.products.facts import is_within, without_price
from crawler.products.page import buttons, stock
from crawler.products.page.layout import Layout
from crawler.products.page.nodes import shown_text
from crawler.products.page.places import Place
from crawler.products.page.regions import HEADINGS
from crawler.products.price import amounts
from crawler.products.price.cues import Amount
from crawler.products.words.patterns import phrase

_LONGEST_ROW = 120  # characters
_MOST_CHOICES = 50
_WORD = re.compile(r"[^\W\d]{2,}")
_DIGIT = re.compile(r"\d")
_TITLES = HEADINGS | {"legend", "caption", "summary"}
_LABELS_A_PRICE = frozenset({"current", "start", "gross", "net", "regular", "former"})
_OF_THE_PRODUCT = re.compile(" (?:badge|flag|sale|offers?|deal|promo|variants?|formats?|editions?|brand|vendor) ")


def is_add_on(layout: Layout, amount: Amount) -> bool:
    """Is the amount asked for something that a buyer may take or leave?"""
    if not layout.heading:
        return False
    if layout.is_recommended(amount.place):  # "Frequently bought together"
        return True
    if amount.place.tag == "option":
        return _is_in_optional_select(layout, amount.place)
    row = _row(layout, amount)
    if not row or " required " in amount.place.labels(10):
        return False
    if radio := row.node.css_first("input[type=radio]"):
        return _may_be_declined(_radio_labels(layout, radio))
    name = _name(layout, row, amount)
    if checkbox := row.node.css_first("input[type=checkbox], [role=checkbox], [role=switch]"):
        # In "€40 ☐ Compare" the box has nothing to do with the amount.
        return bool(name) or layout.first_piece(checkbox) <= amount.index
    if not name:
        return False
    return _has_own_control(layout, row) or _follows_title_of_extras(layout, row) or _is_another(layout, row, name)


def may_be_add_on(layout: Layout, amount: Amount) -> bool:
    """Do the words before it name something that may or may not be the product, as in "Case €19"?"""
    row = _row(layout, amount) if layout.heading else None
    name = _name(layout, row, amount) if row else ""
    if not row or not name or name.endswith(":") or row.node.css_first("input[checked], option[selected]"):
        return False
    return not _tells_of_the_product(layout, row, name) and not layout.is_in_link(layout.span(row).start)


def _row(layout: Layout, amount: Amount) -> Place | None:
    """Returns the smallest block that has words besides the amount, with the wrappers that add no text to it."""
    row = None
    for place in reversed(layout.own_path(amount.place)):
        if layout.size(place) > _LONGEST_ROW or (row and layout.span(place) != layout.span(row)):
            break
        span = layout.span(place)
        before = layout.text[layout.starts[span.start] : amount.money.start]
        after = layout.text[amount.money.end : layout.starts[span.stop]]
        if _WORD.search(f"{before} {after}"):
            row = place
    return row


def _name(layout: Layout, row: Place, amount: Amount) -> str:
    """Returns the words that open the row, unless they label a price ("Now only") or tell of the product itself."""
    name = layout.text[layout.starts[layout.span(row).start] : amount.money.start].strip("\n -–—(")
    if not _WORD.search(name) or (amount.cues | amount.hints) & _LABELS_A_PRICE:
        return ""
    if _is_priced(name) or stock.from_words(name) or buttons.BUY.search(name):
        return ""
    return "" if is_within(name, layout.name) else name


def _has_own_control(layout: Layout, row: Place) -> bool:
    """Has the row its own way to add it, such as an "Add" button, while the product's button stands further on?"""
    if not any(index >= layout.span(row).stop for index in buttons.worded_buttons(layout)):
        return False
    if row.node.css_first("input[type=number][value='0']"):
        return " group" not in row.labels(6)  # the parts of a group are each ordered so
    return any(phrase("page_parts", "extra").match(shown_text(each)) for each in row.node.css("button"))


def _follows_title_of_extras(layout: Layout, row: Place) -> bool:
    """Does a title such as "Accessories" stand above the row, or above the list of rows that it is in?"""
    index = layout.span(row).start - 1
    while index > 0 and any(each.step == row.step and each.above == row.above for each in layout.place(index).path):
        index -= 1
    if index < 0 or not phrase("page_parts", "extras", ":?").fullmatch(layout.pieces[index]):
        return False
    return not layout.is_in_link(index) and any(each.tag in _TITLES for each in layout.own_path(layout.place(index)))


def _is_another(layout: Layout, row: Place, name: str) -> bool:
    """Is "Leather case €19" something else than the product? "Paperback €12", "500 g €4" and "Today: €9" are not."""
    if phrase("page_parts", "extra").search(name):
        return True
    if _tells_of_the_product(layout, row, name):
        return False
    if layout.is_in_link(layout.span(row).start):
        return row.tag in ("li", "tr") or _has_several_words(name) or _follows_buy_button(layout, row)
    if _follows_buy_button(layout, row):
        return not name.endswith(":") or _has_several_words(name)
    if phrase("page_parts", "form").search(name):  # "Oak finish"
        return False
    return _has_several_words(name) and not _DIGIT.search(name) and ":" not in name


def _tells_of_the_product(layout: Layout, row: Place, name: str) -> bool:
    """Do the words repeat its name or praise it?"""
    if "\n" in name or is_within(layout.name, name) or is_within(name, layout.document.title):
        return True
    if phrase("page_parts", "promoting").search(name):
        return True
    return _is_named_as_own(layout, layout.place(layout.span(row).start))


def _is_named_as_own(layout: Layout, opening: Place) -> bool:
    """Do the elements call the row the product's price, or its opening words a badge, a format or a brand?"""
    return any("price" in each.kinds or _OF_THE_PRODUCT.search(each.label) for each in layout.own_path(opening)[-3:])


def _has_several_words(name: str) -> bool:
    return len(_WORD.findall(name)) > 1


def _follows_buy_button(layout: Layout, row: Place) -> bool:
    """A product's own price stands above its button."""
    return any(index < layout.span(row).start for index in buttons.worded_buttons(layout))


def _is_in_optional_select(layout: Layout, option: Place) -> bool:
    select = next((each for each in option.path[-3:] if each.tag == "select"), None)
    if not select:
        return False
    label = layout.pieces[max(0, layout.span(select).start - 1)]
    if label != layout.name and phrase("page_parts", "extra").match(label):
        return True
    options = select.node.css("option:not([disabled])")[:_MOST_CHOICES]
    return _may_be_declined([shown_text(each) for each in options])


def _radio_labels(layout: Layout, radio: LexborNode) -> list[str]:
    radios = layout.document.tree.css("input[type=radio]")
    group = (each for each in radios if each.attributes.get("name") == radio.attributes.get("name"))
    return [shown_text(each.parent) for each in islice(group, _MOST_CHOICES) if each.parent]


def _may_be_declined(choices: list[str]) -> bool:
    """Can a buyer choose to pay for none of them? Of a product's sizes, each one that can be had has a price."""
    free = [each.strip("- ") for each in choices if not _is_priced(each) and not stock.from_words(each)]
    if any(map(phrase("page_parts", "declining").match, free)):
        return True
    # Beside one choice that costs, the other is to go without it. "Choose a size" stands beside several.
    priced = list(filter(_is_priced, choices))
    return bool(free) and len(priced) == 1 and len(choices) == 2 and not _is_a_size(priced[0])


def _is_priced(choice: str) -> bool:
    return any(amounts.find_money(amounts.normal(choice)))


def _is_a_size(choice: str) -> bool:
    """Is it named by a figure or by one word, as in "500 g - €4.00" and "Large - €4.00"?"""
    name = without_price(choice)
    return bool(_DIGIT.search(name) and name != choice) or not _has_several_words(name)
