"""Names the family of a URL, from its form and from the page that links to it.

A family's kind is only a hint of how soon to give it up. What its pages yield decides: see `families.verdict`.
"""

import re
from collections import Counter
from typing import NamedTuple

from crawler import urls
from crawler.policy import shapes
from crawler.policy.families import Family, Kind, Name
from crawler.policy.shapes import IDENTIFIER, PAGE_NUMBER_IN_PATH, Pairs
from crawler.text import as_pattern

LONG_CHAIN = 1000  # clicks
_LONG_PAGER = 20  # few filtered lists have this many pages
_MANY_SEGMENTS = 12

_SEARCH = re.compile(r"q|s|query|search(?:_?(?:query|term|text))?|keywords?|suche|recherche", re.IGNORECASE)
_SEARCH_PATH = re.compile(r"/(?:search|suche|recherche|buscar|busca|cerca|zoeken|szukaj|sok)/[^/]", re.IGNORECASE)
_SERVICE = re.compile(
    r"""(?:^[^/]*(?:/[a-z]{2}(?:-\w\w)?)?/|[?&](?:route|main_page|controller)=)  # the first folder, or a script's route
    (?:(?:my[-_])?account|customer|login|register|password\w*|(?:shopping[-_])?cart|checkout|wishlist|contact(?:s|[-_]us)?)
    (?:[/.?&]|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_DATE_NAME = re.compile(r"(?:\S*[-_])?(?:date|day|week|month|year|cal|calendar|ym|datum|monat|jahr)", re.IGNORECASE)
_COMPACT_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-3]\d)?"
_DATE_VALUE = re.compile(r"[12]\d{3}(?:-|%2F|/)[01]?\d(?:(?:-|%2F|/)[0-3]?\d)?|" + _COMPACT_DATE)
_DATE_PATH = re.compile(
    rf"""/(?:[12]\d{{3}}[-/][01]?\d(?:[-/][0-3]?\d)?              # /2031/07/04
    |(?:[ck]alend[ae]r|agenda|month|week|day)/[-\d/]+             # /calendar/7/4
    |{_COMPACT_DATE})(?:\.\w+|/)?$                                # /20310704""",
    re.IGNORECASE | re.VERBOSE,
)


class Link(NamedTuple):
    """Where a URL was found."""

    source: str
    source_family: Name
    depth: int
    is_on_product: bool = False
    is_tile: bool = False
    is_in_pager: bool = False
    is_canonical: bool = False


def family(url: str, link: Link | None = None) -> Name:
    """Returns the name of the URL's family. The first hint that fits wins."""
    address, pairs = shapes.parts(url)
    if address.count("/") > 3 and _keeps_growing(address, link):
        return Name("path", section(url))
    pattern = shapes.pattern(url)
    if link and link.is_tile:
        return Name("page", pattern)
    if is_service(url):
        return Name("page", f"{urls.site(url)}/{{account,cart,contact}}/*")
    dated = next((name for name, value in pairs if _is_date(name, value)), None)
    if dated is not None or _DATE_PATH.search(address):
        return Name("calendar", pattern.partition("?")[0] + (f"?{dated}=*" if dated else ""))
    if link and (name := _pager(url, pattern, link)):
        return name
    if term := _search_term(pairs):
        return Name("search", f"{urls.site(url)}/*?{term}=*")
    if _SEARCH_PATH.search(address):
        return Name("search", section(url))
    return (link and _beside_source(url, pattern, link)) or Name("page", pattern)


def section(url: str) -> str:
    """Returns the pattern of everything under the URL's first folder."""
    return f"{urls.site(url)}/{url.partition('?')[0].split('/', 4)[3]}/*"


def is_same_list(url: str, other: str) -> bool:
    """Do they differ only in a page number?"""
    return _list_of(url) == _list_of(other)


def is_service(url: str) -> bool:
    """Is it one of the pages that every shop has for its customers, such as the login or the cart?"""
    return bool(_SERVICE.search(url.partition("://")[2]))


def reason(cut: Family, url: str) -> str:
    """Says why a URL of a family that has run dry is skipped, and which option has it visited."""
    what = "pages that all lead to a login" if cut.is_locked else cut.hint.description
    return f"a trap: {what}; --follow '{_follow(cut.kind, url)}' visits it"


