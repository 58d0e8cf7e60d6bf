"""schema.org items in one form, whichever syntax they came in: dicts with lower-case keys."""

from functools import lru_cache
from typing import Any

Item = dict[str, Any]


@lru_cache(maxsize=1024)
def term(name: str) -> str:
    """A type or property without its vocabulary: https://schema.org/Offer and schema:Offer are "offer"."""
    return name.rstrip("/ ").rpartition("/")[2].rpartition("#")[2].rpartition(":")[2].strip().lower()


def each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def types(item: Item) -> set[str]:
    return {term(name[:200]) for name in each(item.get("@type")) if isinstance(name, str)}


def children(item: Item, key: str) -> list[Item]:
    return [child for child in each(item[key]) if isinstance(child, dict)] if key in item else []


def text(item: Item, *keys: str, inner: tuple[str, ...] = ("@value", "name", "@id")) -> str | None:
    """The first value under any of the keys. Of a nested item, that is one of its `inner` properties."""
    for key in keys:
        if key in item:
            for value in each(item[key]):
                if isinstance(value, dict):
                    value = text(value, *inner, inner=())
                if isinstance(value, str) and (value := value.strip()):
                    return value
    return None
