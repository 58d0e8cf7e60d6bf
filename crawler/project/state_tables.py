"""The tables that are read from the shops' states, which alone have every column and every run."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from crawler.errors import CrawlError
from crawler.notices import Notice
from crawler.project import shops
from crawler.project.database import ProjectDatabase
from crawler.project.folder import Folder
from crawler.project.shops import Shop
from crawler.reports import tables
from crawler.reports.table import Table
from crawler.store import runs
from crawler.store.database import Database
from crawler.store.queries import history as stored
from crawler.store.schema import open_database
from crawler.times import iso_time

_States = list[tuple[Shop, Database]]


@contextmanager
def products(folder: Folder, database: ProjectDatabase) -> Iterator[Table]:
    """Gives all shops' catalogues. The user's own columns, of whichever shop, go before `shop`."""
    with _opened(folder, database) as (states, notices):
        parts = [(shop, tables.products(state, runs.numbered(state, shop.run or 0))) for shop, state in states]
        usual = tables.ProductColumns([]).names
        own = dict.fromkeys(name for _, part in parts for name in part.columns if name not in usual)
        columns = tables.ProductColumns(own).names

        def rows() -> Iterator[list[Any]]:
            for shop, part in parts:
                for row in part.rows:
                    cells = dict(zip(part.columns, row, strict=True)) | {"shop": shop.name}
                    yield list(map(cells.get, columns))

        yield Table(columns, rows(), parts[0][1].decimals if parts else frozenset(), notices=notices)


@contextmanager
def history(folder: Folder, database: ProjectDatabase) -> Iterator[Table]:
    """Gives a row for each product and run, shop by shop and oldest run first."""

    def rows(states: _States) -> Iterator[list[Any]]:
        for shop, state in states:
            my_skus, every = _my_skus(database, shop), runs.of_products(state)
            yield from _prices_before(database, shop, every[0].started_at)
            for run in every:
                for lineage, fetched_at, *values in stored.prices(state, run.id) if run.has_ended else ():
                    yield [run.id, iso_time(fetched_at), shop.name, *values, my_skus.get(lineage)]

    with _opened(folder, database) as (states, notices):
        columns = ["run", "fetched_at", "shop", *stored.COLUMNS, "my_sku"]
        yield Table(columns, rows(states), frozenset({"price", "regular_price"}), notices=notices)


@contextmanager
def _opened(folder: Folder, database: ProjectDatabase) -> Iterator[tuple[_States, list[Notice]]]:
    """Opens each shop's state. One that is damaged is left out, with a warning."""
    states, notices = [], []
    with ExitStack() as stack:
        for shop in shops.every(database):
            if shop.run is None:
                continue
            try:
                state = stack.enter_context(closing(open_database(str(folder.state(shop.folder)))))
                stack.enter_context(state.reading())
                runs.numbered(state, shop.run)
            except CrawlError as error:
                notices.append(Notice("project.left_out", shop=shop.name, problem=error.notice))
            else:
                states.append((shop, state))
        yield states, notices


def _prices_before(database: ProjectDatabase, shop: Shop, moment: int) -> Iterator[list[Any]]:
    """Yields the history that a lost state has left: a row without a run for each change of price or stock."""
    values = "name, variant, sku, gtin, dated.price, NULL, dated.currency, dated.availability, url"
    my_sku = "SELECT items.sku FROM matches JOIN items ON items.id = item WHERE offer = offers.id AND is_sure"
    sql = f"""SELECT time, {values}, ({my_sku}) FROM offers JOIN offer_prices AS dated ON offer = id
        WHERE shop = ? AND time < ? AND NOT is_removed ORDER BY time, url, variant"""
    for time, *cells in database.stream(sql, shop.id, moment):
        yield [None, iso_time(time), shop.name, *cells]


def _my_skus(database: ProjectDatabase, shop: Shop) -> dict[int, str | None]:
    return database.mapping(
        """SELECT lineage, items.sku FROM matches JOIN offers ON offers.id = offer JOIN items ON items.id = item
        WHERE is_sure = 1 AND matches.shop = ?""",
        shop.id,
    )
