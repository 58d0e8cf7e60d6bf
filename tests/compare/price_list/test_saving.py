"""The user's list, as people save it."""

import zipfile
from datetime import date

import openpyxl
import pytest
import xlsxwriter

from crawler.compare.price_list import Layout, read_price_list
from crawler.config import limits
from crawler.config.url_list import read_url_list
from crawler.errors import UsageError

TEA = [("Thé vert, 100 g", "036000291452", "1299.50")]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def values(found):
    return [(item.name, item.gtin, item.price) for item in found.items]


@pytest.mark.parametrize(
    "content",
    [
        'name,gtin,price\n"Thé vert, 100 g",036000291452,1299.5',
        'Title, Variant Barcode, Variant Price\n"Thé vert, 100 g", \'036000291452, "$1,299.50"',
        "sep=;\r\nMärz;;\r\n\r\nBezeichnung;EAN;VK (€)\r\nThé vert, 100 g;36000291452;1.299,50 €\r\nSumme;;1",
        "\tNAME \tBarcode\tPrice inc VAT\tPrice ex VAT\n\tThé vert, 100 g\t3.6000291452E+10\t1 299,50\t1000".encode(
            "utf-16"
        ),
        "Désignation;Code-barres;Prix TTC\nThé vert, 100 g;36000291452,00;1299,50\n".encode("cp1252"),
        'Name|UPC|Regular price|Sale price\nThé vert, 100 g|="036000291452"|2000|1\'299.50',
    ],
)
def test_each_way_of_saving_gives_the_same_product(read, content):
    found = read(content)
    assert (values(found), found.warnings) == (TEA, [])


def test_a_workbook_is_read_from_the_sheet_that_has_the_headings(tmp_path):
    rows = [
        ["Prices"],
        [],
        [None, "Name", "EAN", "Price"],
        [None, TEA[0][0], 36000291452, 1299.5],
        [None, "Nail", None, 1.234],
    ]
    path = workbook(tmp_path / "mine.xlsx", Cover=[["Spring"]], Tea=rows, Old=[["name", "price"], ["Pot", 3]])
    found = read_price_list(path, Layout())
    assert values(found) == [*TEA, ("Nail", None, "1.234")] and "--sheet picks another: Old" in found.warnings[0]
    old = read_price_list(path, Layout(sheet="Old"))
    assert (values(old), old.sheets, old.warnings) == ([("Pot", None, "3")], ["Cover", "Tea", "Old"], [])
    with pytest.raises(UsageError, match=r"no sheet 'New'\. Its sheets are Cover, Tea, Old"):
        read_price_list(path, Layout(sheet="New"))
    assert read_price_list(path, Layout(sheet="New", is_saved=True)).problems[0].code == "list.sheet_gone"


def test_a_price_has_the_currency_that_its_cell_shows(tmp_path):
    formats = {
        '"£"#,##0.00': "GBP",
        "[$£-809]#,##0.00;[Red]-[$£-809]#,##0.00": "GBP",
        r'_-* #,##0.00\ "€"_-;\-* #,##0.00\ "€"_-': "EUR",
        r"#,##0.00\ \z\ł": "PLN",
        r"[$CHF]\ #,##0.00": "CHF",
        "$#,##0.00": "$",
        r"#,##0.00\ _€": None,
        "[$-409]0.00": None,
        '0.00" each"': None,
        7: None,  # Excel's own for money, in the currency of whoever opens it
    }
    with xlsxwriter.Workbook(path := tmp_path / "mine.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Name", "Price"])
        for row, number_format in enumerate(formats, 1):
            sheet.write(row, 0, f"Tea {row}")
            sheet.write(row, 1, 1.299, book.add_format({"num_format": number_format}))
    found = read_price_list(path, Layout())
    assert [(item.price, item.currency) for item in found.items] == [("1.299", code) for code in formats.values()]


@pytest.mark.parametrize(("second", "currencies"), [("£3", ["GBP", "GBP", "GBP"]), ("3", ["GBP", None, None])])
def test_a_price_without_a_sign_has_that_of_most_others(read, second, currencies):
    found = read(f"name;price\nPen;£2\nPot;{second}\nCup;4")
    assert [item.currency for item in found.items] == currencies


def test_start_urls_may_come_in_a_workbook(tmp_path):
    rows = [["Rivals"], ["Shop", "Website"], ["North", "north.example"], [], ["South", "https://south.example/"]]
    assert read_url_list(workbook(tmp_path / "a.xlsx", Shops=rows)) == ["north.example", "https://south.example/"]
    assert read_url_list(workbook(tmp_path / "b.xlsx", Shops=[["north.example"]])) == ["north.example"]


@pytest.mark.parametrize("barcode", ["4.00638E+12", "4,00638E+12", "4006380000000"])
def test_a_rounded_barcode_is_named_and_not_used(read, barcode):
    found = read(f"name;ean;price\nPen;{barcode};2")
    assert found.items[0].gtin is None and f"line 2 ({barcode}): a spreadsheet has rounded" in found.warnings[0]


def test_a_price_that_is_no_amount_is_named(read):
    found = read("name;price\nPen;2 for 5\nPot;-3\nCup;１２,-\nMug;")
    assert [item.price for item in found.items] == [None, None, "12", None]
    assert "line 5 (Mug): there is no price" in found.warnings[1]
    assert "lines 2 (2 for 5), 3 (-3)" in found.warnings[0]


def test_thousands_are_told_from_decimals_by_the_other_prices_or_by_the_user(read):
    assert read("name;price\nPot;1.299\nCup;2,50").items[0].price == "1299"
    assert read("name;price\nPot;1.299\nCup;2.50").items[0].price == "1.299"
    assert read("name;price\nPot;1.299", decimal=",").items[0].price == "1299"


