"""A table as CSV or JSON Lines. Each writer returns the number of rows."""

import codecs
import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, Any

from crawler.reports.table import Table, is_decimal

_FORMULA_STARTS = frozenset("=+-@\t\r\n＝＋－＠")
_BATCH = 200


def write_csv(table: Table, file: IO[bytes], excel: bool = False) -> int:
    """`excel` is the dialect of Excel in continental Europe."""
    decimals = [place for place, name in enumerate(table.columns) if name in table.decimals]

    def write(rows: Iterable[Sequence[Any]]) -> None:
        text = io.StringIO()
        csv.writer(text, delimiter=";" if excel else ",").writerows(rows)
        file.write(text.getvalue().encode())

    def cells(row: Sequence[Any]) -> list[Any]:
        guarded = _guarded(row)
        for place in decimals:
            if (value := row[place]) and isinstance(value, str) and is_decimal(value):
                guarded[place] = value.replace(".", ",") if excel else value
        return guarded

    file.write(codecs.BOM_UTF8 if excel else b"")
    write([_guarded(table.columns)])
    count = 0
    for batch in _batches(table):
        write(map(cells, batch))
        count += len(batch)
    return count


def write_jsonl(table: Table, file: IO[bytes]) -> int:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    count = 0
    for row in table.rows:
        file.write((encode(dict(zip(table.columns, row, strict=True))) + "\n").encode())
        count += 1
    return count


def _batches(table: Table) -> Iterator[list[Sequence[Any]]]:
    rows = iter(table.rows)
    while batch := list(islice(rows, _BATCH)):
        yield batch


def _guarded(row: Sequence[Any]) -> list[Any]:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return [f"'{value}" if value and type(value) is str and value[0] in _FORMULA_STARTS else value for value in row]
