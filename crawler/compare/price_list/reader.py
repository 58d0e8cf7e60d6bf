"""Turns a file into items, and gathers what was left out or wrong."""

import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from crawler.compare.items import Item
from crawler.compare.names import folded, squashed
from crawler.compare.price_list import merchant, platforms
from crawler.compare.price_list.amounts import currency_of
from crawler.compare.price_list.barcodes import barcode_in, is_rounded
from crawler.compare.price_list.columns import ColumnChoice
from crawler.compare.price_list.headings import meaning_of, tax_of, unit_of
from crawler.compare.price_list.layout import FIELDS, Layout
from crawler.compare.price_list.other_columns import OtherColumns
from crawler.compare.price_list.prices import Prices
from crawler.compare.price_list.result import ReadList, RowGroup
from crawler.compare.price_list.rows import Row
from crawler.compare.price_list.sales import SaleDates
from crawler.compare.price_list.variants import variant_of
from crawler.config.addresses import address_in
from crawler.config.cells import Uncalculated
from crawler.config.sheets import Sheet, read_sheet
from crawler.errors import UsageError
from crawler.notices import Notice
from crawler.products.page import stock

_TOTAL = re.compile(r"(?:grand )?totals?|sum|summe|gesamt(?:summe)?|totaal|total[et]|(?:sub ?total|zwischensumme).*")
_LONGEST_NAME = 1000
_NAMED_AT_MOST = 5
_SHOWN = "name", "gtin", "sku", "price"  # a comparison has columns of its own for these
_DATES = "sale_from", "sale_to", "other_dates"
_QUALIFY_A_PRICE = "variant", "unit", "pack", "currency", "tax", "sale_from", "sale_to", "sale_period"
_MAY_BE_PRODUCTS = (
    "left_out.unnamed",
    "left_out.uncalculated",
    "left_out.store_view_price",
)  # leaving these out is worth a warning


def read_price_list(path: Path, layout: Layout, now: datetime | None = None) -> ReadList:
    """Returns the file's products, with the prices that a buyer pays at `now`.

    Raises UsageError where the file could be read in two ways. If the user can help by choosing a column, the error's
    notice has the value "headings". What is wrong in single rows becomes a warning.
    """
    if unknown := sorted(layout.columns.keys() - set(FIELDS)):
        raise UsageError("list.no_such_field", field=unknown[0], fields=list(FIELDS))
    return _Reader(_sheet(path, layout), layout, now or datetime.now(UTC)).read()


def _sheet(path: Path, layout: Layout) -> Sheet:
    named = {squashed(heading) for name in layout.columns for heading in layout.headings(name)}

    def score(cells: list[str]) -> int:
        known = {meaning.field for meaning in map(meaning_of, cells) if meaning}
        return len(known) + len(named.intersection(squashed(cell[:200]) for cell in cells if named))

    sheet = merchant.read_xml(path) if merchant.is_xml(path) else read_sheet(path, score, layout.sheet)
    if layout.sheet and layout.sheet != sheet.name and not layout.is_saved:
        code = "list.no_such_sheet" if sheet.names else "list.no_sheets"
        raise UsageError(code, file=str(path), sheet=layout.sheet, sheets=list(sheet.names))
    return sheet


