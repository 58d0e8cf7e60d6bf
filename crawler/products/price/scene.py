"""A page's amounts beside each other: which are its own, which stand close, and which cannot be the price."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache

from crawler.products.page.buttons import buy_buttons
from crawler.products.page.layout import Layout
from crawler.products.page.places import Place
from crawler.products.price.candidates import count_tiles, is_listed_below_range, own
from crawler.products.price.cues import Amount
from crawler.products.words.patterns import phrase

BESIDE = 120  # characters between a price and its former or unit price
_SUM_OF_PARTS = re.compile(" (?:pack|bundle) (?:price|value) ")  # PrestaShop's "Instead of €251.54"


class Scene:
    """The amounts of one page, and how they stand to one another."""

    def __init__(self, layout: Layout, amounts: list[Amount]) -> None:
        self.layout = layout
        self.amounts = amounts
        self.routes = {each: layout.route(each.place) for each in amounts}
        self.tile_counts = count_tiles(layout, amounts)
        self.own = own(layout, amounts)
        self.near = [each for each in self.own if not layout.is_aside(each.place)]
        self.plain = [each for each in self.near if self._is_plain(each)]

    @cached_property
    def buttons(self) -> list[Place]:
        return buy_buttons(self.layout)

    def is_outshown(self, amount: Amount) -> bool:
        """Does another amount plainly stand in its place?

        A shown price does for a hidden one that is set just like it, and a named price for the $120 in the product's
        name "Gift set, worth $120".
        """
        if self.layout.is_hidden(amount.place):
            return any(self.routes[each] == self.routes[amount] for each in self.plain)
        return self._is_in_name(amount) and any("price" in each.names for each in self.plain)

    def _is_in_name(self, amount: Amount) -> bool:
        layout = self.layout
        if not layout.heading or "price" in amount.names or self.prose(amount) <= 5:
            return False
        name = layout.pieces[layout.heading[1]]
        return name in layout.pieces[amount.index] and layout.text[amount.money.start : amount.money.end] in name

    def is_of_an_extra(self, amount: Amount) -> bool:
        """Is it an add-on's by the words before it, or since the page has said "Price on request" before it?"""
        if "extra" in amount.cues:
            return True
        layout = self.layout
        if not layout.heading:
            return False
        above = range(layout.heading[1], min(amount.index, layout.near_heading(0, 600).stop))
        for index in layout.indexes(_withholds_price, above):
            if not layout.is_hidden(layout.place(index)) and not layout.is_aside(layout.place(index)):
                return True
        return False

    def is_only_of(self, amount: Amount, is_of_kind: Callable[[Layout, Amount], bool]) -> bool:
        """Is it of that kind, like every other amount of its value that the page shows?"""
        layout = self.layout
        echoes = (each for each in self.near if each.value == amount.value and not layout.is_hidden(each.place))
        return is_of_kind(layout, amount) and all(is_of_kind(layout, each) for each in echoes)

    def beside(self, amount: Amount) -> list[Amount]:
        """Returns the other amounts close to it, the nearest first."""
        close = (each for each in self.own if each is not amount and gap_between(each, amount) < BESIDE)
        return sorted(close, key=lambda each: gap_between(each, amount))

    def above(self, price: Amount) -> list[Amount]:
        """Returns the amounts that may be its former price: close, higher, and not a former price per unit."""
        depth = self.layout.shared_depth
        units = [each for each in self.own if each.unit and each is not price]
        return [
            each
            for each in self.beside(price)
            if each.value > price.value
            and not _is_in_range(each, price)
            and not self._is_next_in_list(each, price)
            and not is_listed_below_range(self.layout, each, price)
            and not self._is_sum_of_parts(each, price)
            and not any(
                unit.value < each.value and depth(each.index, unit.index) > depth(each.index, price.index)
                for unit in units
            )
        ]

    def _is_next_in_list(self, amount: Amount, price: Amount) -> bool:
        """Is it set just as the price is, in a block of its own and unmarked, as another size's price would be?"""
        is_marked = amount.role == "former" or "regular" in amount.cues | amount.names
        is_alike = self.routes[amount] == self.routes[price] and not self.layout.are_inline(amount.index, price.index)
        return is_alike and not is_marked

    def _is_sum_of_parts(self, amount: Amount, price: Amount) -> bool:
        """Is it what a set's parts cost singly?"""
        apart = [each for each in self.layout.own_path(amount.place) if not each.holds(price.place)]
        return not amount.place.is_struck and any(_SUM_OF_PARTS.search(each.label) for each in apart)

    def _is_plain(self, amount: Amount) -> bool:
        is_shown = amount.place.tag != "option" and not self.layout.is_hidden(amount.place)
        return amount.role == "price" and is_shown and self.prose(amount) < 30

    def prose(self, amount: Amount) -> int:
        """Returns how many other characters share the amount's piece of text."""
        return max(0, len(self.layout.pieces[amount.index]) - (amount.money.end - amount.money.start))


@lru_cache(maxsize=4096)
def _withholds_price(piece: str) -> bool:
    return len(piece) < 60 and bool(phrase("page_parts", "no_price", r"\W*").fullmatch(piece))


def _is_in_range(amount: Amount, price: Amount) -> bool:
    """Is it the top of a range, or an unmarked amount beside "From €10", which is another size's or part's?"""
    is_marked = amount.role == "former" or "regular" in amount.cues | amount.names
    return "top" in amount.cues or ("start" in price.cues and not is_marked)


def gap_between(one: Amount, other: Amount) -> int:
    """Returns how many characters stand between two amounts."""
    return max(0, one.money.start - other.money.end, other.money.start - one.money.end)
