"""Keeps PostgreSQL's plans sound for tables that change faster than their statistics."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from crawler.store.database import Row

_WAYS = "seqscan", "bitmapscan", "sort", "hashjoin", "mergejoin", "material"
# A writer's statements each touch a few rows, so the planner is left with what SQLite does: walk an index.
WALK_INDEXES = {"plan_cache_mode": "force_generic_plan"} | {f"enable_{way}": "off" for way in _WAYS}
_PLAN_FREELY = {"plan_cache_mode": "force_custom_plan"} | {f"enable_{way}": "on" for way in _WAYS}
_TABLE = re.compile(r"\b(?:FROM|JOIN|INTO|UPDATE)\s+(\w+)")
_NEW_SCRATCH = re.compile(r"\s*CREATE TEMPORARY TABLE (?:IF NOT EXISTS )?(\w+)")


def setting(values: dict[str, str], scope: str = "SESSION") -> str:
    return "; ".join(f"SET {scope} {name} = '{value}'" for name, value in values.items())


class Plans:
    """For one connection."""

    def __init__(self, execute: Callable[..., list[Row]], tables: Callable[[], set[str]]) -> None:
        self._execute = execute
        self._tables = tables
        self._rows_until_look = Counter[str]()
        self._scratch: set[str] = set()
        self.is_analysed = False  # in this transaction

    def grown(self, table: str, added: int) -> None:
        """A plan that suits a small table can read all of a large one, and autovacuum looks only once a minute."""
        self._rows_until_look[table] -= added
        if self._rows_until_look[table] < 0:
            sql = """SELECT reltuples, pg_relation_size(oid) / current_setting('block_size')::integer > 2 * relpages + 4
                FROM pg_class WHERE oid = $1::text::regclass"""
            rows, has_doubled = self._execute(sql, [table])[0]
            self._rows_until_look[table] = min(max(50, int(rows) // 8), 5000)
            if has_doubled:
                self._analyse(table)

    def is_bulk(self, sql: str) -> bool:
        """Work on a whole run goes through temporary tables."""
        if created := _NEW_SCRATCH.match(sql):
            self._scratch.add(created[1])
            return False
        return bool(self._scratch) and not self._scratch.isdisjoint(_TABLE.findall(sql))

    @contextmanager
    def for_bulk(self) -> Iterator[None]:
        """Within a writer's transaction. Held to indexes, a join of two whole tables can take quadratic time."""
        if not self.is_analysed:
            self._analyse(", ".join(sorted(self._tables())))
            self.is_analysed = True
        self._execute(setting(_PLAN_FREELY, "LOCAL"), once=True)
        yield
        self._execute(setting(WALK_INDEXES, "LOCAL"), once=True)

    def _analyse(self, tables: str) -> None:
        self._execute(f"ANALYZE (SKIP_LOCKED) {tables}", once=True)
