"""Amounts and percentages as people read them."""

from decimal import Decimal
from functools import lru_cache

from crawler.reports.table import as_decimal


def money(price: str | None, currency: str | None) -> str:
    """Returns the price with its currency and that one's decimals, as "1,299.50 EUR". No digit is rounded away."""
    if (amount := as_decimal(price)) is None:
        return price or ""
    needed = len((price or "").partition(".")[2].rstrip("0"))
    return f"{amount:,.{max(needed, _decimals(currency))}f} {currency or ''}".rstrip()


def signed(percent: Decimal | str | None) -> str:
    if percent is None:
        return ""
    return f"{Decimal(percent):+,.1f}%" if Decimal(percent) else "0%"


@lru_cache(maxsize=500)
def _decimals(currency: str | None) -> int:
    from babel.numbers import get_currency_precision  # slow to import

    return get_currency_precision(currency or "")
