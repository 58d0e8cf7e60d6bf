"""Moves rows that are too many for memory into a temporary table, where they can be sorted."""

from collections.abc import Iterable, Mapping
from itertools import islice

from crawler.store.database import Database, Row
from crawler.store.scratch import empty_table

_AT_ONCE = 2000


def spill(database: Database, table: str, columns: Mapping[str, str], rows: Iterable[Row]) -> None:
    """`columns` maps names to types."""
    empty_table(database, table, ", ".join(f"{name} {kind}" for name, kind in columns.items()))
    rest = iter(rows)
    while batch := list(islice(rest, _AT_ONCE)):
        database.insert(table, list(columns), batch)
