"""The tables by name, and the two that every crawl is for."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from crawler import urls
from crawler.model.products import CATEGORY_COLUMNS, CATEGORY_SEPARATOR, LAST_COLUMNS, PRODUCT_FIELDS
from crawler.reports.broken import broken
from crawler.reports.changes import changes
from crawler.reports.links import links
from crawler.reports.table import Table
from crawler.store.database import Database
from crawler.store.queries import listings
from crawler.store.runs import Run
from crawler.times import iso_time

_LEVELS = len(CATEGORY_COLUMNS)
_AFTER_CATEGORY = PRODUCT_FIELDS.index("category") + 2

PRODUCT_COLUMNS = ["url", *PRODUCT_FIELDS, "fetched_at"]
PRODUCT_COLUMNS[_AFTER_CATEGORY:_AFTER_CATEGORY] = CATEGORY_COLUMNS
PAGE_COLUMNS = [
    "url", "outcome", "status", "reason", "depth", "title", "content_type", "redirect_to", "canonical", "found_on",
    "fetched_at",
]  # fmt: skip


def product_row(stored: Sequence[Any], extra: dict[str, str | None], names: list[str]) -> list[Any]:
    """`stored` is the URL, the product's fields and the time of fetching."""
    category = stored[_AFTER_CATEGORY - 1]
    levels = (category.split(CATEGORY_SEPARATOR) if category else []) + [None] * _LEVELS
    return [
        *stored[:_AFTER_CATEGORY],
        *levels[:_LEVELS],
        *stored[_AFTER_CATEGORY:-1],
        iso_time(stored[-1]),
        *map(extra.get, names),
    ]


def last_columns(names: list[str]) -> list[str]:
    """Returns the columns that follow the user's own, which are `names`."""
    return [name for name in LAST_COLUMNS if name not in names]


def last_cells(
    url: str | None, product_id: str | None, tax: str | None, doubt: str | None, names: list[str]
) -> list[Any]:
    """Returns a row's values for `last_columns`."""
    cells = url and urls.site(url), product_id, tax, doubt
    return [cell for name, cell in zip(LAST_COLUMNS, cells, strict=True) if name not in names]


def products(database: Database, run: Run) -> Table:
    named = dict.fromkeys([*run.settings.field, *listings.extra_columns(database, run.id)])
    names = [name for name in named if name not in PRODUCT_COLUMNS]

    def rows() -> Iterator[list[Any]]:
        for *stored, extra, product_id, tax, doubt in listings.products(database, run.id):
            own = json.loads(extra) if extra else {}
            yield product_row(stored, own, names) + last_cells(stored[0], product_id, tax, doubt, names)

    decimals = frozenset({"price", "regular_price", "unit_price", "rating", "review_count"})
    return Table(PRODUCT_COLUMNS + names + last_columns(names), rows(), decimals)


def pages(database: Database, run: Run) -> Table:
    return Table(PAGE_COLUMNS, ((*row[:-1], iso_time(row[-1])) for row in listings.pages(database, run.id)))


TABLES: dict[str, Callable[[Database, Run], Table]] = {
    "products": products,
    "pages": pages,
    "links": links,
    "broken": broken,
    "changes": changes,
}
