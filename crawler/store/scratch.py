"""Temporary tables, which keep work on a whole catalogue out of memory."""

from crawler.store.database import Database


def empty_table(database: Database, name: str, columns: str) -> None:
    """Emptied, never dropped: neither database drops a table beside a half-read stream."""
    database.query(f"CREATE TEMPORARY TABLE IF NOT EXISTS {name} ({columns})")
    database.query(f"DELETE FROM {name}")


def count(database: Database, source: str, *parameters: object) -> int:
    """`source` is what follows FROM."""
    return int(database.query(f"SELECT count(*) FROM {source}", *parameters)[0][0])