class _Reader:
    """Reads one sheet."""

    def __init__(self, sheet: Sheet, layout: Layout, now: datetime) -> None:
        self._sheet, self._layout = sheet, layout
        self._platform, known = platforms.recognised(sheet)
        self._choice = ColumnChoice(sheet, layout, known)
        self._places = {name: places for name, places in self._choice.places.items() if places and name in FIELDS}
        self._result = ReadList([], platform=self._platform.NAME, headings=self._choice.headings)
        self._rows = self._product_rows()
        dated = (place for name in _DATES for place in self._choice.places.get(name, ()))
        dates = SaleDates((cell for place in dated for cell in sheet.column(place)), now)
        self._prices = Prices(sheet, self._rows, layout.decimal, dates, self._add_fault)
        shown = {self._places[name][0] for name in _SHOWN if name in self._places}
        self._others = OtherColumns(sheet, shown, self._prices.point)
        headings = {name: sheet.headings[places[0]] for name, places in self._places.items()}
        self._terms = {name: _terms(headings.get(name, "")) for name in ("price", "sale_price")}
        self._shown_currency = _shown_by_most([cell for row in self._rows if (cell := row.get("price"))])
        self._unit = next(filter(None, (unit_of(sheet.headings[at]) for at in self._places.get("variant", ()))), None)

    def read(self) -> ReadList:
        result, sheet = self._result, self._sheet
        if not self._rows:
            code = "list.only_formulas" if "left_out.uncalculated" in result.left_out else "list.no_products"
            raise UsageError(code, file=str(sheet.path))
        result.items = [self._item(row) for row in self._rows]
        result.other_columns = self._others.names
        result.number_columns = self._others.numbers
        result.date_columns = self._others.dates
        result.layout = Layout(self._choice.by_heading(), sheet.name, self._layout.decimal, is_saved=True)
        result.sheets = list(sheet.names)
        result.notes = self._notes()
        result.problems = self._problems()
        result.warnings = list(map(str, result.problems))
        return result

    def _product_rows(self) -> list[Row]:
        rows = [Row.of(number, cells, self._places) for number, cells in self._sheet.rows]
        rows = [row for row in rows if any(row.cells) or row.has("name", "gtin")]  # not formulas filled down ahead
        for row in rows:
            row.left_out = self._reason_in_any_list(row)
        self._platform.settle(self._sheet, [row for row in rows if not row.left_out])
        for row in rows:
            row.left_out = row.left_out or _lack_of_a_name(row)
            if row.left_out:
                self._result.left_out.setdefault(row.left_out, RowGroup()).add(row.number, _label(row))
        return [row for row in rows if not row.left_out]

    def _reason_in_any_list(self, row: Row) -> str | None:
        headings = self._sheet.headings[: len(row.cells)]
        if row.cells[: len(headings)] == headings and sum(map(bool, headings)) >= min(2, len(self._sheet.headings)):
            return "left_out.headings"
        labels = [row.get(name) for name in ("name", "sku", "mpn", "gtin") if row.get(name)] or [_label(row)]
        if all(_TOTAL.fullmatch(folded(label[:100]).strip(" :.")) for label in labels):
            return "left_out.total"
        return None

    def _item(self, row: Row) -> Item:
        unknown = {name for name, value in row.values.items() if isinstance(value, Uncalculated)}
        if unknown:
            self._add_fault("fault.uncalculated", row, "")
        name, sku, mpn, brand = (str(row.get(each)[:_LONGEST_NAME]) or None for each in ("name", "sku", "mpn", "brand"))
        variant = variant_of(row, self._unit)
        item = Item(name, variant and str(variant[:_LONGEST_NAME]), sku=sku, mpn=mpn, brand=brand)
        item.gtin = self._barcode(row)
        item.availability = stock.from_code(row.get("availability")[:200]) if row.get("availability") else None
        item.category = str(row.get("category")[:_LONGEST_NAME]) or None
        item.image = _first_picture(row.get("image"))
        item.others = self._others.of(row.cells)
        addresses = (address_in(row.cell(place)) for place in self._places.get("link", ()))
        item.links = tuple(dict.fromkeys(filter(None, addresses)))
        if self._choice.has("price", "sale_price") and unknown.isdisjoint(_QUALIFY_A_PRICE):
            item.price, field = self._prices.today(row, only_if_lower=self._platform.NAME is not None)
            currency, tax = self._terms[field]
            usual_currency, usual_tax = self._terms["price"]  # "Sale price" beside "Price excl. VAT (EUR)"
            own_currency = currency_of(row.get("currency")) or currency_of(row.get(field))
            item.currency = own_currency or currency or usual_currency or self._shown_currency
            item.tax = tax or usual_tax
        if row.get("tax") in ("included", "excluded"):
            item.tax = row.get("tax")
        return item

    def _barcode(self, row: Row) -> str | None:
        cells = [row.cell(place) for place in self._places.get("gtin", ())]
        if barcode := next(filter(None, map(barcode_in, cells)), None):
            return barcode
        if re.search("[1-9]", cell := row.get("gtin")):
            self._add_fault("fault.rounded_barcode" if is_rounded(cell) else "fault.bad_barcode", row, cell)
        return None

    def _add_fault(self, fault: str, row: Row, text: str) -> None:
        self._result.faults.setdefault(fault, RowGroup()).add(row.number, text or _label(row))

    def _notes(self) -> list[Notice]:
        """Says which columns were taken, and which rows were left out."""
        result = self._result
        taken = [
            f"{name}={self._choice.headings[place]!r}"
            for name in FIELDS
            for place in self._places.get(name, ())
            if self._choice.sample(place)
        ]
        code = "list.columns_of_export" if result.platform else "list.columns"
        notes = [Notice(code, file=str(self._sheet.path), platform=result.platform, columns=taken)]
        return notes + [self._left_out(reason) for reason in result.left_out if reason not in _MAY_BE_PRODUCTS]

    def _problems(self) -> list[Notice]:
        result, file = self._result, str(self._sheet.path)
        problems = list(self._choice.problems)
        for fault, rows in result.faults.items():
            problems.append(Notice("list.fault", where=self._where(rows), fault=Notice(fault)))
        problems += [self._left_out(reason) for reason in result.left_out if reason in _MAY_BE_PRODUCTS]
        if not self._choice.has("price") and not all(item.price for item in result.items):
            problems.append(Notice("list.no_prices", **self._choice.about()))
        if not any(item.name for item in result.items):
            problems.append(Notice("list.numbers_alone", file=file))
        if self._layout.sheet and self._sheet.name and self._layout.sheet != self._sheet.name:
            problems.append(Notice("list.sheet_gone", file=file, gone=self._layout.sheet, sheet=self._sheet.name))
        if self._sheet.other_sheets:
            problems.append(Notice("list.other_sheets", file=file, sheets=list(self._sheet.other_sheets)))
        return problems

    def _left_out(self, reason: str) -> Notice:
        rows = self._result.left_out[reason]
        return Notice("list.left_out", rows=rows.count, reason=Notice(reason), where=self._where(rows))

    def _where(self, rows: RowGroup) -> Notice:
        where = self._sheet.where(*(f"{row} ({text})" for row, text in rows.examples[:_NAMED_AT_MOST]))
        more = rows.count - _NAMED_AT_MOST
        return Notice("list.and_more", where=where, more=more) if more > 0 else where


