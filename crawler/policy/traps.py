"""Families of URLs that may have no end, and how long each is followed while it yields nothing.

A family is named "kind place". Its budget counts the pages fetched since it last yielded.
"""

import re
from collections import Counter

from crawler import urls
from crawler.model.tasks import Problem
from crawler.text import as_pattern

BUDGETS = {"path": 30, "pager": 100, "calendar": 200, "filters": 500, "sequence": 500, "copies": 10_000}
MOST_WITHOUT_A_FIND = 10_000  # random teasers make every page look new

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
_LONG_PAGER = 20  # few filtered lists have this many pages
_MANY_SEGMENTS = 12

_PAGER = re.compile(r"(?:\w+[-_])?(?:page?d?|pagenum(?:ber)?|page_?no|pg|p|offset|start|from|seite|side|pagina)", re.I)
_PAGER_PATH = re.compile(r"/(?:page|seite|side|pagina)[-_/]?\d+(?:\.\w+|/)?$", re.IGNORECASE)
_IDENTIFIER = re.compile(
    r"(?:\w*[-_])?(?:[a-z]?id|sku|item|product|article|topic|post)(?:_?(?:id|no))?|id_\w+|title|slug|c?path|doc|isbn",
    re.IGNORECASE,
)
_DATE_NAME = re.compile(r"(?:\S*[-_])?(?:date|day|week|month|year|cal|calendar|ym|datum|monat|jahr)", re.IGNORECASE)
_COMPACT_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-3]\d)?"
_DATE_VALUE = re.compile(r"[12]\d{3}(?:-|%2F|/)[01]?\d(?:(?:-|%2F|/)[0-3]?\d)?|" + _COMPACT_DATE)
_DATE_PATH = re.compile(
    r"/(?:[12]\d{3}[-/][01]?\d(?:[-/][0-3]?\d)?|(?:[ck]alend[ae]r|agenda|month|week|day)/[-\d/]+"
    rf"|{_COMPACT_DATE})(?:\.\w+|/)?$",
    re.IGNORECASE,
)


def family(url: str, shape: str, source_url: str, is_like_source: bool, depth: int) -> str | None:
    """The family of a URL that was found on `source_url`, if it is under any suspicion."""
    path, _, query = url[url.index("/", 8) :].partition("?")
    if path.count("/") > 3 and _keeps_growing(path.strip("/").split("/")):
        return f"path {section(url)}"
    pairs = [pair.partition("=")[::2] for pair in query.split("&")] if query else []
    dated = next((name for name, value in pairs if _is_date(name, value)), None) if pairs else None
    if dated is not None or _DATE_PATH.search(path):
        return f"calendar {shape.partition('?')[0]}?{dated or ''}"
    choices = [f"{name}={value}" for name, value in pairs if not _PAGER.fullmatch(name)] if pairs else []
    if choices and _are_filters(url, pairs, source_url):
        return f"filters {shape.partition('?')[0]}"
    # What one page lists is finite. Only pages that lead to their own kind can go on for ever.
    if is_like_source and (len(choices) < len(pairs) or _PAGER_PATH.search(path)):
        return f"pager {urls.site(url)}{_PAGER_PATH.sub('', path)}?{'&'.join(choices)}"
    if depth > _LONG_CHAIN or (is_like_source and pairs and not any(_IDENTIFIER.fullmatch(n) for n, _ in pairs)):
        return f"sequence {shape}"
    return f"copies {shape}" if is_like_source else None


def _is_date(name: str, value: str) -> bool:
    return bool(_DATE_NAME.fullmatch(name) or (_DATE_VALUE.fullmatch(value) and not _IDENTIFIER.fullmatch(name)))


def _keeps_growing(segments: list[str]) -> bool:
    if len(segments) > _MANY_SEGMENTS:
        return True
    return len(set(segments)) + 1 < len(segments) and any(
        count > 2 and not segment.isdigit() for segment, count in Counter(segments).items()
    )


def _are_filters(url: str, pairs: list[tuple[str, str]], source_url: str) -> bool:
    """Several choices about the very list, or the very item, that the source shows."""
    address, _, query = source_url.partition("?")
    if address != url.partition("?")[0]:
        return False
    before, choices = {pair.partition("=")[::2] for pair in query.split("&")}, []
    for name, value in pairs:
        if _PAGER.fullmatch(name):
            if value.isdigit() and int(value[:9]) >= _LONG_PAGER and len(set(pairs) - before) == 1:
                return False
        elif not _IDENTIFIER.fullmatch(name):
            choices.append(value)
        elif (name, value) not in before:
            return False
    return len(choices) > 1 or any("," in choice or "%2C" in choice for choice in choices)


def section(url: str) -> str:
    return f"{urls.site(url)}/{url.partition('?')[0].split('/', 4)[3]}"


def kind(name: str) -> str:
    return name.partition(" ")[0]


def is_evident(name: str | None) -> bool:
    return name is not None and name.startswith(_EVIDENT)


def is_find(url: str, name: str | None, source_name: str | None) -> bool:
    """Does this new URL show that the page it was found on was worth fetching?"""
    if is_evident(source_name) and kind(name or "") == "pager":
        return False
    return name != source_name and not is_evident(name) and not urls.carries_address(url)


def spent(name: str, barren: float, says_something_new: bool, pages_without_a_find: int = 0) -> float:
    """The family's count after a page that gave no new product and no find."""
    if pages_without_a_find >= MOST_WITHOUT_A_FIND and kind(name) in ("path", "calendar", "pager"):
        return BUDGETS[kind(name)]
    # Each choice of filters shows the same products in another mix, which is no news.
    return 0 if says_something_new and kind(name) != "filters" else barren + 1


def goes_last(name: str | None, barren: float) -> bool:
    return name is not None and (is_evident(name) or barren * 20 > BUDGETS[kind(name)])


def objection(name: str, barren: float, url: str) -> Problem | None:
    if barren < BUDGETS[kind(name)]:
        return None
    return Problem("trap", f"a trap: {_NAMES[kind(name)]}; --follow '{_pattern(url)}' visits it")


def _pattern(url: str) -> str:
    """A --follow for the URL's part of the site. Never just "/", which would also follow every link that acts."""
    found = re.match(r"(?:/[a-z]{2}(?:-\w\w)?(?=/[^?]))?/[^/?]*[/?]?", urls.split(url)[2])
    literal = as_pattern(found[0] if found else url)
    return re.sub(r"(%..)|\d+", lambda part: part[1] or r"\d+", literal)
