"""The three file formats."""

import csv
import errno
import gc
import io
import json
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.errors import UsageError
from crawler.reports import workbook
from crawler.reports.formats import write_csv, write_jsonl
from crawler.reports.table import Table

PRICE = frozenset({"price"})
VALUES = st.none() | st.integers(-9, 9) | st.text('a,;"\r\n%s\\=-å ', max_size=4)
TABLES = st.integers(1, 3).flatmap(
    lambda width: st.lists(st.tuples(*[VALUES] * width), max_size=4).map(
        lambda rows: Table(['a"%s', "b,", "c"][:width], rows)
    )
)


def written(write, table, *arguments):
    file = io.BytesIO()
    assert write(table, file, *arguments) == len(table.rows)
    return file.getvalue()


def csv_lines(table, excel=False):
    return written(write_csv, table, excel).decode().split("\r\n")[:-1]


def book(table):
    return openpyxl.load_workbook(
        io.BytesIO(written(lambda table, file: workbook.write_xlsx({"products": table}, file), table))
    )


@given(TABLES)
def test_csv_is_what_the_csv_module_writes(table):
    expected = io.StringIO()
    csv.writer(expected).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=-\r\n")) else cell for cell in row]
        for row in [table.columns, *table.rows]
    )
    assert written(write_csv, table).decode() == expected.getvalue()


@given(TABLES)
def test_json_lines_hold_the_values_unguarded(table):
    lines = written(write_jsonl, table).splitlines()
    assert [json.loads(line) for line in lines] == [dict(zip(table.columns, row, strict=True)) for row in table.rows]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "＝1"])
def test_a_formula_is_guarded_in_any_column_but_a_number_is_not(text):
    table = Table(["=name", "price"], [(text, text), ("-5", "-5.50")], PRICE)
    assert csv_lines(table) == ["'=name,price", f"'{text},'{text}", "'-5,-5.50"]


def test_the_excel_dialect_changes_only_decimals():
    table = Table(["name", "price"], [("1.5", "12.05"), ("a;b, c", "n.a.")], PRICE)
    assert csv_lines(table, excel=True) == ["\ufeffname;price", "1.5;12,05", '"a;b, c";n.a.']


def test_a_workbook_has_typed_cells_a_frozen_header_and_filters():
    rows = [
        ("=1+1", "0012", "12.50", 3, "2024-05-06T07:08:09Z"),
        ("<r>a & b</r>", None, "InStock", 0, None),
        ("https://shop.example/", "1e5", "12345678901234567.5", None, None),
    ]
    sheet = book(Table(["name", "gtin", "price", "depth", "fetched_at"], rows, PRICE))["products"]
    assert list(sheet.values)[1:] == [("=1+1", "0012", 12.5, 3, datetime(2024, 5, 6, 7, 8, 9)), *rows[1:]]
    assert (sheet["A2"].data_type, sheet["C2"].number_format, sheet["A4"].hyperlink) == ("s", "0.00", None)
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:E4")


@pytest.mark.parametrize(("size", "sheets"), [(0, [[]]), (2, [[0, 1]]), (5, [[0, 1], [2, 3], [4]])])
def test_rows_past_the_limit_go_on_to_further_sheets(monkeypatch, size, sheets):
    monkeypatch.setattr(workbook, "ROWS_IN_A_SHEET", 2)
    found = book(Table(["n"], [(n,) for n in range(size)]))
    assert [[value for (value,) in sheet.values] for sheet in found] == [["n", *rows] for rows in sheets]


def test_web_addresses_are_links_as_far_as_excel_allows(monkeypatch):
    monkeypatch.setattr(workbook, "LINKS_IN_A_SHEET", 1)
    addresses = ["javascript:alert(1)", "http://a.test/" + "x" * 3000, "http://a.test/?a=1&b=%20", "http://b.test/"]
    cells = book(Table(["url"], [(each,) for each in addresses]))["products"]["A"][1:]
    assert [cell.value for cell in cells] == addresses
    assert [cell.hyperlink.target for cell in cells if cell.hyperlink] == addresses[2:3]


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("room", [0, 2000])
def test_a_full_disk_is_one_error_and_nothing_writes_after_it(room):
    class Full(io.BytesIO):
        def write(self, data):
            if self.tell() + len(data) > room:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    with Full() as file, pytest.raises(OSError, match="No space"):
        workbook.write_xlsx({"products": Table(["n"], [(1,)])}, file)
    gc.collect()


def test_columns_are_chosen_by_name():
    table = Table(["url", "name", "price"], [("u", "n", "1.50")], PRICE)
    narrow = table.narrowed(["price", "url"])
    assert (narrow.columns, list(narrow.rows), narrow.decimals) == (["price", "url"], [["1.50", "u"]], PRICE)
    with pytest.raises(UsageError, match="Did you mean 'price'"):
        table.narrowed(["prise"])
    with pytest.raises(UsageError, match="twice"):
        table.narrowed(["url", "url"])
