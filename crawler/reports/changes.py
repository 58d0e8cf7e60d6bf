"""What changed between two runs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

from crawler.errors import UsageError
from crawler.reports.table import Table, as_decimal
from crawler.store import runs
from crawler.store.database import Database
from crawler.store.lineage import is_collapse
from crawler.store.queries.differences import Difference, Differences
from crawler.store.runs import Run
from crawler.text import counted

_DECIMALS = frozenset({"old", "new", "percent"})


class Change(NamedTuple):
    change: str
    sku: str | None
    name: str | None
    url: str
    old: str | None = None
    new: str | None = None
    percent: str | None = None


@dataclass(frozen=True)
class Comparison:
    against: int | None = None  # the earlier run; by default the last that ended before
    threshold: Decimal = Decimal(0)  # in percent
    everything: bool = False  # also the rows that a warning stands for


def changes(database: Database, run: Run, comparison: Comparison | None = None) -> Table:
    """Empty for a run that has none before it."""
    comparison = comparison or Comparison()
    old = earlier_run(database, run, comparison.against)
    if old is None:
        warning = f"Run {run.id} has no earlier run to be compared with. crawl recrawl makes the next."
        return Table(list(Change._fields), [], _DECIMALS, [warning])
    differences = Differences(database, old, run)
    return Table(list(Change._fields), _rows(differences, comparison), _DECIMALS, _warnings(differences, old, run))


def earlier_run(database: Database, run: Run, number: int | None) -> Run | None:
    if number is None:
        return runs.ended_before(database, run.id)
    old = runs.numbered(database, number)
    if old.id >= run.id:
        raise UsageError(f"--against must name a run before run {run.id}; --run names the later one.")
    if not old.has_ended:
        raise UsageError(f"Run {old.id} was never finished, so nothing can be compared against it.")
    return old


def _rows(differences: Iterable[Difference], comparison: Comparison) -> Iterator[Change]:
    for each in differences:
        # Without a SKU, only the variant tells apart the rows of one page.
        name = f"{each.name} ({each.variant})" if each.variant not in each.name and not each.sku else each.name
        about = each.sku or None, name or None, each.url
        if each.kind == "new":
            yield Change("new", *about, new=each.new_price)
        elif each.kind == "removed":
            yield Change("removed", *about, old=each.old_price)
        elif each.kind == "content":
            yield Change("content", *about)
        elif each.kind == "both":
            if move := _price_move(each, comparison):
                yield Change("price", *about, *move)
            if each.old_availability != each.new_availability:
                yield Change("availability", *about, each.old_availability, each.new_availability)
        elif each.kind == "unchecked" or comparison.everything:
            yield Change("not_checked", *about, old=each.new_price)


def _price_move(each: Difference, comparison: Comparison) -> tuple[str | None, str | None, str | None] | None:
    """Old, new and percent, unless there is nothing to report."""
    if each.old_currency and each.new_currency and each.old_currency != each.new_currency:
        if not comparison.everything:
            return None
        old_text = each.old_price and f"{each.old_price} {each.old_currency}"
        return old_text, each.new_price and f"{each.new_price} {each.new_currency}", None
    old, new = as_decimal(each.old_price), as_decimal(each.new_price)
    if each.old_price == each.new_price or (old is not None and old == new):
        return None
    if not old or new is None:
        return each.old_price, each.new_price, None
    percent = (new - old) / old * 100
    if abs(percent) < comparison.threshold:
        return None
    rounded = percent.quantize(Decimal("0.01"), context=Context(max(percent.adjusted(), 0) + 4, ROUND_HALF_UP))
    return each.old_price, each.new_price, f"{rounded:zf}"


def _warnings(differences: Differences, old: Run, new: Run) -> list[str]:
    warnings = [
        f"The currency of {counted(number, 'product')} changed from {before} to {after}, so their prices are not"
        " compared; --all lists them. A --cookie or --header may hold the shop to one currency."
        for before, after, number in differences.currencies()
    ]
    known, found = differences.known_before(), new.tally["products"]
    fall = f"The number of products fell from {known:,} to {found:,}."
    if doubted := differences.doubted():
        warnings.append(
            f"{fall} The shop may have changed its pages, so the {doubted:,} that vanished count as removed only"
            " if the next run misses them too; --all lists them."
        )
    elif is_collapse(known, found) and new.state == "finished":
        warnings.append(f"{fall} crawl export pages --run {new.id} --csv - shows what became of their pages.")
    if old.settings.reading != new.settings.reading or any(run.tally[runs.READ_OTHERWISE] for run in (old, new)):
        warnings.append(
            f"Runs {old.id} and {new.id} were read with different settings (selectors, hooks, rendering, cookies,"
            " headers or --auth), which may account for some changes."
        )
    return warnings
