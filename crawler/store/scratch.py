"""Temporary tables, which keep work on a whole catalogue out of memory."""

from collections.abc import Iterable, Mapping
from itertools import islice

from crawler.store.database import Database, Row

_SPILT_AT_ONCE = 2000


def empty_table(database: Database, name: str, columns: str) -> None:
    """Emptied, never dropped: neither database drops a table beside a half-read stream."""
    database.query(f"CREATE TEMPORARY TABLE IF NOT EXISTS {name} ({columns})")
    database.query(f"DELETE FROM {name}")


def count(database: Database, source: str, *parameters: object) -> int:
    """`source` is what follows FROM."""
    return int(database.query(f"SELECT count(*) FROM {source}", *parameters)[0][0])


def spill(database: Database, table: str, columns: Mapping[str, str], rows: Iterable[Row]) -> None:
    """Moves rows that are too many for memory into a table, where they can be sorted. `columns` maps names to types."""
    empty_table(database, table, ", ".join(f"{name} {kind}" for name, kind in columns.items()))
    rest = iter(rows)
    while batch := list(islice(rest, _SPILT_AT_ONCE)):
        database.insert(table, list(columns), batch)
