"""What every table is, whichever format it goes out in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass
class Table:
    columns: list[str]
    rows: Iterable[Sequence[Any]]  # read once; a value is text, a whole number or None
    decimals: frozenset[str] = frozenset()  # the columns whose text is a plain decimal
