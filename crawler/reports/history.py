"""Prices and availability run by run, of one product or of all."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from crawler import urls
from crawler.errors import UsageError
from crawler.log import warn
from crawler.reports.table import Table, as_decimal
from crawler.store import presence
from crawler.store.database import Database
from crawler.store.queries import history
from crawler.store.queries.history import Appearance
from crawler.store.runs import Run, all_ended_before
from crawler.times import iso_time

_MOST_PRODUCTS = 200
_OUTCOMES = {
    presence.SEEN: "seen",
    presence.UNCHECKED: "not_checked",
    presence.DOUBTED: "not_checked",
    presence.REMOVED: "removed",
    presence.DROPPED: "not_checked",
}


@dataclass
class Point:
    """A product in one run."""

    run: int
    time: str | None
    outcome: str
    price: str | None = None
    currency: str | None = None
    availability: str | None = None


@dataclass
class History:
    """One product or variant through the runs."""

    url: str  # these four as they were last seen
    name: str | None
    variant: str | None
    sku: str | None
    runs: list[Point]
    lowest: Point | None  # in the latest currency
    highest: Point | None


def table(database: Database, run: Run) -> Table:
    """Returns a row for each product and run, for the runs that ended before this one and for itself."""
    numbers = [each.id for each in (*all_ended_before(database, run), run)]
    rows = (
        (number, iso_time(fetched_at), urls.site(values[-1]), *values)
        for number in numbers
        for _, fetched_at, *values in history.prices(database, number)
    )
    return Table(["run", "fetched_at", "shop", *history.COLUMNS], rows, frozenset({"price", "regular_price"}))


def histories(database: Database, runs: list[Run], wanted: str) -> list[History]:
    """Returns that of each product or variant that has had that SKU, GTIN, MPN, address or name in one of the runs."""
    by_id = {run.id: run for run in runs}
    lineages = history.lineages_by_identifier(database, list(by_id), wanted, _MOST_PRODUCTS + 1)
    if not lineages:
        with suppress(UsageError):  # it is no address either
            page = urls.url_id(runs[-1].meant_url(wanted))
            lineages = history.lineages_by_page(database, list(by_id), page, _MOST_PRODUCTS + 1)
    lineages = lineages or history.lineages_by_name(database, list(by_id), wanted, _MOST_PRODUCTS + 1)
    if not lineages:
        raise UsageError("changes.no_such_product", state=database.name, product=wanted)
    if len(lineages) > _MOST_PRODUCTS:
        warn("changes.too_many_products", most=_MOST_PRODUCTS)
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
    if appearance.carried != presence.SEEN:
        return Point(run.id, iso_time(run.started_at), _OUTCOMES[appearance.carried])
    time = iso_time(appearance.fetched_at)
    return Point(
        run.id, time, _OUTCOMES[appearance.carried], appearance.price, appearance.currency, appearance.availability
    )


def _amount(point: Point) -> Decimal:
    return Decimal(point.price or 0)
