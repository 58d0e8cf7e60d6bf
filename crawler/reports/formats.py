"""A table as CSV or JSON Lines. Each writer returns the number of rows."""

import codecs
import csv
import json
from typing import IO

from crawler.reports.table import Table

_FORMULA_STARTS = frozenset("=+-@\t\r＝＋－＠")


def write_csv(table: Table, file: IO[bytes]) -> int:
    writer = csv.writer(codecs.getwriter("utf-8")(file))
    writer.writerow(map(_guarded, table.columns))
    is_text = [name not in table.decimals for name in table.columns]
    count = 0
    for row in table.rows:
        writer.writerow(
            [_guarded(value) if value and text else value for value, text in zip(row, is_text, strict=True)]
        )
        count += 1
    return count


def write_jsonl(table: Table, file: IO[bytes]) -> int:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    count = 0
    for row in table.rows:
        file.write((encode(dict(zip(table.columns, row, strict=True))) + "\n").encode())
        count += 1
    return count


def _guarded(value: object) -> object:
    """A spreadsheet would run it as a formula."""
    return f"'{value}" if isinstance(value, str) and value[:1] in _FORMULA_STARTS else value
