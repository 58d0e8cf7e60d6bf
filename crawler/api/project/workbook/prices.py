"""The sheet with a row for each of the user's products, and a column for each rival."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from crawler.api.project.workbook.sheet import Cell, Column, Sheet, Value, day, gap, good_if_positive, page, price
from crawler.compare.items import full_name
from crawler.notices import Notice
from crawler.project import preferences, shops, views
from crawler.project.database import ProjectDatabase, Row, among
from crawler.project.preferences import ListSource
from crawler.project.shops import Shop
from crawler.project.standings import day_of
from crawler.project.views import Selection
from crawler.store.pruning import batches

POSITIONS = {
    "undercut": Cell(Notice("workbook.undercut"), ("indented", "bad")),
    "level": Cell(Notice("workbook.level"), ("indented",)),
    "cheapest": Cell(Notice("workbook.cheapest"), ("indented", "good")),
    "alone": Cell(Notice("workbook.alone"), ("indented",)),
    "unmatched": Cell(Notice("workbook.unmatched"), ("indented", "faint")),
}
_BEFORE_RIVALS = [
    Column(Notice("workbook.product"), 42),
    Column(Notice("workbook.sku"), 14),
    Column(Notice("workbook.my_price"), 11, True),
    Column(Notice("workbook.currency"), 12),
    Column(Notice("workbook.position"), 20),
    Column(Notice("workbook.lowest_price"), 13, True),
    Column(Notice("workbook.gap"), 13, True),
    Column(Notice("workbook.lowest_shop"), 20),
]
_AFTER_RIVALS = [
    Column(Notice("workbook.checked"), 12, True),
    Column(Notice("workbook.doubt"), 70),
    Column(Notice("workbook.lowest_page"), 40),
    Column(Notice("workbook.barcode"), 18),
]


def write(sheet: Sheet, database: ProjectDatabase, wanted: Selection) -> int:
    """Writes the products, by default those that are undercut most first, and returns their number."""
    source, rivals = preferences.list_source(database), shops.rivals(database)
    columns = [*_BEFORE_RIVALS, *(Column(shop.name, 18, True) for shop in rivals), *_AFTER_RIVALS]
    columns += [Column(name, 16, name in source.number_columns) for name in source.other_columns]
    return sheet.write_table(columns, _rows(database, source, rivals, wanted), frozen_columns=1)


def _rows(
    database: ProjectDatabase, source: ListSource, rivals: list[Shop], wanted: Selection
) -> Iterator[list[Value]]:
    for batch in batches(views.rows(database, "prices", wanted)):
        offers = _offers(database, [product["item"] for product in batch])
        for product in batch:
            theirs = offers[product["item"]]
            lowest = next((offer for offer in theirs.values() if offer["offer"] == product["offer"]), None)
            marks = _marks(lowest) if lowest else ()
            yield [
                full_name(product["name"], product["variant"]) or None,
                product["sku"],
                price(product["price"]),
                product["their_currency"] or product["currency"],
                POSITIONS[product["position"]],
                price(product["their_price"], *marks),
                gap(product["gap"], "bold", *marks),
                product["shop"],
                *(_rivals_price(theirs[shop.id]) if shop.id in theirs else None for shop in rivals),
                day(product["checked_at"]),
                _doubts(product, theirs, rivals),
                page(product["url"]),
                product["gtin"],
                *_other_cells(source, json.loads(product["others"])),
            ]


def _offers(database: ProjectDatabase, items: list[int]) -> defaultdict[int, dict[int, Row]]:
    """Returns each item's sure match in each shop. Of two, it is the cheaper that competes."""
    rows = database.query(
        f"""SELECT item, offer, matches.shop, price, currency, tax, doubt, checked_at, gap, obstacle,
            is_stale, is_expired
        FROM matches INDEXED BY matches_by_item JOIN offers ON offers.id = offer
        WHERE item {among(items)} AND is_sure AND obstacle IS NOT 'removed'
        ORDER BY obstacle IS NULL AND NOT is_expired, amount DESC"""
    )
    by_item = defaultdict[int, dict[int, Row]](dict)
    for row in rows:
        by_item[row["item"]][row["shop"]] = row
    return by_item


def _rivals_price(offer: Row) -> Cell:
    """A price that does not compete is text, so that no formula takes it for one that does."""
    if offer["is_expired"]:
        text = Notice("workbook.expired", day=day_of(offer["checked_at"]))
    elif offer["obstacle"] == "sold out":
        text = Notice("workbook.sold_out")
    elif offer["obstacle"] == "currency":
        text = Notice("workbook.other_currency", price=offer["price"] or "", currency=offer["currency"])
    elif offer["obstacle"] == "tax":
        text = Notice("workbook.other_tax", price=offer["price"] or "", tax=offer["tax"])
    elif offer["obstacle"]:
        text = Notice("workbook.no_price")
    else:
        return price(offer["price"], *good_if_positive(offer["gap"]), *_marks(offer))
    return Cell(text, ("faint", "right"))


def _marks(offer: Row) -> tuple[str, ...]:
    if offer["is_stale"]:
        return "unsure", "old"
    return ("unsure",) if offer["doubt"] else ()


def _doubts(product: Mapping[str, Any], theirs: dict[int, Row], rivals: list[Shop]) -> str | None:
    """Returns the doubts about the position, and the reason for each other price that is marked."""
    doubts = [product["doubt"]]
    for shop in rivals:
        offer = theirs.get(shop.id)
        if offer is None or offer["offer"] == product["offer"] or offer["obstacle"] or offer["is_expired"]:
            continue
        if offer["is_stale"]:
            doubts.append(str(Notice("project.price_stale", shop=shop.name, day=day_of(offer["checked_at"]))))
        if offer["doubt"]:
            doubts.append(f"{shop.name}: {offer['doubt']}")
    return "; ".join(filter(None, doubts)) or None


def _other_cells(source: ListSource, cells: list[str | None]) -> Iterator[Value]:
    for name, text in zip(source.other_columns, cells, strict=False):
        if name in source.number_columns:
            number = price(text)
            yield number._replace(number_format=(number.number_format or "").removeprefix("#,##") or None)
        elif text and name in source.date_columns:
            yield _date(text)
        else:
            yield text


def _date(text: str) -> Value:
    try:
        return Cell(datetime.fromisoformat(text), (), "yyyy-mm-dd hh:mm" if ":" in text else "yyyy-mm-dd")
    except ValueError:  # a remark among the dates
        return text
