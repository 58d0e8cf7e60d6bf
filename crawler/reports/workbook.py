"""A table as an Excel workbook, written row by row."""

import tempfile
from collections.abc import Sequence
from datetime import datetime
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from crawler.reports.table import Table, is_decimal

ROWS_IN_A_SHEET = 1_048_576 - 1  # Excel's limit, less the header

_EXACT_DIGITS = 15  # Excel rounds a longer number
_TIMES = frozenset({"fetched_at"})
_WIDE = frozenset({"url", "name", "title", "category", "description", "source", "target", "found_on", "reason"})


def write_xlsx(table: Table, file: IO[bytes], name: str) -> int:
    """Rows beyond a sheet's limit go on to further sheets. Returns the number of rows."""
    with tempfile.TemporaryDirectory() as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True, "remove_timezone": True}
        book = _Book(Workbook(file, options), table, name)
        count = 0
        for row in table.rows:
            book.append(row)
            count += 1
        book.close()
    return count


class _Book:
    def __init__(self, workbook: Any, table: Table, name: str) -> None:
        self._workbook, self._columns, self._name = workbook, table.columns, name
        self._header = workbook.add_format({"bold": True})
        self._time = workbook.add_format({"num_format": 'yyyy-mm-dd"T"hh:mm:ss"Z"'})
        self._by_places = [
            workbook.add_format({"num_format": f"0.{'0' * places}".rstrip(".")}) for places in range(_EXACT_DIGITS)
        ]
        self._writers = [
            self._write_decimal if column in table.decimals else self._write_time if column in _TIMES else self._write
            for column in table.columns
        ]
        self._add_sheet()

    def append(self, row: Sequence[Any]) -> None:
        if self._row == ROWS_IN_A_SHEET:
            self._add_filter()
            self._add_sheet()
        self._row += 1
        for column, value in enumerate(row):
            if isinstance(value, int):
                self._sheet.write_number(self._row, column, value)
            elif value:
                self._writers[column](column, value)

    def close(self) -> None:
        self._add_filter()
        try:
            self._workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps

    def _add_sheet(self) -> None:
        number = len(self._workbook.worksheets()) + 1
        self._sheet = self._workbook.add_worksheet(self._name if number == 1 else f"{self._name} {number}")
        self._sheet.freeze_panes(1, 0)
        self._row: int = 0
        for column, name in enumerate(self._columns):
            self._sheet.set_column(column, column, 45 if name in _WIDE else 21 if name in _TIMES else 15)
            self._write(column, name, self._header)

    def _add_filter(self) -> None:
        self._sheet.autofilter(0, 0, self._row, len(self._columns) - 1)

    def _write(self, column: int, text: str, *style: Any) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # xlsxwriter would take it for the markup of rich text. In parts, it is escaped.
            self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:], *style)
        else:
            self._sheet.write_string(self._row, column, text, *style)

    def _write_decimal(self, column: int, text: str) -> None:
        if len(text) <= _EXACT_DIGITS and is_decimal(text):
            self._sheet.write_number(self._row, column, float(text), self._by_places[len(text.partition(".")[2])])
        else:
            self._write(column, text)

    def _write_time(self, column: int, text: str) -> None:
        self._sheet.write_datetime(self._row, column, datetime.fromisoformat(text), self._time)
