"""The changes table in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from crawler.reports.changes import Change
from crawler.reports.table import Table
from crawler.store.runs import Run
from crawler.times import iso_time

# Each kind's heading, and the most lines that it gets.
_KINDS = {
    "price": ("Price", 1000),
    "availability": ("Availability", 1000),
    "new": ("New", 1000),
    "removed": ("Removed", 1000),
    "not_checked": ("Not checked, with the last known price", 20),
    "content": ("Other pages with changed text", 20),
}


def in_words(table: Table, old: Run, new: Run) -> Iterator[str]:
    counts, shown = Counter[str](), defaultdict[str, list[str]](list)
    for change in map(Change._make, table.rows):
        counts[change.change] += 1
        if counts[change.change] <= _KINDS[change.change][1]:
            shown[change.change].append(_line(change))
    totals = ", ".join(f"{counts[kind]:,} {kind}" for kind in _KINDS if counts[kind])
    span = f"From run {old.id} ({iso_time(old.started_at)}) to run {new.id} ({iso_time(new.started_at)})"
    yield f"{span}: {totals or ('no changes to list' if table.warnings else 'no changes')}."
    for kind, (heading, most) in _KINDS.items():
        if counts[kind]:
            yield from ("", f"{heading}:", *shown[kind])
        if counts[kind] > most:
            yield f"  and {counts[kind] - most:,} more; --csv FILE writes them all"


def _line(change: Change) -> str:
    values = change.old or change.new
    if change.change in ("price", "availability"):
        values = f"{change.old or 'unknown'} -> {change.new or 'unknown'}"
    if change.percent:
        values = f"{values} ({'' if change.percent.startswith('-') else '+'}{change.percent}%)"
    return "  " + "  ".join(filter(None, [values, change.name, change.sku and f"[{change.sku}]", change.url]))
