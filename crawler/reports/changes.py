"""What changed between two runs."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from crawler import urls
from crawler.compare.items import SOLD_OUT, percent_above
from crawler.errors import UsageError
from crawler.notices import Action, Notice
from crawler.reports.table import Table, as_decimal
from crawler.store import runs
from crawler.store.database import Database
from crawler.store.lineage import is_collapse
from crawler.store.queries.differences import Difference, Differences, Size
from crawler.store.runs import Run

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
    likely: frozenset[tuple[str, ...]] = frozenset()  # and those that it may match

    def matched_in(self, database: Database, run: Run) -> "Filter":
        """Returns the filter with the user's list turned into the shops' products, which is the slow part."""
        if not self.mine or not (old := earlier_run(database, run, self.against)):
            return self
        found = self.mine.matched_in(database, [old, run])
        return replace(self, mine=None, products=found.sure, likely=found.likely)


def changes(database: Database, run: Run, wanted: Filter | None = None) -> Table:
    """Returns the changes table, which is empty for a run that has none before it."""
    wanted = wanted or Filter()
    table = Table(list(Change._fields), [], _DECIMALS)
    old = earlier_run(database, run, wanted.against)
    if old is None:
        table.notices.append(Notice("changes.no_earlier_run", run=run.id, then=Action("recrawl")))
        return table
    differences = Differences(database, old, run)
    sizes = differences.sizes()
    collapsed = {site for site, size in sizes.items() if is_collapse(size.known_before, size.found)}
    table.notices += _about_sites(differences, {site: sizes[site] for site in collapsed}, run)
    table.notices += _about_reading(differences, old, run)
    table.notices += _about_list(differences, wanted)
    table.rows = (change for _, change in _wanted_changes(differences, wanted, collapsed))
    return table


def of_products(database: Database, run: Run) -> Iterator[tuple[int, str, Change]]:
    """Yields each change to a product since the run before, after its lineage and its kind."""
    if old := runs.ended_before(database, run):
        for each, change in _wanted_changes(Differences(database, old, run), Filter()):
            if each.lineage is not None:
                yield each.lineage, "restock" if "restock" in _kinds_of(change, each) else kind_of(change), change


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
        return runs.ended_before(database, run)
    old = runs.numbered(database, number)
    if old.id >= run.id:
        raise UsageError("changes.not_earlier", run=run.id)
    if not old.has_ended:
        raise UsageError("changes.unfinished_run", run=old.id)
    return old


def _wanted_changes(
    differences: Differences, wanted: Filter, collapsed: Container[int] = ()
) -> Iterator[tuple[Difference, Change]]:
    """Yields the table's rows. A warning stands for what has vanished from the sites that have `collapsed`."""
    for each in differences:
        if wanted.products is not None and (each.url, each.name, each.variant, each.sku) not in wanted.products:
            continue
        if each.kind == "doubted" and each.site in collapsed and not wanted.everything:
            continue
        for change in _changes_of(each, wanted):
            is_the_shops = differences.are_read_alike or not _is_by_upgrade(change, each)
            is_of_wanted_kind = wanted.kinds is None or not wanted.kinds.isdisjoint(_kinds_of(change, each))
            if is_of_wanted_kind and (is_the_shops or wanted.everything):
                yield each, change


def _kinds_of(change: Change, each: Difference) -> set[str]:
    """Returns the kinds that select a change. Shops hide what is sold out, so a product that is back is a restock."""
    is_back = each.kind == "back" and change.change == "new"
    if is_back and each.new_availability not in SOLD_OUT | _AWAITED:
        return {"new", "restock"}
    return {kind_of(change)}


def _changes_of(each: Difference, wanted: Filter) -> Iterator[Change]:
    # Without a SKU, only the variant tells apart the rows of one page.
    name = f"{each.name} ({each.variant})" if each.variant not in each.name and not each.sku else each.name

    def change(kind: str, old: str | None = None, new: str | None = None, percent: str | None = None) -> Change:
        is_mixed = kind == "price" and _changed_currency(each)
        currency = None if is_mixed else each.new_currency or each.old_currency
        last = each.variant or None, each.gtin or None, currency, urls.site(each.url)
        return Change(kind, each.sku or None, name or None, each.url, old, new, percent, *last)

    if each.kind in ("new", "removed", "content"):
        yield change(each.kind, each.old_price, each.new_price)
    elif each.kind == "back":
        yield change("new", None, each.new_price)
        if each.old_price and each.new_price and (move := _price_move(each, wanted)):
            yield change("price", *move)
    elif each.kind == "both":
        if move := _price_move(each, wanted):
            yield change("price", *move)
        if each.old_availability != each.new_availability:
            yield change("availability", each.old_availability, each.new_availability)
    else:
        yield change("not_checked", each.new_price)


def _is_by_upgrade(change: Change, each: Difference) -> bool:
    if change.change == "price" and each.is_price_reread:
        return True
    return bool(each.is_reread) or (change.change == "availability" and change.old is None)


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


def _about_sites(differences: Differences, collapsed: dict[int, Size], run: Run) -> Iterator[Notice]:
    """Yields a warning for each site that could not be checked, or that has lost most of its products."""
    for site, reason in run.unreached.items():
        yield Notice("changes.unreached", site=site, reason=reason, then=Action("resume"))
    for number, size in sorted(collapsed.items()):
        site, known, found = differences.sites.names[number], size.known_before, size.found
        was_read_whole = run.has_ended and not run.is_cut_short and site.partition("/")[0] not in run.unreached
        if size.doubted:
            yield Notice("changes.collapse_in_doubt", site=site, known=known, found=found, doubted=size.doubted)
        elif was_read_whole:
            pages = Action("export", "pages", run=run.id, csv="-")
            yield Notice("changes.collapse", site=site, known=known, found=found, then=pages)


def _about_reading(differences: Differences, old: Run, new: Run) -> Iterator[Notice]:
    """Yields a warning for each cause of changes that is not the shop's doing."""
    for before, after, number in differences.currencies():
        yield Notice("changes.other_currency", products=number, old=before, new=after)
    if old.settings.reading != new.settings.reading or any(run.tally[runs.READ_OTHERWISE] for run in (old, new)):
        yield Notice("changes.other_settings", old=old.id, new=new.id)
    if differences.are_read_alike:
        return
    by_upgrade = Counter(
        _is_by_upgrade(change, each)
        for each in differences
        if each.kind not in ("content", "doubted")
        for change in _changes_of(each, Filter())
    )
    if by_upgrade[True]:
        yield Notice("changes.by_upgrade", changes=by_upgrade[True])
    if by_upgrade[False]:
        yield Notice("changes.other_release", old=old.id, new=new.id)


def _about_list(differences: Differences, wanted: Filter) -> Iterator[Notice]:
    """Yields a warning for what the user's list leaves out for want of a sure match."""
    if wanted.products is not None and not wanted.products:
        yield Notice("changes.no_sure_match")
    if wanted.likely:
        on_likely = _wanted_changes(differences, replace(wanted, products=wanted.likely))
        if hidden := sum(change.change != "not_checked" for _, change in on_likely):
            yield Notice("changes.on_likely", changes=hidden)
