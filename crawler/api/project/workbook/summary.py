"""The sheet that the workbook opens on: the user's position, its trend, how fresh each shop is, and the news."""

from collections.abc import Iterator
from typing import Any

from crawler.api.project import message
from crawler.api.project.workbook.details import LOOKS_OF_NEWS
from crawler.api.project.workbook.prices import POSITIONS
from crawler.api.project.workbook.sheet import Cell, Column, Sheet, Value, day, good_if_positive
from crawler.notices import Notice
from crawler.project import shops
from crawler.project.database import ProjectDatabase
from crawler.project.digest import Digest
from crawler.project.shops import Shop
from crawler.project.standings import day_of
from crawler.project.trend import Point

_WIDTHS = 30, 15, 13, 13, 13, 13, 44
_CHART = {"width": 510, "height": 270}  # pixels: half of those widths, and the rows below
_CHART_ROWS = 14
_MOST_LINES = 5  # of one kind of news
_WORTH = {"undercut": -1, "level": 0, "cheapest": 1}  # of one more product in that position


def write(sheet: Sheet, database: ProjectDatabase, digest: Digest, points: list[Point], charts: list[Any]) -> None:
    sheet.worksheet.hide_gridlines(2)
    sheet.worksheet.set_portrait()
    sheet.set_widths(_WIDTHS)
    sheet.add(Cell(Notice("workbook.title", day=day_of(int(database.now()))), ("title",)))
    for sentence in message.summary(digest) + message.about_tax(digest):
        sheet.add(Cell(sentence))
    if digest.positions:
        _add_positions(sheet, digest, points)
    _add_charts(sheet, charts)
    _add_shops(sheet, database)
    _add_news(sheet, digest)
    if digest.positions:
        _begin_section(sheet, Notice("workbook.key"))
        sheet.add(Cell(Notice("workbook.key_colours")))
        sheet.add(Cell(Notice("workbook.key_unsure")))
        sheet.add(Cell(Notice("workbook.key_trend")))


def _begin_section(sheet: Sheet, title: Notice) -> None:
    sheet.add()
    sheet.add(Cell(title, ("section",)))


def _add_positions(sheet: Sheet, digest: Digest, points: list[Point]) -> None:
    _begin_section(sheet, Notice("workbook.where"))
    earlier = [point for point in points if point.update <= digest.after_update]
    columns = [Column(Notice("workbook.position"), 0), Column(Notice("workbook.products"), 0, True)]
    columns.append(Column(Notice("workbook.share"), 0, True))
    if earlier:
        columns.append(Column(Notice("workbook.since", day=day_of(earlier[-1].time)), 0, True))
        sheet.worksheet.set_row(sheet.next_row, 32)
    sheet.add_headings(columns)
    for position, label in POSITIONS.items():
        number = digest.positions[position]
        cells = [label, Cell(number, (), "#,##0"), Cell(number / digest.positions.total(), (), "0%")]
        if earlier and position in _WORTH:
            move = points[-1].like_for_like[position] - earlier[-1].like_for_like[position]
            cells.append(Cell(move, good_if_positive(move * _WORTH[position]), "+#,##0;-#,##0;0"))
        sheet.add(*cells)


def _add_charts(sheet: Sheet, charts: list[Any]) -> None:
    for place, chart in enumerate(charts):
        chart.set_size(_CHART)
        sheet.worksheet.insert_chart(sheet.next_row + 1, 0, chart, {"x_offset": place * (_CHART["width"] + 8)})
    if charts:
        sheet.next_row += 1 + _CHART_ROWS


def _add_shops(sheet: Sheet, database: ProjectDatabase) -> None:
    _begin_section(sheet, Notice("workbook.shops"))
    numbers = [
        Notice("workbook.last_checked"),
        Notice("workbook.products"),
        Notice("workbook.matched"),
        Notice("workbook.cheaper"),
        Notice("workbook.dearer"),
    ]
    sheet.worksheet.set_row(sheet.next_row, 32)
    first, last = Column(Notice("workbook.shop"), 0), Column(Notice("workbook.state"), 0)
    sheet.add_headings([first, *(Column(heading, 0, True) for heading in numbers), last])
    for row in _shop_rows(database):
        sheet.add(*row)


def _shop_rows(database: ProjectDatabase) -> Iterator[list[Value]]:
    rows = database.query(
        """SELECT shop, count(DISTINCT item), total(gap < 0 AND obstacle IS NULL AND NOT is_expired),
            total(gap > 0 AND obstacle IS NULL AND NOT is_expired)
        FROM matches WHERE is_sure = 1 AND obstacle IS NOT 'removed' GROUP BY shop"""
    )
    counts = {shop: numbers for shop, *numbers in rows}
    for shop in shops.every(database):
        numbers = [None] * 3 if shop.role == "own" else counts.get(shop.id, [0] * 3)
        trouble = _trouble(shop, database.now())
        state = Cell(trouble, ("indented", "unsure")) if trouble else Notice("workbook.fresh")
        name = Notice("workbook.own", shop=shop.name) if shop.role == "own" else shop.name
        yield [name, day(shop.checked_at), *(Cell(each, (), "#,##0") for each in (shop.products, *numbers)), state]


def _trouble(shop: Shop, now: float) -> Notice | None:
    """Returns why a shop's prices are not up to date."""
    if shop.checked_at and now - shop.checked_at > shop.keeps_prices_for:
        return Notice("workbook.too_old")
    if shop.problem:
        return Notice("workbook.failing", day=day_of(shop.failing_since))
    if shop.checked_at is None:
        return Notice("workbook.never_checked")
    if shop.status == "paused":
        return Notice("workbook.paused")
    return Notice("workbook.overdue") if now - shop.checked_at > shop.is_stale_after else None


def _add_news(sheet: Sheet, digest: Digest) -> None:
    _begin_section(sheet, Notice("workbook.latest_news"))
    if not digest:
        sheet.add(Cell(Notice("workbook.no_news")))
    for kind, some in digest.news.items():
        heading = Notice("workbook.kind", heading=message.heading(digest, kind), number=digest.counts[kind])
        sheet.add(Cell(heading, ("bold", *LOOKS_OF_NEWS.get(kind, ()))))
        for news in some[:_MOST_LINES]:
            sheet.add(message.line_in(digest, news))
        if (rest := digest.counts[kind] - _MOST_LINES) > 0:
            where = Notice("workbook.likely") if kind == "matches" else Notice("workbook.news")
            sheet.add(Cell(Notice("workbook.more", number=rest, sheet=where), ("indented", "faint")))
