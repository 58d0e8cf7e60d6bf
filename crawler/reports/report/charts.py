"""The numbers behind the report's charts, gathered in a bounded space."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import ROUND_FLOOR, Context, Decimal
from typing import NamedTuple

from crawler.model.products import CATEGORY_SEPARATOR
from crawler.reports.table import as_decimal
from crawler.store.database import Row
from crawler.text import counted

_MOST_BARS = 12
_MOST_CURRENCIES = 3
_MOST_CATEGORIES = 10_000
_THREE_DIGITS = Context(3, ROUND_FLOOR)
_CHARTED = Decimal("0.95")  # the share of prices that the bars cover at least; a few dear ones would squeeze the rest


class Chart(NamedTuple):
    title: str
    bars: list[tuple[str, int]]
    note: str = ""


def price_charts(prices: Iterable[Row]) -> list[Chart]:
    """Charts rows of currency and price. Each currency has its own chart, since their amounts do not compare."""
    rounded: defaultdict[str, Counter[Decimal]] = defaultdict(Counter)
    for currency, price in prices:
        if (amount := as_decimal(price)) is not None and amount >= 0:
            rounded[currency or "an unknown currency"][_THREE_DIGITS.plus(amount)] += 1
    ranked = sorted(rounded, key=lambda currency: (-rounded[currency].total(), currency))
    charts = [_price_chart(name, rounded[name]) for name in ranked[:_MOST_CURRENCIES]]
    if rest := sum(rounded[name].total() for name in ranked[_MOST_CURRENCIES:]):
        others = f"Not shown: {counted(rest, 'product')} in other currencies."
        charts[-1] = charts[-1]._replace(note=f"{charts[-1].note} {others}".strip())
    return charts


def category_chart(categories: Iterable[Row]) -> Chart | None:
    """Charts rows of category and count, at the first level at which the products part."""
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


def _price_chart(currency: str, amounts: Counter[Decimal]) -> Chart:
    """All bars are equally wide, since a wider one would gather more prices and show a peak that is not there."""
    ordered = sorted(amounts)
    totals = itertools.accumulate(amounts[amount] for amount in ordered)
    most = next(amount for amount, total in zip(ordered, totals, strict=True) if total >= amounts.total() * _CHARTED)
    # No finer than the three digits that were kept of each price.
    widths = (Decimal(step).scaleb(power) for power in itertools.count(most.adjusted() - 1) for step in (1, 2, 5))
    width = next(each for each in widths if most // each - ordered[0] // each < _MOST_BARS)
    first = ordered[0] // width
    bins = Counter[Decimal]()
    for amount in ordered:
        bins[(amount / width).to_integral_value(ROUND_FLOOR)] += amounts[amount]
    last = max(place for place in bins if place < first + _MOST_BARS)
    edges = [f"{((first + place) * width).normalize():,f}" for place in range(int(last - first) + 2)]
    bars = [
        (f"{low} to under {high}", bins[first + place]) for place, (low, high) in enumerate(itertools.pairwise(edges))
    ]
    dearer = sum(number for place, number in bins.items() if place > last)
    note = f"Not shown: {counted(dearer, 'product')} at {edges[-1]} or more." if dearer else ""
    return Chart(f"Prices in {currency}", bars, note)
