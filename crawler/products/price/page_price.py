"""The price that belongs to the heading. Every amount on the page is scored by the same few signals."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from crawler.model.products import Candidate
from crawler.packing import fingerprint
from crawler.products import amounts, currencies
from crawler.products.amounts import Money
from crawler.products.facts import Facts
from crawler.products.layout import Layout, Place
from crawler.products.page_details import BUY
from crawler.products.price import price_words

Role = Literal["price", "former", "unit", "net", "other"]

_BARE = re.compile(r"^\d[\d .,'’]{0,14}$", re.MULTILINE)
_BARE_FORMER = re.compile(r"^(?:was|rrp|uvp|statt|før):? (\d[\d .,]{0,10}[.,]\d\d)$", re.MULTILINE | re.IGNORECASE)
_CENTS_APART = re.compile(r"(?<![.,]\d\d)\n(?:[.,]\n?)?\d\d$", re.MULTILINE)
_DISCOUNT = re.compile(r"(?:[-–−]|save )(\d\d?) ?%|\b(\d\d?) ?% off", re.IGNORECASE)
_MOST_AMOUNTS = 60
_BESIDE = 120  # characters between a price and its former or unit price
_SURE = 2.5
_REASONS = {
    "former": "a former price",
    "unit": "a price per unit",
    "net": "a price without tax",
    "other": "a saving, a fee or an instalment",
}


@dataclass
class Amount:
    money: Money
    index: int
    place: Place
    role: Role = "price"
    unit: str | None = None
    is_in_tile: bool = False
    is_labelled: bool = False
    is_regular: bool = False  # a former price if there is a lower one
    score: float = 0.0
    shape: tuple[str, str] = ("", "")  # the same for amounts that one template wrote


class _PageBreaks(amounts.Breaks):
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def is_tight(self, offset: int) -> bool:
        layout, index = self._layout, self._layout.index_at(offset)
        one, other = layout.place(index), layout.place(index + 1)
        around = one.path[layout.shared_depth(index, index + 1) - 1]
        is_a_price = bool(price_words.PRICE_LABEL.search(around.label)) and layout.size(around) < 25
        return one.is_struck == other.is_struck and (is_a_price or layout.are_inline(index, index + 1))

    def leaning(self, offset: int) -> int:
        index = self._layout.index_at(offset)
        return self._layout.shared_depth(index, index + 1) - self._layout.shared_depth(index - 1, index)


class Prices:
    def __init__(self, layout: Layout, hints: Callable[[], set[Decimal]]) -> None:
        """`hints` gives the prices that the page's markup and scripts name."""
        self._layout = layout
        self.amounts = self._found()
        for amount in self.amounts:
            amount.shape = amount.place.tag, amount.place.labels(3)
        shapes = Counter(amount.shape for amount in self.amounts)
        for amount in self.amounts:
            self._judge(amount)
            amount.score = self._score(amount, shapes[amount.shape])
        if hopeful := [amount for amount in self.amounts if amount.score >= 0 and not amount.is_in_tile]:
            named = hints()
            for amount in hopeful:
                amount.score += 2 * (Decimal(amount.money.amount) in named)
        self.best = self._chosen()

    @property
    def confidence(self) -> float:
        """The probability that `best` is the price; 0 without one."""
        return self.probability(self.best) if self.best else 0.0

    @property
    def is_sure(self) -> bool:
        """Is `best` likely enough to need no doubt?"""
        return self.confidence >= 0.8

    def probability(self, amount: Amount) -> float:
        """Returns the probability that the amount is the price."""
        return 1 / (1 + math.exp(2 - amount.score * (0.8 if amount is self.best else 0.2)))

    def reason(self, amount: Amount) -> str | None:
        """Returns why the amount was passed over, or None for the price."""
        if self.best and amounts.is_same(amount.money.amount, self.best.money.amount):
            return None
        if amount.is_in_tile or self._layout.is_recommended(amount.place):
            return "belongs to another product"
        return _REASONS.get(amount.role, "less likely than the price" if self.best else "unlikely to be the price")

    def candidates(self) -> list[Candidate]:
        """Returns the few amounts that may be the price, the likeliest first."""
        own = [each for each in self.amounts if not each.is_in_tile]
        return [
            Candidate(
                each.money.amount,
                currencies.code_on_page(each.money.sign, self._layout.document),
                self._slot(each),
                round(self.probability(each), 2),
            )
            for each in sorted(own, key=self.probability, reverse=True)[:3]
        ]

    def _slot(self, amount: Amount) -> int:
        route = self._layout.route(amount.place)
        earlier = [each for each in self.amounts if each.money.start < amount.money.start]
        return fingerprint(f"{route} {sum(self._layout.route(each.place) == route for each in earlier)}")

    def facts(self) -> Facts:
        best = self.best
        if not best:
            return {}
        found = {"price": best.money.amount} | ({"sign": best.money.sign} if best.money.sign else {})
        for other in reversed(self._beside(best)):
            is_more = Decimal(other.money.amount) > Decimal(best.money.amount)
            if is_more and self._is_former(other, best) and not self._is_per_unit(other, best):
                found["regular_price"] = other.money.amount
            elif other.unit:
                found |= {"unit_price": other.money.amount, "unit": other.unit}
        return found

    def has_a_slot(self) -> bool:
        """Is there a place for a price right below the heading, if only to say "on request"?"""
        layout = self._layout
        labelled = (
            index for index in layout.near_heading(0, 200) if price_words.PRICE_LABEL.search(layout.place(index).label)
        )
        return not all(map(layout.is_elsewhere, labelled))

    def rivals(self, amount: Amount) -> int:
        """How many other prices are set just like it, as in a list of products or a table of plans."""
        alike = [each for each in self.amounts if each.shape == amount.shape and each.role == "price"]
        return len({each.money.amount for each in alike if not each.is_in_tile} - {amount.money.amount})

    def _beside(self, amount: Amount) -> list[Amount]:
        """Nearest first."""
        others = [each for each in self.amounts if not each.is_in_tile and not self._layout.is_hidden(each.place)]
        gaps = {id(each): abs(each.money.start - amount.money.start) for each in others}
        return sorted((each for each in others if gaps[id(each)] < _BESIDE), key=lambda each: gaps[id(each)])

    def _is_former(self, higher: Amount, price: Amount) -> bool:
        """By its own marks, or because a stated discount leads from it to the price."""
        if higher.role != "price" or higher.is_regular:
            return higher.role in ("former", "price")
        cut = 100 - 100 * Decimal(price.money.amount) / Decimal(higher.money.amount)
        stated = _DISCOUNT.findall(self._layout.text, max(0, higher.money.start - 30), higher.money.end + 30)
        return any(abs(int(minus or off) - cut) < 1 for minus, off in stated)

    def _is_per_unit(self, former: Amount, price: Amount) -> bool:
        """Does it stand with a lower price per unit, more closely than with the price?"""
        depth = self._layout.shared_depth
        return any(
            each.role == "unit"
            and Decimal(each.money.amount) < Decimal(former.money.amount)
            and depth(former.index, each.index) > depth(former.index, price.index)
            for each in self.amounts
        )

    def _chosen(self) -> Amount | None:
        # A shop for the trade may state no price with tax, and what is sold by weight alone has none but per unit.
        may_show_tax = any(each.role == "price" and each.score >= 0 for each in self.amounts)
        roles = ["price", "unit"] if may_show_tax else ["net", "unit"]
        sure = [amount for amount in self.amounts if amount.score >= _SURE and amount.role in roles]
        best = max(sure, key=lambda amount: (amount.role != "unit", amount.score), default=None)
        if not best:
            return None
        # A style sheet may be all that strikes a price out. Of two side by side, a buyer pays the lower.
        for other in self._beside(best):
            between = self._layout.text[min(best.money.end, other.money.end) : max(best.money.start, other.money.start)]
            ratio = Decimal(other.money.amount) / Decimal(best.money.amount)
            is_pair = len(between) < 20 and other.money.sign == best.money.sign and other.score > best.score - 1.5
            is_a_part = price_words.PER_ANYTHING.match(self._layout.text, other.money.end) and not (
                price_words.PER_ANYTHING.match(self._layout.text, best.money.end) or best.is_regular
            )  # 6.00, which is 1.50 per wash
            if (
                other.role == "price"
                and is_pair
                and not is_a_part
                and 0.2 < ratio < 1
                and (other.shape != best.shape or best.is_regular)
            ):
                return other
        return best

    def _found(self) -> list[Amount]:
        layout = self._layout
        pieces = layout.near_heading(3000, 12000)
        start, end = layout.starts[pieces.start], layout.starts[pieces.stop]
        breaks = _PageBreaks(layout)
        found = list(amounts.find_money(layout.text, None, start, end, breaks))
        taken = {index for each in found for index in range(layout.index_at(each.start), layout.index_at(each.end) + 1)}
        for bare in _BARE.finditer(layout.text, start, end):
            index = layout.index_at(bare.start())
            place = layout.place(index)
            # A struck number needs a price's name around it, since sizes that are gone are struck too.
            if index not in taken and price_words.PRICE_LABEL.search(place.labels(1 + place.is_struck)):
                cents = _CENTS_APART.match(layout.text, bare.end())
                stop = cents.end() if cents and breaks.is_tight(bare.end()) else bare.end()
                if amount := amounts.shown_amount(layout.text[bare.start() : stop]):
                    found.append(Money(amount, "", bare.start(), stop, bare.start()))
                    taken.add(layout.index_at(stop))
        for bare in _BARE_FORMER.finditer(layout.text, start, end):
            if layout.index_at(bare.start()) not in taken and (amount := amounts.shown_amount(bare[1])):
                found.append(Money(amount, "", *bare.span(1), bare.start(1)))
        found.sort(key=lambda money: abs(layout.distance(layout.index_at(money.digits_at))))
        indexes = [layout.index_at(money.digits_at) for money in found[:_MOST_AMOUNTS]]
        return [Amount(money, index, layout.place(index)) for money, index in zip(found, indexes, strict=False)]

    def _judge(self, amount: Amount) -> None:
        layout, money = self._layout, amount.money
        before = layout.text[max(0, money.start - 40) : money.start].lower()
        after = layout.text[money.end : money.end + 30].lower()
        label = self._own_label(amount)
        amount.is_in_tile = layout.is_in_tile(amount.index)
        amount.is_labelled = bool(price_words.PRICE_LABEL.search(label + amount.place.labels(3)))
        if "\n" in before[-2:] and not self._shares_a_line(amount):
            before = ""
        if " final price " in label:  # Magento's words for the lowest of a range; elsewhere they lead to an instalment
            before = before.replace("as low as", "")
        amount.is_regular = bool(price_words.REGULAR_LABEL.search(label) or price_words.REGULAR_WORDS.search(before))
        if unit := price_words.PER_UNIT.match(after) or price_words.UNIT_FIRST.search(before):
            amount.role, amount.unit = "unit", re.sub(r"^1 ?(?=\D)", "", unit[1])
        elif amount.place.is_struck or price_words.FORMER_WORDS.search(before) or price_words.is_former(label):
            amount.role = "former"
        elif price_words.is_other(before, after, label) or _is_an_extra(amount.place):
            amount.role = "other"
        elif price_words.is_without_tax(before, after, label):
            amount.role = "net"
        elif price_words.UNIT_LABEL.search(label):
            amount.role = "unit"
        elif layout.text[money.end - 1] == "p" and money.sign == "£" and not amount.is_labelled:
            amount.role = "other"  # a tent for two is 2p too

    def _own_label(self, amount: Amount) -> str:
        """Of the elements that hold this amount and no other, the innermost first."""
        layout, labels = self._layout, list[str]()
        others = [each.place for each in self.amounts if each.money.amount != amount.money.amount]
        for place in reversed(layout.own_path(amount.place)[-4:]):
            if labels and (any(map(place.holds, others)) or layout.size(place) > 80):
                break
            labels.append(place.label)
        return "".join(labels)

    def _shares_a_line(self, amount: Amount) -> bool:
        """Does the piece before the amount introduce it, or does it end something else?"""
        layout = self._layout
        index = layout.index_at(amount.money.start) - 1
        place = layout.place(index)
        if layout.pieces[index].endswith(":"):
            return True
        depth = layout.shared_depth(index, amount.index)
        if layout.are_inline(index, amount.index):
            return True
        row = place.path[depth - 1]
        return row in layout.own_path(place) and layout.size(row) < 40 and "free" not in layout.pieces[index].lower()

    def _score(self, amount: Amount, repeats: int) -> float:
        echoes = {each.shape for each in self.amounts if each.money.amount == amount.money.amount}
        layout, place, money = self._layout, amount.place, amount.money
        distance = layout.distance(amount.index)
        shared = place.path[: len(place.path) - len(layout.own_path(place))][-1]
        prose = len(layout.pieces[amount.index]) - (money.end - money.start)
        return (
            5.0
            + 2.0 * amount.is_labelled
            + 0.7 * bool(price_words.CURRENT_LABEL.search(place.labels(2)) or place.tag == "ins")
            - 0.6 * math.log2(1 + (distance if distance >= 0 else 100 - 3 * distance) / 150)
            - 0.3 * math.log2(1 + layout.size(shared) / 1000)
            - 5.0 * (amount.is_in_tile or layout.is_recommended(place))
            - 3.8 * layout.is_aside(place)
            - 2.5 * layout.is_hidden(place)
            - 2.0
            * (
                place.tag == "option"
                or " swatch " in place.label
                or bool(layout.heading and layout.heading[0].holds(place))
            )
            + 1.0 * bool(BUY.search(layout.text, money.end, money.end + 150))
            - 1.0 * (not money.sign or (money.sign == "R" and not amount.is_labelled))
            + 0.7 * bool(price_words.CURRENT_WORDS.search(layout.text, max(0, money.start - 20), money.start))
            + 0.3 * min(2, len(echoes) - 1)
            - 1.0 * (repeats > 3)
            - min(4.0, max(0, prose - 12) / 10)
        )


def _is_an_extra(place: Place) -> bool:
    """Is it the price of something that a buyer may tick?"""
    label = next((each.node for each in place.path[-4:] if each.tag == "label"), None)
    if not label:
        return False
    controls = (label.parent or label).css("input[type=checkbox]")[:20]
    target = label.attributes.get("for")
    return bool(label.css_first("input[type=checkbox]")) or any(target and each.id == target for each in controls)