def _shown_by_most(prices: list[str]) -> str | None:
    """Returns the currency that over half of the prices show. A row that was added later often lacks the sign."""
    counts = Counter(map(currency_of, prices))
    return next((currency for currency, count in counts.items() if count > len(prices) / 2), None)


def _terms(heading: str) -> tuple[str | None, str | None]:
    """Returns the currency and the tax that a price's heading names."""
    return currency_of(heading), tax_of(heading)


def _first_picture(cell: str) -> str | None:
    """Returns the first of the cell's addresses. A path such as Magento's /m/b/bag.jpg names no host."""
    found = re.match(r"https?://\S+?(?=[,;|] ?https?://|[,;|]?\s|$)", cell[:2000])
    return found[0] if found else None


def _lack_of_a_name(row: Row) -> str | None:
    """Returns why a row is left out if nothing in it could find a product."""
    if any(map(str.isalnum, row.get("name") + row.get("sku") + row.get("mpn"))) or re.search(r"\d", row.get("gtin")):
        return None
    if any(isinstance(row.get(name), Uncalculated) for name in ("name", "sku", "gtin")):
        return "left_out.uncalculated"
    return "left_out.unnamed" if re.search(r"\d", row.get("price") + row.get("sale_price")) else "left_out.remark"


def _label(row: Row) -> str:
    """Returns the text by which the user knows a row."""
    return str(row.get("name") or row.get("gtin") or row.get("sku") or next(filter(None, row.cells), ""))