def test_currency_and_tax_are_taken_from_a_column_a_cell_or_the_heading(read):
    found = read("name;Price ex VAT (GBP);currency\nA;1;eur\nB;2 kr;\nC;3;")
    assert [(item.currency, item.tax) for item in found.items] == [(each, "excluded") for each in ("EUR", "kr", "GBP")]


def test_columns_can_be_named_and_the_others_come_along(read):
    found = read("Ding;Cost price;Shelf;Size\nPot;3;5;1 l", columns={"name": "ding", "price": "Shelf"})
    assert (found.items[0].full_name, found.items[0].price) == ("Pot (1 l)", "5")
    assert (found.other_columns, found.items[0].others) == (["Cost price", "Size"], ("3", "1 l"))
    assert found.number_columns == ["Cost price"]


def test_a_variant_without_a_name_is_of_the_product_above(read):
    found = read("Handle,Title,Option1 Value,Variant SKU,Variant Price\na,Assam,100 g,A1,4\na,,1 kg,A2,30\na,,,,")
    assert [(item.full_name, item.price) for item in found.items] == [("Assam (100 g)", "4"), ("Assam (1 kg)", "30")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("name,price\n", "no products"),
        ("Pot,3\nCup,2", "--mine-column name="),
        ("name,price\nPot,3,50", "line 2: there are more cells"),
        ('name,price\n"Pot,3\nCup,2', "line 2: a quoted cell"),
        ("name;price\nPot;1.299", "line 2: is the price '1.299' in the thousands"),
        ("name;Price EUR;Price USD\nPot;1;2", "could be under 'Price EUR' or 'Price USD'"),
        (b"PK\x05\x06" + bytes(18), "as a workbook"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)


def test_too_long_a_list_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 10)
    with pytest.raises(UsageError, match="more than 10 rows"):
        read("name,price\n" + "Pot,3\n" * 50)


def test_a_heading_may_be_wrapped_and_a_description_may_hold_a_picture(read):
    found = read(f'"Product\nname";"Price\nincl. VAT";Text\nPot;3;"{"x" * 200_000}"')
    assert (values(found), found.items[0].tax) == ([("Pot", None, "3")], "included")


def test_a_formula_that_was_never_calculated_is_named_and_is_no_price(tmp_path):
    rows = [["name", "cost", "price"], ["Pot", 8, "=B2*1.2"], ["Cup", 1, 2], [None, None, "=B4*1.2"], ["=A2", 1, 2]]
    with xlsxwriter.Workbook(tmp_path / "zero.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        sheet.write_formula("C3", "=B3*2", None, 2)
    for path in tmp_path / "zero.xlsx", workbook(tmp_path / "empty.xlsx", Tea=rows):
        found = read_price_list(path, Layout())
        assert values(found) == [("Pot", None, None), ("Cup", None, "2")]
        assert "row 2 (Pot): a formula was never calculated" in found.warnings[0]
        assert list(found.left_out) == ["left_out.uncalculated"] and len(found.warnings) == 2


@pytest.mark.parametrize(("heading", "cell"), [("Sale end", "2099-01-01"), ("Pack size", 6), ("Currency", "EUR")])
def test_a_price_is_not_used_while_a_formula_leaves_open_what_it_is_for(tmp_path, heading, cell):
    rows = [["Name", "Price", "Sale price", heading], ["Pot", 9, 8, "=D3"], ["Cup", 3, 2, cell]]
    found = read_price_list(workbook(tmp_path / "mine.xlsx", Tea=rows), Layout())
    assert [item.price for item in found.items] == [None, "2"]
    assert "row 2 (Pot): a formula was never calculated" in found.warnings[0]


def test_a_workbooks_other_columns_keep_their_types(tmp_path):
    rows = [
        ["Name", "Price", "Margin", "Shelf", "Since", "Cost"],
        ["Pot", 12, 5 / 12, "12", date(2026, 3, 1), 1.125],
        ["Cup", 3, "n/a", "007", None, 12345678],
    ]
    found = read_price_list(workbook(tmp_path / "mine.xlsx", Tea=rows), Layout())
    assert (found.number_columns, found.date_columns) == (["Margin", "Cost"], ["Since"])
    assert found.items[0].others == ("0.416666666666667", "12", "2026-03-01", "1.125")


def with_rows(path, rows, text="Tea"):
    """Returns a workbook of one product and these rows of XML, in which shared string 2 is the text."""
    with xlsxwriter.Workbook(plain := path.with_name("plain.xlsx")) as book:
        book.add_worksheet().write_row(0, 0, ["name", "price"])
        book.worksheets()[0].write_row(1, 0, [text, 5])
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        for name in source.namelist():
            book.writestr(name, source.read(name).decode().replace("</sheetData>", f"{rows}</sheetData>"))
    return path


def test_a_far_row_is_read(tmp_path):
    path = with_rows(tmp_path / "far.xlsx", '<row r="4000000000"><c t="s"><v>2</v></c><c><v>6</v></c></row>')
    assert [item.price for item in read_price_list(path, Layout()).items] == ["5", "6"]


@pytest.mark.parametrize(
    "row", ['<c t="s"><v>2</v></c>', '<c r="XFD3"><v>1</v></c>', f'<c t="str"><v>{"tea " * 2000}</v></c>'], ids=len
)
def test_a_small_workbook_that_unfolds_to_a_huge_table_is_refused(tmp_path, row):
    path = with_rows(tmp_path / "small.xlsx", f"<row>{row}</row>" * 1000, text="tea " * 8000)
    with pytest.raises(UsageError, match="over a hundred times its size"):
        read_price_list(path, Layout())
