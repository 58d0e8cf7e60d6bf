"""Reads start URLs: one on each line, or a table with a heading such as "url" over one of its columns."""

import re
from collections.abc import Iterator
from pathlib import Path

from crawler import urls
from crawler.config.files import read_text
from crawler.config.sheets import csv_rows, is_workbook, workbook_rows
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
    lines = _lines(path)
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip('",;\t ')]
    for number, line in [each for each in filled if not re.match(r"\s*#(?![,;\t])", each[1])][:_HEADINGS_WITHIN]:
        if "://" in line:
            break
        delimiter = max("\t;,", key=line.count)
        names = [name.strip('" ') for name in line.split(delimiter)]
        if (column := _url_column(names, f"{path}, line {number}")) is None:
            continue
        if len(names) == 1 and not is_workbook(path):
            return (each for each in filled if each[0] > number)
        rows = csv_rows(path, lines, delimiter, number)
        return ((start, "".join(cells[column : column + 1])) for start, cells in rows)
    return iter(filled)


def _url_column(names: list[str], place: str) -> int | None:
    columns = [column for column, name in enumerate(names) if _URL_HEADING.fullmatch(name)]
    columns = [column for column in columns if "url" in names[column].lower()] or columns
    if len(columns) > 1:
        rivals = " and ".join(repr(names[column]) for column in columns)
        raise UsageError(f"{place}: the URLs could be under {rivals}. Rename the columns that are not meant.")
    return columns[0] if columns else None


def _lines(path: Path) -> list[str]:
    """A workbook's first sheet reads as lines with tabs between the cells."""
    if not is_workbook(path):
        return [line.strip(" ") for line in read_text(path).split("\n")]
    rows = dict(next(iter(workbook_rows(path).values())))
    return ["\t".join(rows.get(number, ())).replace('"', "").rstrip("\t") for number in range(1, max(rows) + 1)]


def _listed_url(text: str) -> str:
    """Stricter than the command line, where a stray word is seen at once."""
    host = urls.split(urls.from_user(text))[1]
    if re.search(r"\t|[\s,;|]https?://|[,;]$", text):
        raise UsageError('expected one URL on the line. A table needs the heading "url" over its column of URLs.')
    if "://" not in text and (not re.search(r"[.:]|^localhost$", host) or re.fullmatch(r"[\d.]{1,6}", text)):
        raise UsageError(f"{text!r} is not a web address.")
    return text
