"""Sets the prices of matched products side by side: the gaps, who is cheapest, and what cannot be compared."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import NamedTuple

from crawler.compare.answers import AnswerFile
from crawler.compare.items import Item, PriceList, percent_above
from crawler.compare.matching import Catalogue, Match, OtherSize, Outcome, match_shop
from crawler.compare.terms import Terms
from crawler.notices import Notice


@dataclass(slots=True)
class Offer:
    """What one shop asks for one of the user's products."""

    shop: str
    item: Item
    matched_by: str
    reason: Notice  # why it is the same product
    is_comparable: bool = False  # it has a price, in the user's currency and with tax as theirs is
    gap: Decimal | None = None  # in percent of the user's price: -10 is a tenth cheaper
    is_cheapest: bool | None = None


@dataclass(slots=True)
class Line:
    """One of the user's products, with the sure offer of each shop that has one."""

    item: Item
    offers: dict[str, Offer] = field(default_factory=dict)
    best: Offer | None = None  # the cheapest of them that can be bought

    @property
    def gap(self) -> Decimal | None:
        return self.best.gap if self.best else None


class Likely(NamedTuple):
    """A match that waits for the user's yes or no."""

    mine: Item
    shop: str
    theirs: Item
    why: str
    is_listed: bool  # in the file of answers already
    probability: float


class UnitPrice(NamedTuple):
    """The user's price and a shop's for a kilogram or a litre, where the shop has only another size."""

    mine: Item
    shop: str
    theirs: Item
    unit: str
    price: Decimal
    their_price: Decimal


@dataclass
class Comparison:
    """The user's products beside the shops'. Those on which a shop undercuts the user most come first."""

    lines: list[Line]
    shops: list[str]
    likely: list[Likely]  # the surest first, with a product's candidates in one shop together
    other_columns: list[str]
    number_columns: list[str]
    warnings: list[str]
    currency: str | None = None  # of the user's prices that name none
    unit_prices: list[UnitPrice] = field(default_factory=list)
    date_columns: list[str] = field(default_factory=list)

    def standing(self) -> Counter[str]:
        """Counts the products on which the user is "dearer" than a shop, "level" with the best, or "cheapest"."""
        gaps = (line.gap for line in self.lines if line.gap is not None)
        return Counter("dearer" if gap < 0 else "cheapest" if gap else "level" for gap in gaps)


def shop_outcomes(
    mine: Catalogue, shop: str, theirs: list[Item], answers: AnswerFile
) -> tuple[dict[Item, Outcome], set[tuple[Item, Item]]]:
    """Returns each item's outcome in one shop, and the pairs that the file of answers lists."""
    given: dict[Item, dict[Item, bool]] = defaultdict(dict)
    listed = set()
    host = shop.partition(" ")[0]  # a shop that is in two states has the state's name after it
    for item, other, answer in answers.pairs([row.item for row in mine.rows], host, theirs):
        listed.add((item, other))
        if answer is not None:
            given[item][other] = answer
    return match_shop(mine, Catalogue(theirs), given), listed


def compare(mine: PriceList, shops: Iterable[tuple[str, list[Item]]], answers: AnswerFile) -> Comparison:
    """Sets the user's list beside the shops. It takes one shop's products at a time, and keeps those that match."""
    catalogue = Catalogue(mine.items)
    lines = {item: Line(item) for item in mine.items}
    result = Comparison([], [], [], mine.other_columns, mine.number_columns, list(mine.warnings))
    result.date_columns = mine.date_columns
    questions = []
    other_sizes = []
    for shop, theirs in shops:
        result.shops.append(shop)
        outcomes, listed = shop_outcomes(catalogue, shop, theirs, answers)
        for item, (sure, likely, other_size) in outcomes.items():
            if sure:
                lines[item].offers[shop] = Offer(shop, sure.theirs, sure.by, sure.reason)
            if likely:
                questions.append([_likely(item, shop, match, listed) for match in likely])
            if other_size:
                other_sizes.append((item, shop, other_size))

    matched = [(line.item, offer.item) for line in lines.values() for offer in line.offers.values()]
    # The amounts of two sizes say nothing of the currency.
    terms = Terms.of(matched or [(Item(), other_size.theirs) for _, _, other_size in other_sizes])
    for line in lines.values():
        _price(line, terms)
    result.lines = sorted(lines.values(), key=lambda line: (line.gap is None, line.gap or 0, not line.offers))
    questions.sort(key=lambda candidates: -candidates[0].probability)
    result.likely = [candidate for candidates in questions for candidate in candidates]
    result.unit_prices = list(_unit_prices(other_sizes, terms))
    result.currency = terms.usual_currency(None)

    result.warnings += terms.warnings()
    if unused := answers.unused():
        example = unused[0].get("name") or unused[0].get("url")
        result.warnings.append(str(Notice("comparison.unused_answers", pairs=len(unused), example=example)))
    return result


def _likely(item: Item, shop: str, match: Match, listed: set[tuple[Item, Item]]) -> Likely:
    return Likely(item, shop, match.theirs, str(match.reason), (item, match.theirs) in listed, match.probability)


def _unit_prices(other_sizes: list[tuple[Item, str, OtherSize]], terms: Terms) -> Iterator[UnitPrice]:
    for item, shop, (theirs, unit, my_amount, their_amount) in other_sizes:
        if item.amount and theirs.amount and not terms.obstacle(item, theirs):
            price = _rounded(item.amount / my_amount)
            their_price = _rounded(theirs.amount / their_amount)
            yield UnitPrice(item, shop, theirs, unit, price, their_price)


def _rounded(amount: Decimal) -> Decimal:
    with localcontext(rounding=ROUND_HALF_UP):
        return Decimal(f"{amount:.2f}")


def _price(line: Line, terms: Terms) -> None:
    own = line.item.amount
    for offer in line.offers.values():
        amount = offer.item.amount
        if amount is None:
            continue
        terms.note_doubts(line.item, offer.item, offer.shop)
        offer.is_comparable = not terms.obstacle(line.item, offer.item)
        if own and offer.is_comparable:
            offer.gap = percent_above(own, amount)
    comparable = [offer for offer in line.offers.values() if offer.is_comparable]
    competing = [offer for offer in comparable if not offer.item.is_sold_out]
    line.best = min(competing, key=lambda offer: offer.item.amount or 0, default=None)
    amounts = [line.best.item.amount if line.best else None, None if line.item.is_sold_out else own]
    lowest = min(filter(None, amounts), default=None)
    for offer in comparable:
        offer.is_cheapest = not offer.item.is_sold_out and offer.item.amount == lowest
