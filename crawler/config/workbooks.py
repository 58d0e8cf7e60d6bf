"""Reads the filled rows of an Excel workbook, at a cost that follows the file's size.

It drives openpyxl's parser of a sheet itself. The public reader makes up every empty row before a far one, and gives
either a formula or its result but not both.
"""

import re
import warnings
import zipfile
from pathlib import Path
from typing import IO, Any

from openpyxl import load_workbook
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from crawler.config import limits
from crawler.config.cells import Labelled, Link, Number, Rows, Uncalculated, as_cell, cell_at
from crawler.errors import UsageError

# Real workbooks unpack to 5 to 30 times their size. A small one may be as repetitive as it likes.
_MOST_GROWTH = 100
_ALWAYS_ALLOWED = 1_000_000  # bytes
_HYPERLINK = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,)]', re.IGNORECASE)
# The parts of a number's format. Those in a group are shown: "kr", \€, [$£-809] and a bare sign. _€ is only a space.
_IN_A_FORMAT = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].|([$£¥€₹₩₪₺₽])')
_ASKS_FOR_CALCULATION = re.compile(rb'fullCalcOnLoad="(?:1|true)"')


def workbook_rows(path: Path, only: str | None = None) -> dict[str, Rows]:
    """Returns the filled rows of each visible sheet. If one has the name `only`, the others are given no rows."""
    try:
        with open(path, "rb") as file, warnings.catch_warnings(action="ignore"):
            sheets = _Workbook(path, file).read(only)
    except UsageError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise UsageError("sheets.no_workbook", file=str(path), cause=str(error)) from None
    if not any(sheets.values()):
        raise UsageError("sheets.empty", file=str(path))
    return sheets


class _Workbook:
    """One open workbook, and how much more text it may give."""

    def __init__(self, path: Path, file: IO[bytes]) -> None:
        self._path = path
        self._archive = zipfile.ZipFile(file)
        allowed = max(_ALWAYS_ALLOWED, _MOST_GROWTH * path.stat().st_size)
        unpacked = sum(part.file_size for part in self._archive.infolist())
        limits.check_size(path, unpacked // 4)  # most of it is markup
        if unpacked > allowed:
            raise UsageError("sheets.repetitive", file=str(path))
        self._allowed = allowed
        self._size = 0
        self._book: Any = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        self._labels = _labels(self._book)
        self._texts: dict[str, str] = {}  # many cells may share one long text, which is then kept once

    def read(self, only: str | None) -> dict[str, Rows]:
        sheets = [sheet for sheet in self._book.worksheets if sheet.sheet_state == "visible" or sheet.title == only]
        wanted = [sheet for sheet in sheets if sheet.title == only] or sheets
        return {sheet.title: [] for sheet in sheets} | {sheet.title: self._rows(sheet) for sheet in wanted}

    def _rows(self, sheet: Any) -> Rows:
        rows: Rows = []
        width = 0
        with self._archive.open(sheet._worksheet_path) as source:
            parser = _Parser(source, sheet, self._was_never_calculated())
            for number, parsed in parser.parse():
                if cells := self._cells(parsed):
                    rows.append((number, cells))
                    width = max(width, len(cells))
                    self._count(width + sum(map(len, cells)))
                    limits.check_rows(self._path, len(rows), width)
        self._add_links(rows, sheet._worksheet_path, parser.hyperlinks.hyperlink)
        return rows

    def _was_never_calculated(self) -> bool:
        """A program that writes a workbook asks Excel to calculate it. Excel drops that request when it saves."""
        if "xl/workbook.xml" not in self._archive.namelist():
            return False
        return bool(_ASKS_FOR_CALCULATION.search(self._archive.read("xl/workbook.xml")))

    def _cells(self, parsed: list[dict[str, Any]]) -> list[str]:
        """Returns a row up to its last filled cell."""
        cells: list[str] = []
        for each in parsed:
            cell = self._cell(each["value"])
            if isinstance(cell, Number) and (label := self._labels.get(each["style_id"])):
                cell = Labelled(cell)
                cell.label = label
            if target := each.get("target"):
                cell = _link(cell or target, target)
            if cell or isinstance(cell, Uncalculated):
                cells += [""] * (each["column"] - len(cells))
                cells[each["column"] - 1] = cell
        return cells

    def _cell(self, value: object) -> str:
        if isinstance(value, Uncalculated):
            return value
        if not isinstance(value, str):
            return as_cell(value)
        if value not in self._texts:
            self._texts[value] = as_cell(value)
        return self._texts[value]

    def _count(self, size: int) -> None:
        self._size += size
        limits.check_size(self._path, self._size)
        if self._size > self._allowed:
            raise UsageError("sheets.repetitive", file=str(self._path))

    def _add_links(self, rows: Rows, part: str, links: list[Any]) -> None:
        """Gives each cell that can be clicked its address, which the workbook keeps apart from the cell."""
        relations = get_rels_path(part)  # type: ignore[no-untyped-call]
        if not links or relations not in self._archive.namelist():
            return
        targets = {each.Id: each.Target for each in get_dependents(self._archive, relations)}
        by_number = dict(rows)
        for link in links:
            column, number, _, _ = range_boundaries(link.ref)
            cells = by_number.get(number or 0, [])
            if column and link.id in targets and type(cell_at(cells, column - 1)) is str and column <= len(cells):
                cells[column - 1] = _link(cells[column - 1], targets[link.id])


class _Parser(WorkSheetParser):
    """Gives each formula's result, and tells where the workbook holds none."""

    def __init__(self, source: Any, sheet: Any, was_never_calculated: bool) -> None:
        book = sheet.parent
        super().__init__(source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats)
        self._was_never_calculated = was_never_calculated

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        formula = element.find(FORMULA_TAG)
        if formula is None:
            return cell
        has_no_result = cell["value"] is None and element.get("t") != "str"  # as openpyxl writes it
        has_placeholder = cell["value"] == 0 and self._was_never_calculated  # as XlsxWriter does
        if has_no_result or has_placeholder:
            cell["value"] = Uncalculated()
        if found := _HYPERLINK.match(formula.text or ""):
            cell["target"] = found[1]
        return cell


def _labels(book: Any) -> dict[int, str]:
    """Returns the text that each style shows beside a number. A built-in format shows that of whoever opens it."""
    formats = enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE)
    labels = {number: _label(number_format) for number, number_format in formats}
    return {place: labels.get(style.numFmtId, "") for place, style in enumerate(book._cell_styles)}


def _label(number_format: str) -> str:
    for_positive = number_format[:255].partition(";")[0]
    return "".join(map("".join, _IN_A_FORMAT.findall(for_positive))).strip()


def _link(text: str, target: str) -> Link:
    link = Link(text)
    link.target = as_cell(target)
    return link