def _pager(url: str, pattern: str, link: Link) -> Name | None:
    """Each list's pager is a family of its own, so that one which repeats itself cuts no other."""
    (address, pairs), numbers = shapes.parts(url), _page_numbers(url)
    if link.is_on_product or not (numbers or link.is_in_pager or PAGE_NUMBER_IN_PATH.search(address)):
        return None
    if link.is_canonical and numbers and numbers == _page_numbers(link.source):
        return Name("view", pattern)
    is_same = is_same_list(url, link.source)
    if not (is_same or link.is_in_pager or pattern == shapes.pattern(link.source)):
        return None
    is_long = is_same and any(int(number[:9]) >= _LONG_PAGER for number in numbers)
    if (link.source_family.kind in ("filters", "search", "view", "market") and not is_long) or (
        link.is_in_pager and not numbers and link.source_family.kind == "pager"
    ):
        return link.source_family
    if not (is_same or link.is_in_pager) and (_are_filters(url, link.source) or _search_term(pairs)):
        return None
    return Name("pager", _list_of(url))


def _page_numbers(url: str) -> list[str]:
    return [value for name, value in shapes.parts(url)[1] if shapes.is_page_number(name, value)]


def _list_of(url: str) -> str:
    address, pairs = shapes.parts(url)
    rest = sorted("*" if shapes.TOKEN.fullmatch(b) else f"{a}={b}" for a, b in pairs if not shapes.is_page_number(a, b))
    path = shapes.TOKEN.sub("*", PAGE_NUMBER_IN_PATH.sub("", address.removesuffix("/index.html"))).removesuffix("/")
    return f"{path}?{'&'.join(rest)}".removesuffix("?")


def _beside_source(url: str, pattern: str, link: Link) -> Name | None:
    if _are_filters(url, link.source):
        return Name("filters", pattern.partition("?")[0] + "?*")
    if link.depth > LONG_CHAIN:
        return Name("chain", pattern)
    if _choices(url, link.source) or (link.is_on_product and is_same_list(url, link.source)):
        return Name("view", pattern)
    address, above = shapes.parts(url)[0].removesuffix("/"), shapes.parts(link.source)[0].removesuffix("/")
    tail = address.removeprefix(above)
    if link.is_on_product and "/" in above and re.fullmatch(r"(?:/[a-z_-]+){1,2}", tail):  # such as /reviews/add
        return Name("page", shapes.pattern(link.source).partition("?")[0] + tail)
    return None


def _choices(url: str, source: str) -> list[str]:
    """The values that it chooses about the very list, or the very item, that the source shows."""
    (address, pairs), (source_address, before) = shapes.parts(url), shapes.parts(source)
    if not pairs or address != source_address:
        return []
    choices = []
    for name, value in pairs:
        if IDENTIFIER.fullmatch(name) or shapes.is_route(name, value):
            if (name, value) not in before:
                return []
        elif not shapes.is_page_number(name, value) and not shapes.TOKEN.fullmatch(value):
            choices.append(value)
    return choices if any(pair not in before and not shapes.TOKEN.fullmatch(pair[1]) for pair in pairs) else []


def _are_filters(url: str, source: str) -> bool:
    choices = _choices(url, source)
    return len(choices) > 1 or any("," in choice or "%2C" in choice for choice in choices)


def _search_term(pairs: Pairs) -> str | None:
    return next((name for name, value in pairs if _SEARCH.fullmatch(name) and not shapes.TOKEN.fullmatch(value)), None)


def _is_date(name: str, value: str) -> bool:
    return bool(_DATE_NAME.fullmatch(name) or (_DATE_VALUE.fullmatch(value) and not IDENTIFIER.fullmatch(name)))


def _keeps_growing(address: str, link: Link | None) -> bool:
    segments = address.strip("/").split("/")[1:]
    if link and _MANY_SEGMENTS <= shapes.parts(link.source)[0].rstrip("/").count("/") < len(segments):
        return True
    return len(set(segments)) + 1 < len(segments) and any(
        count > 2 and not segment.isdigit() for segment, count in Counter(segments).items()
    )


def _follow(kind: Kind, url: str) -> str:
    """Never just "/", which would also follow every link that acts."""
    pairs = shapes.parts(url)[1]
    if kind == "search" and (name := _search_term(pairs)):
        return f"[?&]{as_pattern(name)}="
    if kind == "session" and (name := next((name for name, value in pairs if shapes.TOKEN.fullmatch(value)), None)):
        return f"[?&]{as_pattern(name)}="
    if route := next((f"{name}={value}" for name, value in pairs if shapes.is_route(name, value)), None):
        return f"[?&]{as_pattern(route)}"
    found = re.match(r"(?:/[a-z]{2}(?:-\w\w)?(?=/[^?]))?/[^/?]*[/?]?", urls.split(url)[2])
    pieces = shapes.TOKEN.split(found[0] if found else url)
    return r"[\w-]{12,}".join(re.sub(r"(%..)|\d+", lambda part: part[1] or r"\d+", as_pattern(each)) for each in pieces)
