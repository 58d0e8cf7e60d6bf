"""The seam between our SQL, each statement written once, and the two databases that run it.

Parameters are written `?`. A list is passed for `IN (?)`. Truth values are stored as 0 and 1.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, ClassVar

from crawler.errors import StateError

Row = tuple[Any, ...]


class ConnectionLostError(StateError):
    """The server is out of reach. The open transaction may or may not have been committed."""


class Database(ABC):
    """An open state, in either database. Its methods raise StateError, never a driver's own error."""

    is_shared: ClassVar[bool]  # other machines may be writing too
    types: ClassVar[dict[str, str]]  # the words that the schema leaves open
    name: str  # for messages; holds no password
    folder: Path | None = None  # where files that are local to this crawl can go

    @abstractmethod
    def query(self, sql: str, *parameters: object) -> list[Row]:
        """Runs any statement."""

    @abstractmethod
    def query_each(self, sql: str, parameter_rows: Sequence[Row]) -> list[Row]:
        """The rows of one SELECT for each set of parameters, in one round trip."""

    @abstractmethod
    def stream(self, sql: str, *parameters: object) -> Iterator[Row]:
        """The rows of a SELECT of any size. Use it inside `reading` or `transaction`."""

    @abstractmethod
    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row], replace_on: Sequence[str] = ()) -> None:
        """A row whose key is taken is dropped, unless `replace_on` names that key."""

    @abstractmethod
    def update(self, table: str, key: Sequence[str], columns: Sequence[str], rows: Sequence[Row]) -> None:
        """Each row holds the values of `columns`, then those of `key`."""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]:
        """The only writer until it ends, on any machine."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[None]:
        """One unchanging view that holds up no writer. It may create temporary tables."""

    @abstractmethod
    def now(self) -> float:
        """Unix time on the clock that all machines share."""

    @abstractmethod
    def tables(self) -> set[str]: ...

    @abstractmethod
    def occupy(self, alone: bool) -> bool:
        """Marks the crawl as running until `close` or death. False if `alone` and another process runs it."""

    @abstractmethod
    def is_occupied(self) -> bool: ...

    @abstractmethod
    def close(self) -> None: ...

    def reconnect(self) -> None:
        """For a shared one, after ConnectionLostError. The crawl has to be occupied again."""
        raise NotImplementedError

    def hang_up(self) -> None:
        """For a shared one, from another thread: ends any wait for the server with ConnectionLostError."""
        raise NotImplementedError


def conflict_clause(columns: Sequence[str], replace_on: Sequence[str]) -> str:
    if not replace_on:
        return "ON CONFLICT DO NOTHING"
    changes = ", ".join(f"{column} = excluded.{column}" for column in columns if column not in replace_on)
    return f"ON CONFLICT ({', '.join(replace_on)}) DO UPDATE SET {changes}"
