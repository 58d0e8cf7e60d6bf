"""Markets: the parts of a shop that show the same products in another language, currency or country."""

import re
from collections.abc import Collection
from functools import cache, lru_cache

from crawler import urls

HOME, NEAR, FOREIGN = range(3)

_PREFIX = re.compile(r"/([a-z]{2}(?:[-_][a-z]{2}|/[a-z]{2})?)(?=/|\?|$)", re.IGNORECASE)
_PARAMETER = re.compile(
    r"(?:lang(?:uage)?|locale|hl|country|market|(?:id_|wmc-)?currency(?:_?code)?|___(?:from_)?store)=", re.IGNORECASE
)


def market_of(url: str) -> str:
    """Returns the market that an address names, such as "en-gb" for /en-gb/tea. Empty if it names none."""
    return split(url)[0]


@lru_cache(maxsize=4096)
def split(url: str) -> tuple[str, str]:
    """Returns an address's market, and what its copies in all markets share."""
    host, _, rest = urls.key(url).partition("/")
    path, _, query = f"/{rest}".partition("?")
    names = []
    if (prefix := _PREFIX.match(path)) and (name := _locale(prefix[1])):
        names, path = [name], path[1 + len(name) :]
    pairs = query.split("&") if query else []
    names += [pair.partition("=")[2].lower() for pair in pairs if _PARAMETER.match(pair)]
    query = "&".join(pair for pair in pairs if not _PARAMETER.match(pair))
    return " ".join(names), f"{host}{path.rstrip('/')}?{query}"


def of_start_page(url: str, language: str | None) -> list[str]:
    """Returns the names of the market that a start page is in. Its language stands in where its address names none."""
    market = market_of(url)
    return [market] if market or not language else ["", language.lower().replace("_", "-")]


def distance(market: str, language: str | None, home: Collection[str]) -> int:
    """Says whether a page is in the user's market, may be, or is not."""
    if not home or market in home:
        return HOME
    if "" not in home:
        return FOREIGN
    languages = {name[:2] for name in home if name}
    return FOREIGN if languages and language and language[:2].lower() not in languages else NEAR


def _locale(prefix: str) -> str | None:
    """Returns as much of the prefix as names a language or a country."""
    name = prefix.lower().replace("_", "-").replace("/", "-")
    if name[:2] not in _codes():
        return None
    return name if len(name) == 2 or name[3:] in _codes() else name[:2]


@cache
def _codes() -> frozenset[str]:
    """Those of languages and of countries."""
    from babel.core import get_global  # slow to load, and most shops have no such prefix

    parts = (part.lower() for name in get_global("likely_subtags").values() for part in name.split("_"))
    return frozenset(part for part in parts if len(part) == 2) | {"uk", "eu"}
