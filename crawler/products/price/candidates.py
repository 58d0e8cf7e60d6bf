"""Finds the amounts on a page that may be its price."""

import re
from collections import Counter
from decimal import Decimal
from itertools import islice

from crawler.products.page.layout import Layout
from crawler.products.price import amounts, cues, currencies, terms
from crawler.products.price.amounts import Money
from crawler.products.price.cues import Amount

BELOW_HEADING = 600  # characters in which a plain page shows its price
_APART = 150  # characters without an amount, which end a block of them
_MOST_AMOUNTS = 60
_MOST_FOUND = 400
# A number on a line of its own, at most with a short word, which may be a currency's name that we do not know.
_BARE = re.compile(
    r"^(?P<lead>[^\d\n%+−(-]{1,20}?[ :])?(?P<number>\d(?:[\d .,'’]{0,13}\d)?)(?P<word> ?[^\W\d]{2,7}\.?)?$",
    re.MULTILINE,
)
_DECIMALS = re.compile(r"[.,]\d\d$")
_CENTS_APART = re.compile(r"(?<![.,]\d\d)\n(?:[.,]\n?)?\d\d$", re.MULTILINE)


def find(layout: Layout) -> list[Amount]:
    """Returns the amounts that are nearest to the heading, in reading order."""
    pieces = layout.near_heading(3000, 12000 if layout.heading else 20000)
    start, end = layout.starts[pieces.start], layout.starts[pieces.stop]
    found = list(islice(amounts.find_money(layout.text, None, start, end, _PageBreaks(layout)), _MOST_FOUND))
    found += _unsigned(layout, found)
    found = [money for money in found if not _is_in_copy_of_name(layout, money)]
    found.sort(key=lambda money: abs(layout.distance(layout.index_at(money.digits_at))))
    nearest = [_amount(layout, money) for money in sorted(found[:_MOST_AMOUNTS], key=lambda money: money.start)]
    cues.describe_all(layout, nearest, own(layout, nearest))
    terms.prefer_ordinary(layout, nearest)
    return nearest


def first_block(layout: Layout) -> list[Amount]:
    """Returns the first amount below the heading with those close to it, less any in a tile."""
    if not layout.heading:
        return []
    top = layout.starts[layout.heading[1]]
    block: list[Amount] = []
    reach, end = top + BELOW_HEADING, layout.starts[layout.near_heading(0, 2 * BELOW_HEADING).stop]
    for money in amounts.find_money(layout.text, None, max(0, top - _APART), end, _PageBreaks(layout)):
        if money.start > reach or (money.start >= top and layout.is_in_tile(layout.index_at(money.digits_at))):
            break
        if not (amount := _amount(layout, money)).is_in_tile:
            block.append(amount)
            reach = money.end + _APART if money.start >= top else reach
    cues.describe_all(layout, block, block)
    terms.prefer_ordinary(layout, block)
    return [each for each in block if not is_listed_below_range(layout, each, block[0])]


def is_listed_below_range(layout: Layout, amount: Amount, price: Amount) -> bool:
    """Is it in a table or a list below the price "€10 – €30", and so the amount of one part or size?"""
    if "start" not in price.cues or amount.index < price.index:
        return False
    return any(each.tag in ("table", "ul") and not each.holds(price.place) for each in layout.own_path(amount.place))


def own(layout: Layout, found: list[Amount]) -> list[Amount]:
    """Leaves out the amounts of other products, in several alike tiles. A lone tile may be the box to buy in."""
    tiles = count_tiles(layout, found)
    return [each for each in found if not each.tile or tiles[layout.route(each.place)] < 3]


def count_tiles(layout: Layout, found: list[Amount]) -> Counter[str]:
    """Returns how many tiles show an amount at each route."""
    return Counter(route for route, _ in {(layout.route(each.place), each.tile) for each in found if each.tile})


class _PageBreaks(amounts.Breaks):
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def is_tight(self, offset: int) -> bool:
        layout, index = self._layout, self._layout.index_at(offset)
        one, other = layout.place(index), layout.place(index + 1)
        around = layout.around(one, other)
        is_a_price = "price" in around.kinds and layout.size(around) < 25
        return one.is_struck == other.is_struck and (is_a_price or layout.are_inline(index, index + 1))

    def leaning(self, offset: int) -> int:
        index = self._layout.index_at(offset)
        if index + 1 == len(self._layout.pieces):
            return 1
        return self._layout.shared_depth(index, index + 1) - self._layout.shared_depth(index - 1, index)


def _unsigned(layout: Layout, signed: list[Money]) -> list[Money]:
    """Returns the numbers without a known sign that an element's name or a word calls a price."""
    taken = {at for each in signed for at in range(layout.index_at(each.start), layout.index_at(each.end) + 1)}
    near, found = layout.near_heading(1500, 6000), []
    for bare in islice(_BARE.finditer(layout.text, layout.starts[near.start], layout.starts[near.stop]), 150):
        start, stop = bare.span("number")
        index = layout.index_at(start)
        if index in taken or not _is_called_a_price(layout, bare, index):
            continue
        if (cents := _CENTS_APART.match(layout.text, stop)) and _PageBreaks(layout).is_tight(stop):
            stop = cents.end()
        currency = currencies.local_code(currencies.THREE_DECIMALS, layout.document) if "." in bare[0][-4:-3] else None
        if amount := amounts.shown_amount(layout.text[start:stop], currency):
            found.append(Money(amount, "", start, stop, start))
            taken.add(layout.index_at(stop))
    return found


def _is_called_a_price(layout: Layout, bare: re.Match[str], index: int) -> bool:
    """Does a word before a number without a sign call it a price, as in "Цена: 1290", or its element's name?"""
    has_decimals = bool(_DECIMALS.search(bare["number"]))
    if bare["word"] and (cues.is_unit(bare["word"]) or len(bare["number"]) < 3):
        return False
    previous = layout.pieces[index - 1] if index else ""
    lead = bare["lead"] or (previous if has_decimals or previous.endswith(":") else "")
    if cues.in_lead(lead) & {"current", "gross", "former", "regular"}:
        is_asked = lead.rstrip().endswith(":") and len(bare["number"]) > 2
        if has_decimals or bare["word"] or is_asked:
            return True
    if bare["lead"]:
        return False
    place = layout.place(index)
    # A struck number needs a price's name around it, since sizes that are gone are struck too.
    return any("price" in each.kinds for each in place.path[-2 if place.is_struck or has_decimals else -1 :])


def _is_in_copy_of_name(layout: Layout, money: Money) -> bool:
    """A trail and a picture's caption repeat a name such as "Gift set, worth $120", which makes it no likelier."""
    index = layout.index_at(money.digits_at)
    if not layout.heading or index == layout.heading[1]:
        return False
    piece = layout.pieces[index]
    return len(piece) > money.end - money.start + 5 and piece == layout.pieces[layout.heading[1]]


def _amount(layout: Layout, money: Money) -> Amount:
    index = layout.index_at(money.digits_at)
    return Amount(money, index, layout.place(index), Decimal(money.amount), layout.tile(index))
