"""A table as CSV or JSON Lines. Each writer returns the number of rows.

They work on a batch of rows one column at a time, so that a column with nothing to escape costs one check. That is
about three times as fast as the csv and json modules, which the tests hold them to.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from json.encoder import encode_basestring
from typing import IO, Any

from crawler.reports.table import Table, is_decimal

_FORMULA_STARTS = "=+-@\t\r\n＝＋－＠"
_has_formula = re.compile(f"\0[{re.escape(_FORMULA_STARTS)}]").search
_BATCH = 200


def write_csv(table: Table, file: IO[bytes], excel: bool = False) -> int:
    """`excel` is the dialect of Excel in continental Europe."""
    separator, count = ";" if excel else ",", 0
    file.write(codecs.BOM_UTF8 if excel else b"")
    file.write(f"{separator.join(_csv_cells(table.columns, separator, False))}\r\n".encode())
    for columns in _batches(table):
        cells = [
            _csv_cells(values, separator, name in table.decimals)
            for name, values in zip(table.columns, columns, strict=True)
        ]
        # A lone empty cell is written "", as readers skip an empty line.
        file.write("".join([(separator.join(row) or '""') + "\r\n" for row in zip(*cells, strict=True)]).encode())
        count += len(cells[0])
    return count


def write_jsonl(table: Table, file: IO[bytes]) -> int:
    keys = [encode_basestring(name).replace("%", "%%") for name in table.columns]
    line, count = "{" + ", ".join(f"{key}: %s" for key in keys) + "}\n", 0
    for columns in _batches(table):
        cells = [
            ["null" if value is None else encode_basestring(value) if type(value) is str else value for value in values]
            for values in columns
        ]
        file.write("".join(map(line.__mod__, zip(*cells, strict=True))).encode())
        count += len(cells[0])
    return count


def _batches(table: Table) -> Iterator[list[Sequence[Any]]]:
    """Each as a list of columns."""
    rows = iter(table.rows)
    while batch := list(islice(rows, _BATCH)):
        yield list(zip(*batch, strict=True))


def _csv_cells(values: Sequence[Any], separator: str, has_decimals: bool) -> list[str]:
    cells = ["" if value is None else f"{value}" for value in values]
    whole = "\0" + "\0".join(cells)
    if _has_formula(whole):
        cells = [
            cell if isinstance(value, int) or (has_decimals and is_decimal(cell)) else _guarded(cell)
            for value, cell in zip(values, cells, strict=True)
        ]
    if has_decimals and separator == ";":
        cells = [cell.replace(".", ",") if is_decimal(cell) else cell for cell in cells]
    if separator in whole or '"' in whole or "\n" in whole or "\r" in whole:
        cells = [
            '"' + cell.replace('"', '""') + '"'
            if separator in cell or '"' in cell or "\n" in cell or "\r" in cell
            else cell
            for cell in cells
        ]
    return cells


def _guarded(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if cell and cell[0] in _FORMULA_STARTS else cell
