"""What changed between two runs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from crawler import urls
from crawler.compare.items import SOLD_OUT, percent_above
from crawler.errors import UsageError
from crawler.reports.table import Table, as_decimal
from crawler.store import runs
from crawler.store.database import Database
from crawler.store.lineage import is_collapse
from crawler.store.queries.differences import Difference, Differences
from crawler.store.runs import Run
from crawler.text import counted

if TYPE_CHECKING:
    from crawler.compare.watch_list import WatchList

KINDS = "drop", "rise", "restock", "sold-out", "new", "removed"

_DECIMALS = frozenset({"old", "new", "percent"})
_AWAITED = frozenset({"BackOrder", "PreOrder", "PreSale"})


class Change(NamedTuple):
    """A row of the changes table."""

    change: str
    sku: str | None
    name: str | None
    url: str
    old: str | None = None
    new: str | None = None
    percent: str | None = None
    variant: str | None = None
    gtin: str | None = None
    currency: str | None = None
    shop: str | None = None


@dataclass(frozen=True)
class Filter:
    """Which changes are wanted."""

    against: int | None = None  # the earlier run; by default the last that ended before
    threshold: Decimal = Decimal(0)  # in percent
    everything: bool = False  # also the rows that a warning stands for
    kinds: frozenset[str] | None = None
    mine: "WatchList | None" = None
    products: frozenset[tuple[str, ...]] | None = None  # those that `mine` was found to match

    def matched_in(self, database: Database, run: Run) -> "Filter":
        """Returns the filter with the user's list turned into the shops' products, which is the slow part."""
        if not self.mine or not (old := earlier_run(database, run, self.against)):
            return self
        return replace(self, mine=None, products=self.mine.found_in(database, [old, run]))


def changes(database: Database, run: Run, wanted: Filter | None = None) -> Table:
    """Returns the changes table, which is empty for a run that has none before it."""
    wanted, table = wanted or Filter(), Table(list(Change._fields), [], _DECIMALS)
    old = earlier_run(database, run, wanted.against)
    if old is None:
        _warn(table, f"Run {run.id} has no earlier run to be compared with.", "recrawl")
        return table
    differences = Differences(database, old, run)
    _add_warnings(table, differences, old, run)
    if not differences.are_read_alike:
        _warn_of_upgrade(table, differences, old, run)
    if wanted.products is not None and not wanted.products:
        _warn(table, "None of your products has a sure match in this crawl.")
    rows = (
        change
        for each in differences
        for change in _changes_of(each, wanted)
        if differences.are_read_alike or wanted.everything or not _is_by_upgrade(change, each)
    )
    table.rows = rows if wanted.kinds is None else (change for change in rows if kind_of(change) in wanted.kinds)
    return table


def kind_of(change: Change) -> str:
    """Returns one of `KINDS`, or the `change` column for a change without a direction."""
    if change.change == "price" and (old := as_decimal(change.old)) and (new := as_decimal(change.new)):
        return "drop" if new < old else "rise"
    if change.change == "availability":
        if change.new in SOLD_OUT:
            return "availability" if change.old in SOLD_OUT else "sold-out"
        if change.old in SOLD_OUT | _AWAITED and change.new and change.new not in _AWAITED:
            return "restock"
    return change.change


def earlier_run(database: Database, run: Run, number: int | None) -> Run | None:
    if number is None:
        return runs.ended_before(database, run.id)
    old = runs.numbered(database, number)
    if old.id >= run.id:
        raise UsageError(f"--against must name a run before run {run.id}; --run names the later one.")
    if not old.has_ended:
        raise UsageError(f"Run {old.id} was never finished, so nothing can be compared against it.")
    return old


def _changes_of(each: Difference, wanted: Filter) -> Iterator[Change]:
    if wanted.products is not None and (each.url, each.name, each.variant, each.sku) not in wanted.products:
        return
    # Without a SKU, only the variant tells apart the rows of one page.
    name = f"{each.name} ({each.variant})" if each.variant not in each.name and not each.sku else each.name

    def change(kind: str, old: str | None = None, new: str | None = None, percent: str | None = None) -> Change:
        is_mixed = kind == "price" and _changed_currency(each)
        currency = None if is_mixed else each.new_currency or each.old_currency
        last = each.variant or None, each.gtin or None, currency, urls.site(each.url)
        return Change(kind, each.sku or None, name or None, each.url, old, new, percent, *last)

    if each.kind in ("new", "removed", "content"):
        yield change(each.kind, each.old_price, each.new_price)
    elif each.kind == "both":
        if move := _price_move(each, wanted):
            yield change("price", *move)
        if each.old_availability != each.new_availability:
            yield change("availability", each.old_availability, each.new_availability)
    elif each.kind == "unchecked" or wanted.everything:
        yield change("not_checked", each.new_price)


def _is_by_upgrade(change: Change, each: Difference) -> bool:
    if change.change == "price" and each.is_price_reread:
        return True
    return bool(each.is_reread) or (change.change == "availability" and change.old is None)


def _warn_of_upgrade(table: Table, differences: Differences, old: Run, new: Run) -> None:
    causes = Counter(
        _is_by_upgrade(change, each)
        for each in differences
        for change in _changes_of(each, Filter())
        if each.kind != "content"
    )
    if count := causes[True]:
        _warn(
            table,
            f"Left out: {counted(count, 'change')} that only a newer release's reading made; --all lists them.",
        )
    if causes[False]:
        _warn(table, f"Runs {old.id} and {new.id} were read by different releases, which may account for some changes.")


def _changed_currency(each: Difference) -> bool:
    return bool(each.old_currency and each.new_currency and each.old_currency != each.new_currency)


def _price_move(each: Difference, wanted: Filter) -> tuple[str | None, str | None, str | None] | None:
    """Returns old, new and percent, unless there is nothing to report."""
    if _changed_currency(each):
        if not wanted.everything:
            return None
        old_text = each.old_price and f"{each.old_price} {each.old_currency}"
        return old_text, each.new_price and f"{each.new_price} {each.new_currency}", None
    old, new = as_decimal(each.old_price), as_decimal(each.new_price)
    if each.old_price == each.new_price or (old is not None and old == new):
        return None
    if not old or new is None:
        return each.old_price, each.new_price, None
    if abs((new - old) / old * 100) < wanted.threshold:
        return None
    return each.old_price, each.new_price, f"{percent_above(old, new):zf}"


def _warn(table: Table, warning: str, then: str | None = None) -> None:
    table.warnings.append(warning)
    table.advice |= {warning: then} if then else {}


def _add_warnings(table: Table, differences: Differences, old: Run, new: Run) -> None:
    table.warnings += [
        f"The currency of {counted(number, 'product')} changed from {before} to {after}, so their prices are not"
        " compared; --all lists them. A --cookie or --header may hold the shop to one currency."
        for before, after, number in differences.currencies()
    ]
    known, found = differences.known_before(), new.tally["products"]
    fall = f"The number of products fell from {known:,} to {found:,}."
    if doubted := differences.doubted():
        _warn(
            table,
            f"{fall} The shop may have changed its pages, so the {doubted:,} that vanished count as removed only"
            " if the next run misses them too; --all lists them.",
        )
    elif is_collapse(known, found) and new.state == "finished":
        _warn(table, f"{fall} The pages table shows what became of them.", f"export pages --run {new.id} --csv -")
    if old.settings.reading != new.settings.reading or any(run.tally[runs.READ_OTHERWISE] for run in (old, new)):
        _warn(
            table,
            f"Runs {old.id} and {new.id} were read with different settings (selectors, hooks, rendering, cookies,"
            " headers or --auth), which may account for some changes.",
        )
