"""Reads the prices of a list, however its spreadsheet spells them."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from crawler.config.cells import Labelled, Number
from crawler.products.price.currencies import SIGN, plain_code, possible_codes

CURRENCY_SIGN = re.compile(rf"(?<![^\W\d])(?:{SIGN})(?![^\W\d])\.?")
_AMOUNT = re.compile(
    r"""(?P<whole>\d{1,15} | \d{1,3}(?:[., '’]\d\d\d?){0,4}(?P<group>[., '’])\d{3} | )  # 1299, 1 299, 1,29,999 or none
    (?:(?P<point>[.,])(?P<part>\d+))?""",
    re.VERBOSE,
)
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_PLAIN = re.compile(r"[0-9]{1,15}(?:[.,][0-9]+)?")


def amount_of(cell: str, point: str | None) -> Decimal | None:
    """Returns the amount that is all the cell says, beside a currency. `point` decides what 1.299 is."""
    bare = _bare(cell)
    if is_ambiguous(cell):
        return Decimal(bare.replace(",", ".") if point and point in bare else re.sub("[.,]", "", bare))
    found = _AMOUNT.fullmatch(bare)
    if not bare or not found or (found["point"] and found["point"] == found["group"]):
        return None
    whole = re.sub(r"\D", "", found["whole"]) or "0"
    return Decimal(f"{whole}.{found['part']}" if found["part"] else whole)


def as_price(amount: Decimal) -> str:
    """Returns a plain decimal with no decimals or at least two: 12, 12.50 for 12.5 and for 12.500000, or 1.299."""
    whole, point, part = f"{amount:f}".partition(".")
    return f"{whole}.{part.rstrip('0').ljust(2, '0')}" if point else whole


def is_amount(cell: str) -> bool:
    return amount_of(cell, None) is not None


def is_ambiguous(cell: str) -> bool:
    """Could it be in the thousands as well as have three decimals, as 1.299?"""
    return not isinstance(cell, Number) and bool(_AMBIGUOUS.fullmatch(_bare(cell)))


def decimal_point(cells: Iterable[str]) -> str | None:
    """Returns the sign that the amounts which leave no doubt use for it, if they agree."""
    points = set()
    for cell in cells:
        if isinstance(cell, Number) or is_ambiguous(cell):
            continue
        if found := _AMOUNT.fullmatch(_bare(cell)):
            points.add(found["point"] or {".": ",", ",": "."}.get(found["group"]))
    points.discard(None)
    return points.pop() if len(points) == 1 else None


def currency_of(text: str) -> str | None:
    """Returns the code that the text names, or its sign if several currencies have that."""
    if isinstance(text, Labelled):
        text = text.label
    if not text or _PLAIN.fullmatch(text):
        return None
    signs = [sign.rstrip(".") for sign in CURRENCY_SIGN.findall(text[:100].replace("_", " "))]
    codes = [plain_code(text), *map(plain_code, signs), *(sign for sign in signs if possible_codes(sign))]
    return next(filter(None, codes), None)


def _bare(cell: str) -> str:
    """Returns it without its currency, and without the dash of "12,-"."""
    if _PLAIN.fullmatch(cell):
        return cell
    bare = CURRENCY_SIGN.sub("", unicodedata.normalize("NFKC", cell[:100])).strip()
    bare = re.sub(r"[.,:][-–]+$", "", bare)
    if re.fullmatch(r"\d\.\d+[eE]\+?0?\d", bare):  # 1.2995E+03
        return f"{Decimal(bare):.4f}"
    return bare
