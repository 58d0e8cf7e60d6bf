import io

import openpyxl
import pytest

from crawler.api.project import upkeep
from crawler.api.project.screens import uploads

LIST = "Name,Price,Trade,SKU\nKettle,50.00,30.00,K-1\nTeapot,,12.00,T-1\nTotal,50.00,42.00,\n"


def prices(app):
    return {row["name"]: row["price"] for row in app.project.rows()}


def test_a_list_is_shown_as_it_was_read_and_kept_only_once_confirmed(app):
    screen = app.upload(LIST, "Preise für 2026.csv")
    assert screen.texts("#column-price option")[0] == "Price" and "Preise für 2026.csv" in screen.text
    assert "1 row left out, with totals Row 4: Total" in screen.text
    assert "1 row kept, though there is no price Row 3" in screen.text
    assert prices(app) == {}

    done = screen.press("Use these 2 products", currency="eur")
    assert prices(app) == {"Kettle": "50.00", "Teapot": None} and "€50.00" in done.text
    assert not list(app.project.folder.path.rglob("*.csv"))


def test_a_corrected_column_is_shown_kept_and_remembered(app):
    screen = app.upload(LIST).press("Read it again", **{"column-price": "=Trade", "column-sku": "none"})
    assert screen.texts("td.amount") == ["30.00", "12.00"] and screen.texts('[data-label="SKU"]') == ["", ""]
    screen.press("Use these")
    assert prices(app) == {"Kettle": "30.00", "Teapot": "12.00"}
    assert app.upload(LIST).texts("#column-price option")[0] == "Trade"


def test_where_two_columns_could_be_meant_the_user_chooses(app):
    screen = app.upload("Name,Price,Price\nKettle,50.00,45.00\n")
    assert "Choose one below" in screen.text and "Use th" not in screen.text
    screen = screen.press("Read it again", **{"column-price": "=Price (2)"}, currency="XX")
    assert "“XX” is not a currency" in screen.text and screen.value("currency") == "XX"
    screen.press("Read it again", currency="").press("Use this product")
    assert prices(app) == {"Kettle": "45.00"}


def test_an_unclear_decimal_sign_is_asked_for(app):
    screen = app.upload("Name;Price\nKettle;1.299\n")
    assert "in the thousands?" in screen.text
    assert screen.press("Read it again", decimal=",").texts("td.amount") == ["1,299.00"]


def test_another_sheet_can_be_chosen(app):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for sheet, name in (book.active, "Kettle"), (book.create_sheet("Tea"), "Assam"):
        sheet.append(["Name", "Price"])
        sheet.append([name, 5])
    book.save(file)
    app.upload(file.getvalue(), "prices.xlsx").press("Read it again", sheet="Tea").press("Use this product")
    assert list(prices(app)) == ["Assam"]


@pytest.mark.parametrize(("content", "cause"), [(b"", "is empty"), (b"PK\x03\x04broken", "Save your list as")])
def test_a_file_that_cannot_be_read_is_named_without_its_path(full_app, content, cause):
    before, screen = prices(full_app), full_app.upload(content, "prices.xlsx")
    assert cause in screen.text and "upload" not in screen.text and "Choose another file" in screen.text
    assert prices(full_app) == before


@pytest.mark.parametrize("name", ["../../project.db", "..", "C:\\lists\\con.csv", "x" * 400 + ".csv"])
def test_a_files_name_decides_nothing_about_its_place(app, name):
    assert "2 products" in app.upload(LIST, name).text
    [stored] = [path for path in (app.project.folder.path / "upload").rglob("*") if path.is_file()]
    assert stored.parent.parent.name == "upload"


def test_an_upload_has_the_limit_of_a_list(app, monkeypatch):
    assert "products" in app.upload(LIST + "Kettle,1.00,1.00,K\n" * 3 + " " * 600_000).text  # more than other forms
    monkeypatch.setattr(uploads, "MOST_BYTES", 1_000_000)
    screen = app.upload(b"x" * 1_100_000)
    assert screen.status == 413 and "holds more than 1 MB" in screen.text


def test_currency_and_tax_are_set_without_the_file(full_app):
    def positions():
        return {row["position"] for row in full_app.project.rows()}

    with full_app.project.folder.opened() as database:
        database.query("UPDATE offers SET tax = 'included', currency = iif(shop = 2, 'CHF', 'EUR')")
    form = full_app.get("/list")
    assert "is not a currency" in form.press("Save", currency="EU").text
    assert "$15.90" in form.press("Save", currency="usd").text and positions() <= {"alone", "unmatched"}
    form.press("Save", currency="CHF")
    assert {row["lowest_shop"] for row in full_app.project.rows()} == {"Pantry & Pot", None}
    form.press("Save", currency="EUR", tax="excluded")
    assert positions() <= {"alone", "unmatched"}


def test_a_currency_that_no_rival_has_is_asked_for(full_app):
    with full_app.project.folder.opened() as database:
        database.query("UPDATE items SET currency = NULL, amount = amount * 11")
        upkeep.catch_up(full_app.project.folder, database)
    screen = full_app.get("/prices")
    assert "too unlike the rivals'" in screen.text
    assert "too unlike" not in screen.follow("Set my currency").press("Save", currency="EUR").text


def test_a_guessed_currency_is_put_to_the_user(full_app):
    with full_app.project.folder.opened() as database:
        database.query("UPDATE offers SET currency = 'CHF' WHERE shop = 2")
        database.query("UPDATE items SET currency = NULL")
        upkeep.catch_up(full_app.project.folder, database)
    screen = full_app.get("/prices")
    assert "taken to be in EUR" in screen.text and "taken to be in EUR" in full_app.get("/").text
    assert "taken to be" not in screen.follow("Set my currency").press("Save", currency="EUR").text
