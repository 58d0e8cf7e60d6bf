"""The project's tables for a screen: a page of rows, what they can be filtered by, and all of them as a file."""

import codecs
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, Literal

from crawler.api.export import Output
from crawler.api.project import exporting
from crawler.api.project.library import Project
from crawler.compare.items import SOLD_OUT, full_name
from crawler.project import tables, views
from crawler.project.views import Page, Selection

__all__ = ["SOLD_OUT", "Selection", "full_name"]  # for the app, which imports only from `api`

Format = Literal["xlsx", "csv"]
Row = dict[str, Any]


def page(project: Project, table: str, wanted: Selection, after: str | None = None, size: int = 50) -> Page:
    """Returns some rows of a view. Those of matches have their `reason` as a notice."""
    with project.folder.opened() as database:
        found = views.page(database, table, wanted, after, size)
    if table in ("offers", "likely"):
        for row in found.rows:
            row["reason"] = tables.reason(row)
    return found


def choices(project: Project, table: str, column: str) -> list[str]:
    """Returns the brands or categories that a table can be narrowed to."""
    with project.folder.opened() as database:
        return views.choices(database, table, column)


def positions(project: Project, wanted: Selection | None = None) -> dict[str, int]:
    """Returns how many of the user's products are in each position. It is empty without a list."""
    with project.folder.opened() as database:
        return views.positions(database, wanted or Selection())


def count(project: Project, table: str, wanted: Selection) -> int:
    with project.folder.opened() as database:
        return views.count(database, table, wanted)


def rivals_prices(project: Project, item_ids: list[int]) -> dict[tuple[int, str], Row]:
    """Returns the sure match of each of these products at each shop, by the product's id and the shop's name."""
    with project.folder.opened() as database:
        return {(row["item"], row["shop"]): row for row in views.sure_matches(database, item_ids)}


def download(project: Project, table: str, wanted: Selection, kind: Format) -> IO[bytes]:
    """Returns all rows of a selection as a file. A workbook of prices has a column for each rival, like the screen."""
    with project.folder.opened() as database:
        if (table, kind) == ("prices", "xlsx"):
            from crawler.api.project.workbook import write_prices  # slow to import

            return written(kind, lambda files: files.write(lambda _, file: write_prices(database, file, wanted)))
        return written(kind, lambda files: exporting.export(project.folder, database, table, files, None, wanted))


def workbook(project: Project) -> IO[bytes]:
    """Returns the workbook that an export writes if it names no table."""
    return written("xlsx", lambda files: project.export(xlsx=files.xlsx))


def written(kind: Format, write: Callable[[Output], object]) -> IO[bytes]:
    """Returns what an export writes, as an open file that is gone once it is closed."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"table.{kind}")
        write(Output(xlsx=path) if kind == "xlsx" else Output(csv=path))
        copy = tempfile.TemporaryFile()  # noqa: SIM115 (the caller closes it)
        if kind == "csv":
            copy.write(codecs.BOM_UTF8)  # without it, Excel shows "Süd" as "SÃ¼d"
        with path.open("rb") as file:
            shutil.copyfileobj(file, copy)
    copy.seek(0)
    return copy
