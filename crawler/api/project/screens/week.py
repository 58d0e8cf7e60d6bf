"""The news of the last week, however many updates have brought it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import IO

from crawler.api.project.library import Project
from crawler.api.project.screens.browsing import Format, written
from crawler.compare.items import full_name
from crawler.project import preferences, shops, views
from crawler.project.database import ProjectDatabase
from crawler.project.digest import KINDS, NEARLY_A_WEEK
from crawler.project.trend import Point
from crawler.project.views import Page, Selection
from crawler.reports.table import Table
from crawler.times import iso_time

# A shop that fails and a match that waits are shown for as long as they last, so they need no place here.
PRICE_NEWS = tuple(kind for kind in KINDS if kind not in ("unchecked", "matches"))

_COLUMNS = [
    "news", "my_sku", "my_name", "my_price", "shop", "their_name", "old", "new", "currency", "percent", "url",
    "found_at",
]  # fmt: skip


@dataclass
class Week:
    """The week that ends with the latest update."""

    end: int | None  # None before any update
    is_first: bool  # no shop has been read twice, so there is nothing to compare
    has_newer_list: bool  # the user's prices have changed since its end
    news: dict[str, Page]  # the largest few of each kind that has any


def of(project: Project, most: int = 4) -> Week:
    with project.folder.opened() as database, database.reading():
        end = database.value("SELECT max(time) FROM updates")
        is_first = all((shop.run or 0) < 2 for shop in shops.every(database))
        listed_at = preferences.list_source(database).time
        has_newer_list = bool(end and listed_at and listed_at > end)
        pages = {
            kind: views.page(database, "news", _this_week(database, Selection({"kind": kind})), size=most)
            for kind in PRICE_NEWS
        }
    return Week(end, is_first, has_newer_list, {kind: page for kind, page in pages.items() if page.total})


def start(project: Project) -> int:
    """Returns the time after which a change belongs to that week: that of the last update before it."""
    with project.folder.opened() as database:
        before = database.value(
            "SELECT max(time) FROM updates WHERE time <= (SELECT max(time) FROM updates) - ?", NEARLY_A_WEEK
        )
    return int(before or 0) + 1


def moves(points: Sequence[Point]) -> dict[str, int]:
    """Returns by how many products each position has grown in that week, like for like."""
    if len(points) < 2:
        return {}
    last = points[-1]
    before = next((point for point in reversed(points) if point.time <= last.time - NEARLY_A_WEEK), points[0])
    return {name: number - before.like_for_like[name] for name, number in last.like_for_like.items()}


def page(project: Project, wanted: Selection, after: str | None) -> Page:
    with project.folder.opened() as database:
        return views.page(database, "news", _this_week(database, wanted), after)


def download(project: Project, wanted: Selection, kind: Format) -> IO[bytes]:
    with project.folder.opened() as database, database.reading():
        rows = (
            [
                *(row["kind"], row["sku"], full_name(row["name"], row["variant"]) or None, row["my_price"]),
                *(row["shop"], full_name(row["their_name"], row["their_variant"]) or None, row["old"], row["new"]),
                *(row["currency"], row["percent"] and f"{row['percent']:.2f}", row["url"], iso_time(row["time"])),
            ]
            for row in views.rows(database, "news", _this_week(database, wanted))
        )
        table = Table(_COLUMNS, rows, frozenset({"my_price", "old", "new", "percent"}), dates=frozenset({"found_at"}))
        return written(kind, lambda files: files.write(lambda _, file: files.write_table(kind, file, {"news": table})))


def _this_week(database: ProjectDatabase, wanted: Selection) -> Selection:
    sql = "SELECT min(id) FROM updates WHERE time > (SELECT max(time) FROM updates) - ?"
    return replace(wanted, filters={**wanted.filters, "from_update": database.value(sql, NEARLY_A_WEEK) or 0})
