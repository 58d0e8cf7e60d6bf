"""A cell of a user's table. Each is text, and a workbook's cell also says what it was."""

from datetime import date, datetime, time
from decimal import Decimal

from crawler.text import clean

_LONGEST = 32_000  # characters, about as many as Excel holds

Rows = list[tuple[int, list[str]]]  # each with its number in the file


class Number(str):
    """A cell that a workbook holds as a number, so that its point is surely a decimal point."""

    __slots__ = ()


class Labelled(Number):
    """A number whose format shows some text beside it, as the £ of £6.50."""

    __slots__ = ("label",)
    label: str


class Date(str):
    """A cell that a workbook holds as a day or a moment, in ISO 8601."""

    __slots__ = ()


class Link(str):
    """A cell that shows this text, such as "North", and leads to `target` when it is clicked."""

    target: str


class Uncalculated(str):
    """An empty cell that stands for a formula whose result the workbook does not hold."""

    __slots__ = ()


def as_cell(value: object) -> str:
    """Returns a value of a CSV file or a workbook as one line of text."""
    if isinstance(value, str):
        return _unguarded(clean(value.replace("\u200b", ""), _LONGEST))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Number(f"{Decimal(f'{value:.15g}'):f}")  # as Excel shows it: 0.3, not 0.30000000000000004
    if isinstance(value, datetime) and value.time() == time():
        return Date(value.date())
    if isinstance(value, date):
        return Date(value)
    return "" if value is None else str(value)


def cell_at(cells: list[str], place: int) -> str:
    """Returns one cell of a row, which may end before it."""
    return cells[place] if place < len(cells) else ""


def _unguarded(text: str) -> str:
    """Takes off what keeps a spreadsheet from making a number or a formula of it: ="007" and '007 are 007."""
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1]
    if text.startswith("'") and text[1:2] in tuple("0123456789=+-@"):
        return text[1:]
    return text
