"""One product's price and availability, run by run."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from crawler import urls
from crawler.errors import UsageError
from crawler.log import log
from crawler.reports.aligned import aligned
from crawler.reports.table import as_decimal
from crawler.store import lineage
from crawler.store.database import Database
from crawler.store.queries import history
from crawler.store.queries.history import Appearance
from crawler.store.runs import Run
from crawler.times import iso_time

_MOST_PRODUCTS = 200
_OUTCOMES = {
    lineage.SEEN: "seen",
    lineage.UNCHECKED: "not_checked",
    lineage.DOUBTED: "not_checked",
    lineage.REMOVED: "removed",
}


@dataclass
class Point:
    run: int
    time: str | None
    outcome: str
    price: str | None = None
    currency: str | None = None
    availability: str | None = None


@dataclass
class History:
    url: str  # these four as they were last seen
    name: str | None
    variant: str | None
    sku: str | None
    runs: list[Point]
    lowest: Point | None  # in the latest currency
    highest: Point | None

    def lines(self) -> Iterator[str]:
        yield ", ".join(filter(None, [self.name, self.variant, self.sku and f"SKU {self.sku}"]))
        yield self.url
        rows = [
            (each.run, each.time, _money(each), each.availability if each.outcome == "seen" else f"({each.outcome})")
            for each in self.runs
        ]
        yield from aligned(["Run", "Time", "Price", "Availability"], rows)
        for word, point in ("Lowest: ", self.lowest), ("Highest:", self.highest):
            if point:
                yield f"  {word} {_money(point)} in run {point.run}"


def histories(database: Database, runs: list[Run], wanted: str) -> list[History]:
    """Of each product or variant that has had that SKU, GTIN, MPN or address in one of the runs."""
    by_id = {run.id: run for run in runs}
    lineages = history.lineages_by_identifier(database, list(by_id), wanted, _MOST_PRODUCTS + 1)
    if not lineages:
        with suppress(UsageError):  # it is no address either
            page = urls.url_id(runs[-1].meant_url(wanted))
            lineages = history.lineages_by_page(database, list(by_id), page, _MOST_PRODUCTS + 1)
    if not lineages:
        raise UsageError(f"No product in {database.name} has had the SKU, GTIN, MPN or URL {wanted!r}.")
    if len(lineages) > _MOST_PRODUCTS:
        log.warning("More than %d products match, and the rest are not shown.", _MOST_PRODUCTS)
    grouped: dict[int, list[Appearance]] = {}
    for appearance in history.appearances(database, list(by_id), lineages[:_MOST_PRODUCTS]):
        grouped.setdefault(appearance.lineage, []).append(appearance)
    return [_history(appearances, by_id) for appearances in grouped.values()]


def _history(appearances: list[Appearance], runs: dict[int, Run]) -> History:
    points = [_point(appearance, runs[appearance.run]) for appearance in appearances]
    priced = [point for point in points if as_decimal(point.price) is not None]
    currency = next((point.currency for point in reversed(priced) if point.currency), None)
    comparable = [point for point in priced if point.currency in (currency, None)]
    lowest, highest = min(comparable, key=_amount, default=None), max(comparable, key=_amount, default=None)
    last = appearances[-1]
    return History(last.url, last.name, last.variant, last.sku, points, lowest, highest)


def _point(appearance: Appearance, run: Run) -> Point:
    if appearance.carried != lineage.SEEN:
        return Point(run.id, iso_time(run.started_at), _OUTCOMES[appearance.carried])
    time = iso_time(appearance.fetched_at)
    return Point(
        run.id, time, _OUTCOMES[appearance.carried], appearance.price, appearance.currency, appearance.availability
    )


def _amount(point: Point) -> Decimal:
    return Decimal(point.price or 0)


def _money(point: Point) -> str:
    return " ".join(filter(None, [point.price, point.currency])) if point.price else ""
