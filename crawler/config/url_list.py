"""Reads start URLs: one on each line, or a table with a heading such as "url" over one of its columns."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from crawler import urls
from crawler.config.files import read_text
from crawler.errors import UsageError

_URL_HEADING = re.compile(r"(?:(?:start|page|product)[ _-]?)?(?:urls?|links?|address(?:es)?|(?:web)?sites?)", re.I)
_HEADINGS_WITHIN = 5  # lines; a title may stand above them
_COMMENT = re.compile(r"\s*#")


def read_url_list(path: Path) -> list[str]:
    found = []
    for number, text in _candidates(path):
        text = re.sub(r"\s+#.*", "", text).strip().strip('"<> ')
        try:
            if text.strip(",;") and not _COMMENT.match(text):
                found.append(_listed_url(text))
        except UsageError as error:
            raise UsageError(f"{path}, line {number}: {error}") from None
    if not found:
        raise UsageError(f"{path} holds no URL.")
    return found


def _candidates(path: Path) -> Iterator[tuple[int, str]]:
    """Each line, or each cell of the column of URLs, with the number of its line."""
    lines = [line.strip(" ") for line in read_text(path).split("\n")]
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip('",;\t ')]
    for number, line in [each for each in filled if not re.match(r"\s*#(?![,;\t])", each[1])][:_HEADINGS_WITHIN]:
        if "://" in line:
            break
        delimiter = max("\t;,", key=line.count)
        names = [name.strip('" ') for name in line.split(delimiter)]
        if (column := _url_column(names, f"{path}, line {number}")) is None:
            continue
        if len(names) == 1:
            return (each for each in filled if each[0] > number)
        return _cells(path, lines, number, delimiter, column)
    return iter(filled)


def _url_column(names: list[str], place: str) -> int | None:
    columns = [column for column, name in enumerate(names) if _URL_HEADING.fullmatch(name)]
    columns = [column for column in columns if "url" in names[column].lower()] or columns
    if len(columns) > 1:
        rivals = " and ".join(repr(names[column]) for column in columns)
        raise UsageError(f"{place}: the URLs could be under {rivals}. Rename the columns that are not meant.")
    return columns[0] if columns else None


def _cells(path: Path, lines: list[str], heading: int, delimiter: str, column: int) -> Iterator[tuple[int, str]]:
    """A quoted cell, such as a description, may run over several lines."""
    body, first = [f"{line}\n" for line in [*lines[heading:], ""]], 0
    rows = csv.reader(body, delimiter=delimiter)
    try:
        for cells in rows:
            if rows.line_num > first + 1:  # a quote that was left open would swallow the rows after it in silence
                next(csv.reader(body[first : rows.line_num], delimiter=delimiter, strict=True))
            yield heading + first + 1, "".join(cells[column : column + 1])
            first = rows.line_num
    except csv.Error as error:
        place = f"{path}, line {heading + first + 1}"
        raise UsageError(f"{place}: a quoted cell does not end as it should ({error}).") from None


def _listed_url(text: str) -> str:
    """Stricter than the command line, where a stray word is seen at once."""
    host = urls.split(urls.from_user(text))[1]
    if re.search(r"\t|[\s,;|]https?://|[,;]$", text):
        raise UsageError('expected one URL on the line. A table needs the heading "url" over its column of URLs.')
    if "://" not in text and (not re.search(r"[.:]|^localhost$", host) or re.fullmatch(r"[\d.]{1,6}", text)):
        raise UsageError(f"{text!r} is not a web address.")
    return text
