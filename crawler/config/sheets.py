"""Reads a table that a user brings, as a CSV with any usual separator or as an Excel workbook."""

import csv
import warnings
import zipfile
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from crawler.config.files import read_text
from crawler.errors import UsageError
from crawler.text import clean

MOST_ROWS = 200_000
_MOST_BYTES = 100_000_000  # of a CSV; a workbook may unpack to four times that
_MOST_COLUMNS = 500
_HEADINGS_WITHIN = 30  # rows; a title may stand above them

Rows = list[tuple[int, list[str]]]  # each with its number in the file


class Number(str):
    """A cell that a workbook holds as a number, so that its point is surely a decimal point."""


class Sheet(NamedTuple):
    """The filled rows under a row of headings."""

    where: str  # to put before a row's number in a message
    headings: list[str]
    rows: Rows
    separator: str | None = None
    other_sheets: tuple[str, ...] = ()  # that have such headings too


def read_sheet(path: Path, score: Callable[[list[str]], int], sheet: str | None = None) -> Sheet:
    """Returns the table whose headings are the row to which `score` gives most, such as the number that it knows."""
    if not is_workbook(path):
        if sheet:
            raise UsageError(f"{path} is not a workbook, so it has no sheet {sheet!r}.")
        return _csv_sheet(path, score)
    sheets = workbook_rows(path, sheet)
    tops = {name: _best_row(rows, score) for name, rows in sheets.items()}
    fitting = [name for name in sheets if tops[name][0]] or list(sheets)
    rows = sheets[fitting[0]][tops[fitting[0]][1] :]
    where = f"{path}, sheet {fitting[0]!r}, row" if len(sheets) > 1 else f"{path}, row"
    return Sheet(where, rows[0][1], rows[1:], None, tuple(name for name in fitting[1:] if tops[name][0]))


def is_workbook(path: Path) -> bool:
    return path.is_file() and zipfile.is_zipfile(path)


def workbook_rows(path: Path, only: str | None = None) -> dict[str, Rows]:
    """Returns the filled rows of each visible sheet that has any, or of the one that is named."""
    from openpyxl import load_workbook  # slow to import

    try:
        with open(path, "rb") as file, warnings.catch_warnings(action="ignore"):
            _check_size(path, sum(part.file_size for part in zipfile.ZipFile(file).infolist()) // 4)
            book, sheets = load_workbook(file, read_only=True, data_only=True), {}
            if only and only not in book.sheetnames:
                raise UsageError(f"{path} has no sheet {only!r}. Its sheets are {', '.join(book.sheetnames)}.")
            for sheet in book.worksheets:
                if sheet.title == only or (not only and sheet.sheet_state == "visible"):
                    sheet.reset_dimensions()  # some programs state them wrongly
                    cells = ([_text(value) for value in row[:_MOST_COLUMNS]] for row in sheet.values)
                    sheets[sheet.title] = _filled(path, enumerate(cells, 1))
    except UsageError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise UsageError(f"Cannot read {path} as a workbook ({error}). Save it as .xlsx or CSV.") from None
    if not any(sheets.values()):
        raise UsageError(f"{path} is empty.")
    return {name: rows for name, rows in sheets.items() if rows}


def csv_rows(path: Path, lines: list[str], separator: str, first: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Yields the rows from `lines[first]` on. A quoted cell, such as a description, may run over several lines."""
    body, start = [f"{line}\n" for line in [*lines[first:], ""]], 0
    rows = csv.reader(body, delimiter=separator, skipinitialspace=True)
    try:
        for cells in rows:
            if rows.line_num > start + 1:  # a quote that was left open would swallow the rows after it in silence
                next(csv.reader(body[start : rows.line_num], delimiter=separator, skipinitialspace=True, strict=True))
            yield first + start + 1, cells
            start = rows.line_num
    except csv.Error as error:
        place = f"{path}, line {first + start + 1}"
        raise UsageError(f"{place}: a quoted cell does not end as it should ({error}).") from None


def _csv_sheet(path: Path, score: Callable[[list[str]], int]) -> Sheet:
    _check_size(path, path.stat().st_size if path.is_file() else 0)
    lines = read_text(path).split("\n")
    top = list(islice(((number, line) for number, line in enumerate(lines) if line.strip('",;|\t ')), _HEADINGS_WITHIN))
    if not top:
        raise UsageError(f"{path} is empty.")

    def rank(choice: tuple[int, str, str]) -> tuple[int, int, int]:
        number, line, separator = choice
        cells = next(csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True))
        return score([_text(cell) for cell in cells]), -number, len(cells)

    first, _, separator = max(((number, line, each) for number, line in top for each in "\t;,|"), key=rank)
    cells = ((number, [_text(cell) for cell in row]) for number, row in csv_rows(path, lines, separator, first))
    (_, headings), *rows = _filled(path, cells) or [(0, [""])]
    for number, row in rows:
        if any(row[len(headings) :]):
            raise UsageError(
                f"{path}, line {number}: there are more cells than headings. A value with {separator!r} needs quotes."
            )
    return Sheet(f"{path}, line", headings, rows, separator)


def _best_row(rows: Rows, score: Callable[[list[str]], int]) -> tuple[int, int]:
    """Returns the score and the place of the row that looks most like headings."""
    scores = [score(cells) for _, cells in rows[:_HEADINGS_WITHIN]]
    return max(scores), scores.index(max(scores))


def _filled(path: Path, rows: Iterator[tuple[int, list[str]]]) -> Rows:
    filled = list(islice((row for row in rows if any(row[1])), MOST_ROWS + _HEADINGS_WITHIN + 1))
    if len(filled) > MOST_ROWS + _HEADINGS_WITHIN:
        raise UsageError(f"{path} has more than {MOST_ROWS:,} rows. Split it into parts.")
    return filled


def _check_size(path: Path, size: int) -> None:
    if size > _MOST_BYTES:
        raise UsageError(f"{path} holds more than {_MOST_BYTES // 10**6} MB. Drop the columns that are not needed.")


def _text(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Number(f"{Decimal(f'{value:.15g}'):f}")  # as Excel shows it: 0.3, not 0.30000000000000004
    text = clean("" if value is None else str(value).replace("\u200b", ""), 32_000)
    if text.startswith('="') and text.endswith('"'):  # these two keep a spreadsheet from making a number of it
        return text[2:-1]
    return text[1:] if text[:1] == "'" and text[1:2] in tuple("0123456789=+-@") else text
