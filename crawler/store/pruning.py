"""Keeps a state that is crawled for years small: its old runs lose their pages, and never their prices."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from crawler.catalogue import encoding
from crawler.packing import unpack_ids
from crawler.store import contents, runs
from crawler.store.database import Database, Row
from crawler.store.presence import SEEN
from crawler.store.scratch import spill

_Value = TypeVar("_Value")

_BATCH = 1000
_WHOLE_RUNS = 2  # the last, which the next one begins from, and the one that it is compared with
_NOT_KEPT = "id", "description", "image"  # of an old run's product
_IDS = {"id": "BIGINT PRIMARY KEY"}


def prune(database: Database) -> None:
    """Shrinks all but the last two ended runs of an SQLite state, within the caller's transaction."""
    if (first_whole := _first_whole_run(database)) is not None:
        drop_old_pages(database)
        _shrink_catalogues(database, first_whole)
        spill(database, "used_products", _IDS, ((each,) for each in products_of_pages(database)))
        database.query(
            "DELETE FROM products WHERE id NOT IN (SELECT id FROM used_products UNION SELECT product_id FROM catalogue)"
        )


def drop_old_pages(database: Database) -> None:
    """A page stays while it is the last good visit of its address, or the last run's row names it."""
    if (first_whole := _first_whole_run(database)) is None:
        return
    is_old = f"""run < {first_whole} AND id NOT IN (SELECT previous FROM pages WHERE previous IS NOT NULL
        AND (run > {first_whole} OR (run = {first_whole} AND state <> 'ok')))"""
    spill(database, "unused_blobs", _IDS, blobs_of_pages(database, is_old))
    database.query(f"DELETE FROM pages WHERE {is_old}")
    spill(database, "used_blobs", _IDS, blobs_of_pages(database, "TRUE"))
    database.query(
        """DELETE FROM blobs WHERE id IN (
            SELECT id FROM unused_blobs EXCEPT SELECT id FROM used_blobs EXCEPT SELECT observation FROM observed)"""
    )


def blobs_of_pages(database: Database, condition: str) -> Iterator[Row]:
    """Yields the id of each blob that these pages refer to, with repeats."""
    sql = f"SELECT observations, links, body, fragments, listing FROM pages WHERE {condition}"
    for observations, *others in database.stream(sql):
        yield from ((blob,) for blob in (*unpack_ids(observations or b""), *others) if blob is not None)


def observations(database: Database) -> Iterator[int]:
    """Yields the id of each observation's blob that the state refers to, with repeats."""
    yield from (each for (each,) in database.stream("SELECT observation FROM observed"))
    for (packed,) in database.stream("SELECT observations FROM pages WHERE observations IS NOT NULL"):
        yield from unpack_ids(packed)


def products_of_pages(database: Database) -> Iterator[int]:
    """Yields the id of each row of `products` that a page or an observation refers to, with repeats."""
    for (packed,) in database.stream("SELECT products FROM pages WHERE products IS NOT NULL"):
        yield from unpack_ids(packed)
    spill(database, "used_observations", _IDS, ((each,) for each in observations(database)))
    for batch in batches(each for (each,) in database.stream("SELECT id FROM used_observations")):
        for data in contents.blobs_by_id(database, batch).values():
            yield from encoding.rows_of(data)


def batches(values: Iterable[_Value]) -> Iterator[list[_Value]]:
    rest = iter(values)
    while batch := list(islice(rest, _BATCH)):
        yield batch


def columns_of(database: Database, table: str) -> list[str]:
    return [name for (name,) in database.query("SELECT name FROM pragma_table_info(?)", table)]


def _first_whole_run(database: Database) -> int | None:
    """Returns None if no run is old."""
    ended = [run.id for run in runs.of_products(database) if run.has_ended]
    return ended[-_WHOLE_RUNS] if len(ended) > _WHOLE_RUNS else None


def _shrink_catalogues(database: Database, first_whole: int) -> None:
    """Takes from the old runs' rows what only the next run needs, and their products' descriptions and pictures.

    Each change of price would otherwise keep one more copy of those. A product's id is a hash of its values,
    so the copy without them gets the complement of that id. Rows are written anew, as shorter ones would leave gaps.
    """
    is_old = f"run < {first_whole} AND group_id IS NOT NULL AND carried = {SEEN}"
    database.query("DROP TABLE IF EXISTS temp.old_rows")
    database.query(f"CREATE TEMPORARY TABLE old_rows AS SELECT * FROM catalogue WHERE {is_old}")
    values = ", ".join(name for name in columns_of(database, "products") if name not in _NOT_KEPT)
    database.query(
        f"""INSERT OR IGNORE INTO products (id, {values})
        SELECT ~id, {values} FROM products WHERE id IN (SELECT product_id FROM old_rows)"""
    )
    database.query("UPDATE old_rows SET group_id = NULL, seen_on = NULL, product_id = ~product_id")
    database.query(f"DELETE FROM catalogue WHERE {is_old}")
    database.query("INSERT INTO catalogue SELECT * FROM old_rows ORDER BY run, identity")
