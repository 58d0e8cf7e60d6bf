"""Text results of any length."""

from collections.abc import Iterable
from typing import IO

from crawler.text import printable


def write_lines(file: IO[bytes], lines: Iterable[str]) -> None:
    file.writelines(f"{printable(line)}\n".encode() for line in lines)
