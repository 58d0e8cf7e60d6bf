"""Each product of a run once, at its best address."""

import json
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from crawler import urls
from crawler.model.products import PRODUCT_FIELDS, Product, Sighting
from crawler.store.database import Database
from crawler.store.runs import PRODUCT_COUNTS, Run

_COLUMNS = ["run", "identity", "url_id", "product_id", "position", "standing", "fetched_at"]
_values_of = attrgetter(*PRODUCT_FIELDS)


class PageProducts(NamedTuple):
    url_id: int
    url: str
    canonical: str | None
    fetched_at: int
    sightings: list[Sighting]

    @property
    def standing(self) -> int:
        """Lower is better: the page calls itself canonical, says nothing, or names another."""
        return 1 if self.canonical is None else 0 if urls.url_id(self.canonical) == self.url_id else 2


class _Holder(NamedTuple):
    claim: tuple[int, int, str]
    features: tuple[bool, bool, bool]


def add(database: Database, run: Run, pages: list[PageProducts]) -> set[int]:
    """Returns the pages that gave a product new to the run. The outcome does not depend on the order of arrival."""
    sightings = [each for page in pages for each in page.sightings]
    if not sightings:
        return set()
    _store_values(database, run, sightings)
    holders = _holders(database, run, [each.identity for each in sightings])
    rows, fruitful = {}, set()
    for page in pages:
        claim = page.standing, len(page.url), page.url
        for position, (product_id, identity, product) in enumerate(page.sightings):
            holder = holders.get(identity)
            if holder and holder.claim <= claim:
                continue
            if holder:
                _count(run, holder.features, -1)
            else:
                fruitful.add(page.url_id)
            holders[identity] = _Holder(
                claim, _features(product.price, product.sku, product.gtin, product.mpn, product.category)
            )
            _count(run, holders[identity].features, 1)
            rows[identity] = run.id, identity, page.url_id, product_id, position, claim[0], page.fetched_at
    database.insert("catalogue", _COLUMNS, list(rows.values()), replace_on=_COLUMNS[:2])
    return fruitful


def products_by_id(database: Database, ids: Iterable[int]) -> dict[int, Product]:
    wanted = list(ids)
    sql = f"SELECT id, extra, {', '.join(PRODUCT_FIELDS)} FROM products WHERE id IN (?)"
    rows = database.query(sql, wanted) if wanted else []
    return {
        row[0]: Product(**dict(zip(PRODUCT_FIELDS, row[2:], strict=True)), extra=json.loads(row[1] or "{}"))
        for row in rows
    }


def _store_values(database: Database, run: Run, sightings: Iterable[Sighting]) -> None:
    rows, names = [], set[str]()
    for product_id, _, product in sightings:
        rows.append((product_id, *_values_of(product), json.dumps(product.extra) if product.extra else None))
        names.update(product.extra)
    database.insert("products", ["id", *PRODUCT_FIELDS, "extra"], rows)
    database.insert("extra_columns", ["run", "name"], [(run.id, name) for name in names])


def _holders(database: Database, run: Run, identities: list[int]) -> dict[int, _Holder]:
    sql = """SELECT identity, standing, url, price, sku, gtin, mpn, category FROM catalogue
        JOIN urls ON urls.id = url_id JOIN products ON products.id = product_id WHERE run = ? AND identity IN (?)"""
    return {
        identity: _Holder((standing, len(url), url), _features(*values))
        for identity, standing, url, *values in database.query(sql, run.id, identities)
    }


def _features(
    price: str | None, sku: str | None, gtin: str | None, mpn: str | None, category: str | None
) -> tuple[bool, bool, bool]:
    return bool(price), bool(sku or gtin or mpn), bool(category)


def _count(run: Run, features: tuple[bool, bool, bool], change: int) -> None:
    for name, is_there in zip(PRODUCT_COUNTS, (True, *features), strict=True):
        run.tally[name] += change * is_there
