"""GTINs, the numbers under barcodes. An EAN, a UPC and an ISBN of one article are the same number."""

import re

_DIGITS = re.compile(r"[0-9]{8,14}|[0-9]{9}X")


def gtin14(text: str | None) -> str | None:
    """Returns the 14 digits by which GTINs are compared, or None if the check digit is wrong.

    Spaces and hyphens may stand between the digits, and leading zeros may be missing, as after a spreadsheet.
    """
    digits = re.sub(r"[\s-]", "", text or "").upper()
    if not _DIGITS.fullmatch(digits) or not digits.strip("0"):
        return None
    from stdnum import ean, isbn  # slow to import

    if len(digits) == 10 and isbn.is_valid(digits):
        digits = isbn.to_isbn13(digits)
    return digits.zfill(14) if ean.is_valid(digits.zfill(14)) else None
