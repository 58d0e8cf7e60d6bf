"""The numbers behind the report's charts, gathered in a bounded space."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import ROUND_FLOOR, Context, Decimal
from itertools import pairwise
from typing import NamedTuple

from crawler.model.products import CATEGORY_SEPARATOR
from crawler.reports.table import as_decimal
from crawler.store.database import Row
from crawler.text import counted

_MOST_BARS = 12
_MOST_CURRENCIES = 3
_MOST_CATEGORIES = 10_000
_TWO_DIGITS = Context(2, ROUND_FLOOR)
# Where bars may begin within each power of ten, from fine to coarse.
_LADDERS = (
    range(10, 100),
    range(10, 100, 5),
    range(10, 100, 10),
    (10, 15, 20, 30, 50, 70),
    (10, 20, 50),
    (10, 30),
    (10,),
)


class Chart(NamedTuple):
    title: str
    bars: list[tuple[str, int]]
    note: str = ""


def price_charts(prices: Iterable[Row]) -> list[Chart]:
    """From rows of currency and price. Each currency has its own chart, since their amounts do not compare."""
    rounded: defaultdict[str, Counter[Decimal]] = defaultdict(Counter)
    for currency, price in prices:
        if (amount := as_decimal(price)) is not None and amount >= 0:
            rounded[currency or "an unknown currency"][_TWO_DIGITS.plus(amount)] += 1
    ranked = sorted(rounded, key=lambda currency: (-rounded[currency].total(), currency))
    charts = [Chart(f"Prices in {name}", _price_bars(rounded[name])) for name in ranked[:_MOST_CURRENCIES]]
    if rest := sum(rounded[name].total() for name in ranked[_MOST_CURRENCIES:]):
        charts[-1] = charts[-1]._replace(note=f"Not shown: {counted(rest, 'product')} in other currencies.")
    return charts


def category_chart(categories: Iterable[Row]) -> Chart | None:
    """From rows of category and count. It shows the first level at which the products part."""
    levels: list[Counter[str]] = [Counter(), Counter(), Counter()]
    total = without = 0
    for category, count in categories:
        if not category:
            without += count
            continue
        total += count
        for depth, names in enumerate(levels, 1):
            name = " › ".join(category.split(CATEGORY_SEPARATOR)[:depth])
            if name in names or len(names) < _MOST_CATEGORIES:
                names[name] += count
    if not total:
        return None
    bars = next((names for names in levels if len(names) > 1), levels[-1]).most_common(_MOST_BARS)
    omitted = {"in smaller categories": total - sum(count for _, count in bars), "without a category": without}
    notes = [f"{counted(count, 'product')} {where}" for where, count in omitted.items() if count]
    return Chart("Categories", bars, f"Not shown: {' and '.join(notes)}." if notes else "")


def _price_bars(amounts: Counter[Decimal]) -> list[tuple[str, int]]:
    free = amounts.pop(Decimal(0), 0)
    bars = [("0", free)] if free else []
    if amounts:
        choices = [_edges(ladder, min(amounts), max(amounts)) for ladder in _LADDERS]
        edges = next((each for each in choices if len(each) <= _MOST_BARS + 1), choices[-1])
        for low, high in pairwise(edges):
            count = sum(number for amount, number in amounts.items() if low <= amount < high)
            if count or len(edges) <= _MOST_BARS + 1:
                bars.append((f"{low.normalize():,f} to under {high.normalize():,f}", count))
    return bars


def _edges(ladder: Sequence[int], least: Decimal, most: Decimal) -> list[Decimal]:
    """From the last step that is not above `least` to the first that is above `most`."""
    steps = [
        Decimal(step).scaleb(power - 1) for power in range(least.adjusted(), most.adjusted() + 2) for step in ladder
    ]
    return steps[sum(step <= least for step in steps) - 1 : sum(step <= most for step in steps) + 1]
