"""Families of URLs that may have no end, and how long each is followed while it yields nothing.

A family is named "kind place". Its budget counts the pages fetched since it last yielded.
"""

import re
from collections import Counter

from crawler import urls
from crawler.model import Problem

BUDGETS = {"path": 30, "pager": 100, "calendar": 200, "filters": 500, "sequence": 500, "copies": 10_000}
_NAMES = {
    "path": "a path that keeps growing",
    "pager": "a pager that repeats itself",
    "calendar": "a calendar",
    "filters": "filters that combine",
    "sequence": "pages that only lead to more of the same",
    "copies": "copies of one page",
}
# These look like traps at once. The others are mostly honest, and keep their place while they say new things.
_EVIDENT = ("path", "calendar", "filters")
_LONG_CHAIN = 1000
_MANY_SEGMENTS = 12

_PAGER = re.compile(r"(?:\w+[-_])?(?:page?d?|pagenum(?:ber)?|page_?no|pg|p|offset|start|from|seite|side|pagina)", re.I)
_PAGER_PATH = re.compile(r"/(?:page|seite|side|pagina)[-_/]?\d+(?:\.\w+|/)?$", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(?:\w*[-_])?(?:[a-z]?id|sku|item|product|article|topic|post)(?:_?(?:id|no))?|id_\w+", re.I)
_DATE_NAME = re.compile(r"(?:\S*[-_])?(?:date|day|week|month|year|cal|calendar|ym|datum|monat|jahr)", re.IGNORECASE)
_DATE_VALUE = re.compile(r"[12]\d{3}(?:-|%2F|/)[01]?\d(?:(?:-|%2F|/)[0-3]?\d)?")
_DATE_PATH = re.compile(
    r"/(?:[12]\d{3}[-/][01]?\d(?:[-/][0-3]?\d)?|(?:[ck]alend[ae]r|agenda|month|week|day)/[-\d/]+)(?:\.\w+|/)?$", re.I
)


def family(url: str, shape: str, source_url: str, is_like_source: bool, depth: int) -> str | None:
    """The family of a URL that was found on `source_url`, if it is under any suspicion."""
    _, _, rest = urls.split(url)
    path, _, query = rest.partition("?")
    segments = path.strip("/").split("/")
    if len(segments) > _MANY_SEGMENTS or (len(segments) > 3 and max(Counter(segments).values()) > 2):
        return f"path {urls.site(url)}/{segments[0]}"
    pairs = [pair.partition("=")[::2] for pair in query.split("&")] if query else []
    if _DATE_PATH.search(path) or any(_DATE_NAME.fullmatch(name) or _DATE_VALUE.fullmatch(v) for name, v in pairs):
        return f"calendar {shape.partition('?')[0]}"
    if not any(_IDENTIFIER.fullmatch(name) for name, _ in pairs):
        choices = [f"{name}={value}" for name, value in pairs if not _PAGER.fullmatch(name)]
        stays_here = source_url.partition("?")[0] == url.partition("?")[0]
        if stays_here and (len(choices) > 1 or any("," in choice or "%2C" in choice for choice in choices)):
            return f"filters {shape.partition('?')[0]}"
        if len(choices) < len(pairs) or _PAGER_PATH.search(path):
            return f"pager {urls.site(url)}{_PAGER_PATH.sub('', path)}?{'&'.join(choices)}"
        if choices and is_like_source:
            return f"sequence {shape}"
    if is_like_source:
        return f"{'sequence' if depth > _LONG_CHAIN else 'copies'} {shape}"
    return None


def kind(name: str) -> str:
    return name.partition(" ")[0]


def is_evident(name: str | None) -> bool:
    return name is not None and name.startswith(_EVIDENT)


def is_find(url: str, name: str | None, source_name: str | None) -> bool:
    """Does this new URL show that the page it was found on was worth fetching?"""
    return name != source_name and not is_evident(name) and not urls.carries_address(url)


def spent(name: str, barren: float, says_something_new: bool) -> float:
    """The family's count after a page that gave no new product and no find."""
    if not says_something_new:
        return barren + 1
    # A calendar's words change with the month, yet dated pages may also be a diary.
    return barren + 0.1 if kind(name) == "calendar" else barren + 1 if is_evident(name) else 0


def goes_last(name: str | None, barren: float) -> bool:
    return name is not None and (is_evident(name) or barren * 20 > BUDGETS[kind(name)])


def objection(name: str, barren: float) -> Problem | None:
    if barren < BUDGETS[kind(name)]:
        return None
    return Problem("trap", f"a trap: {_NAMES[kind(name)]}; --follow '{_pattern(name)}' visits it")


def _pattern(name: str) -> str:
    """A --follow that covers the family: its place up to the first part that varies."""
    path = "/" + name.partition(" ")[2].partition("/")[2].partition("?")[0]
    fixed = re.match(r"(?:(?!9?\*|9(?:[/.]|$))[^'])*", path)
    return re.escape(fixed[0] if fixed else "/").replace("\\-", "-")
