"""Rows as objects for the length of a transaction: read in batches, changed in place, written back together.

This is what keeps the number of statements in a transaction the same for any size of batch.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Generic, TypeVar

from crawler.store.database import Database, Row

Key = TypeVar("Key")
Record = TypeVar("Record")


class Records(ABC, Generic[Key, Record]):
    """For a table in which a missing row means the defaults."""

    table: str
    columns: tuple[str, ...]  # the key first

    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: dict[Key, Record] = {}
        self._stored: dict[Key, Row] = {}

    @abstractmethod
    def _blank(self, key: Key) -> Record: ...

    @abstractmethod
    def _from_row(self, row: Row) -> Record: ...

    @abstractmethod
    def _to_row(self, record: Record) -> Row: ...

    def __getitem__(self, key: Key) -> Record:
        if key not in self._held:
            self.load([key])
        return self._held[key]

    def load(self, keys: Iterable[Key]) -> None:
        if wanted := [key for key in set(keys) if key not in self._held]:
            self._select(f"{self.columns[0]} IN (?)", wanted)
            for key in wanted:
                if key not in self._held:
                    self._held[key] = self._blank(key)
                    self._stored[key] = self._to_row(self._held[key])

    def flush(self) -> None:
        changed = [row for key, record in self._held.items() if (row := self._to_row(record)) != self._stored[key]]
        self._database.insert(self.table, self.columns, changed, replace_on=self.columns[:1])
        self._stored.update((row[0], row) for row in changed)

    def forget(self) -> None:
        self._held.clear()
        self._stored.clear()

    def _select(self, condition: str, *parameters: object) -> list[Record]:
        return [self._hold(row) for row in self._rows(condition, *parameters)]

    def _rows(self, condition: str, *parameters: object) -> list[Row]:
        sql = f"SELECT {', '.join(self.columns)} FROM {self.table} WHERE {condition}"
        return self._database.query(sql, *parameters)

    def _hold(self, row: Row) -> Record:
        if row[0] not in self._held:
            self._held[row[0]], self._stored[row[0]] = self._from_row(row), row
        return self._held[row[0]]
