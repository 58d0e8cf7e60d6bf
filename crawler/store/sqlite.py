"""The state as a folder with one SQLite file."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import ClassVar

from filelock import FileLock, Timeout

from crawler.errors import StateError
from crawler.store.database import Database, Row, conflict_clause

FILE_NAME = "crawl.db"

_SETUP = (
    "journal_mode = WAL",
    "synchronous = NORMAL",  # a power cut may lose the last commits, which are then fetched again, but damages nothing
    "cache_size = -8000",
    "wal_autocheckpoint = 8000",
    "journal_size_limit = 67108864",
)


class Sqlite(Database):
    is_shared = False
    types: ClassVar = {"rowid": "INTEGER", "bytes": "BLOB", "sorted_text": "TEXT", "clustered": "WITHOUT ROWID"}

    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, str(folder)
        self._lock = FileLock(folder / "lock", mode=0o600, thread_local=False)
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            if not (folder / FILE_NAME).exists():
                # It holds passwords and cookies. SQLite gives its other files the same mode.
                os.close(os.open(folder / FILE_NAME, os.O_CREAT, 0o600))
            self._connection = sqlite3.connect(
                folder / FILE_NAME, timeout=30, isolation_level=None, check_same_thread=False
            )
        except (OSError, sqlite3.Error) as error:
            cause = "it is a file" if folder.is_file() else getattr(error, "strerror", error)
            raise StateError(f"Cannot use {folder} as a state folder: {cause}.") from None
        for pragma in _SETUP:
            self.query(f"PRAGMA {pragma}")

    def query(self, sql: str, *parameters: object) -> list[Row]:
        try:
            return self._connection.execute(_with_lists(sql), _bound(parameters)).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from None

    def query_each(self, sql: str, parameter_rows: Sequence[Row]) -> list[Row]:
        return [row for parameters in parameter_rows for row in self.query(sql, *parameters)]

    def stream(self, sql: str, *parameters: object) -> Iterator[Row]:
        try:
            cursor = self._connection.execute(_with_lists(sql), _bound(parameters))
            while rows := cursor.fetchmany(200):
                yield from rows
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from None

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row], replace_on: Sequence[str] = ()) -> None:
        if rows:
            values = f"({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
            self._write(f"INSERT INTO {table} {values} {conflict_clause(columns, replace_on)}", rows)

    def update(self, table: str, key: Sequence[str], columns: Sequence[str], rows: Sequence[Row]) -> None:
        if rows:
            self._write(f"UPDATE {table} SET {' = ?, '.join(columns)} = ? WHERE {' = ? AND '.join(key)} = ?", rows)

    def transaction(self) -> AbstractContextManager[None]:
        return self._between("BEGIN IMMEDIATE")

    def reading(self) -> AbstractContextManager[None]:
        return self._between("BEGIN")

    def now(self) -> float:
        return time.time()

    def tables(self) -> set[str]:
        return {name for (name,) in self.query("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def occupy(self, alone: bool) -> bool:
        try:
            self._lock.acquire(timeout=0.5)  # `is_occupied` elsewhere holds it for a moment
        except Timeout:
            return False
        except OSError as error:
            raise StateError(f"Cannot lock {self.name}: {error.strerror}.") from None
        return True

    def is_occupied(self) -> bool:
        try:
            with FileLock(self._lock.lock_file, timeout=0.06, mode=0o600):
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    def close(self) -> None:
        with suppress(sqlite3.Error):
            self._connection.close()
        self._lock.release()

    def _write(self, sql: str, rows: Sequence[Row]) -> None:
        try:
            self._connection.executemany(sql, rows)
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from None

    @contextmanager
    def _between(self, begin: str) -> Iterator[None]:
        self.query(begin)
        try:
            yield
            self.query("COMMIT")
        finally:
            with suppress(sqlite3.Error):
                if self._connection.in_transaction:  # a full disk has rolled back already
                    self._connection.execute("ROLLBACK")

    def _explained(self, error: sqlite3.DatabaseError) -> StateError:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
            advice = "Nothing is lost: make room or mend the disk, then run crawl resume"
            return StateError(f"Cannot write to {self.name} ({error}); is the disk full? {advice}.")
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return StateError(f"Another program holds {self.name} locked. Close it, then run crawl resume.")
        return StateError(f"The state in {self.name} is damaged ({error}). Restore it, or use another --state.")


@lru_cache(maxsize=256)
def _with_lists(sql: str) -> str:
    return sql.replace("IN (?)", "IN (SELECT value FROM json_each(?))")


def _bound(parameters: tuple[object, ...]) -> list[object]:
    return [json.dumps(value) if isinstance(value, list) else value for value in parameters]
