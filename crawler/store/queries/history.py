"""Read-only queries behind `crawl history`."""

from typing import NamedTuple

from crawler.packing import unpack_ids
from crawler.policy.retry import MAX_REDIRECTS
from crawler.store.database import Database
from crawler.store.lineage import LINEAGE, SEEN


class Appearance(NamedTuple):
    """A product in one run."""

    lineage: int
    run: int
    carried: int
    fetched_at: int
    url: str
    name: str | None
    variant: str | None
    sku: str | None
    price: str | None
    currency: str | None
    availability: str | None


def lineages_by_identifier(database: Database, runs: list[int], identifier: str, most: int) -> list[int]:
    condition = "product_id IN (SELECT id FROM products WHERE sku = ? OR gtin = ? OR mpn = ?)"
    return _lineages(database, runs, most, condition, *[identifier] * 3)


def lineages_by_page(database: Database, runs: list[int], url_id: int, most: int) -> list[int]:
    """Of the products that a page has had, be it their best address or not; else of where it redirects."""
    sql = "SELECT products, redirect_to FROM pages WHERE run IN (?) AND url_id = ? ORDER BY run"
    for _ in range(MAX_REDIRECTS):
        visits = database.query(sql, runs, url_id)
        if products := list({each for packed, _ in visits for each in unpack_ids(packed or b"")}):
            listed_here = _lineages(database, runs, most, f"url_id = ? AND carried = {SEEN}", url_id)
            return listed_here or _lineages(database, runs, most, "product_id IN (?)", products)
        if not (targets := [target for _, target in visits if target]):
            break
        url_id = targets[-1]
    return []


def appearances(database: Database, runs: list[int], lineages: list[int]) -> list[Appearance]:
    """Oldest first."""
    sql = f"""SELECT {LINEAGE}, run, carried, fetched_at, url, name, variant, sku, price, currency, availability
        FROM catalogue JOIN urls ON urls.id = url_id JOIN products ON products.id = product_id
        WHERE run IN (?) AND {LINEAGE} IN (?) ORDER BY run, url, position"""
    return [Appearance(*row) for row in database.query(sql, runs, lineages)]


def _lineages(database: Database, runs: list[int], most: int, condition: str, *parameters: object) -> list[int]:
    sql = f"SELECT DISTINCT {LINEAGE} FROM catalogue WHERE run IN (?) AND {condition} ORDER BY 1 LIMIT ?"
    return [lineage for (lineage,) in database.query(sql, runs, *parameters, most)]
