"""Finds the links that sit in product tiles: small blocks with a link and a price, or a link and a picture."""

import re

from selectolax.lexbor import LexborNode

from crawler.extract.document import Document

_MONEY = ("$", "€", "£", "¥", "₹", "₽", "₩", "₺", "円", "zł", "Kč", " kr", "CHF", "EUR", "USD", ",-", ":-")
_PRICE = re.compile(r"[$€£¥₹₽₩₺]\s?\d|\d\s?(?:[$€£円₽]|kr\b|zł|Kč|EUR|[,.:]-)|\b(?:kr\.?|CHF|EUR|USD)\s?\d")
_TILE_CLASS = re.compile(r"product|\btile\b", re.IGNORECASE)
_TOO_WIDE = frozenset({"body", "main", "nav", "ul", "ol", "table", "tbody", "section", "pre"})
_MAX_TEXT = 600
_MAX_CLIMB = 4


def tile_hrefs(document: Document, visible_text: str) -> set[str]:
    tree = document.tree
    shows_money = any(mark in visible_text for mark in _MONEY) and _PRICE.search(visible_text)
    seen: set[int] = set()
    hrefs: set[str] = set()
    for node in tree.tags("a") if shows_money else tree.css("a img"):
        block: LexborNode | None = node
        for _ in range(_MAX_CLIMB + (not shows_money)):
            if block is None or block.tag in _TOO_WIDE or block.mem_id in seen:
                break
            seen.add(block.mem_id)
            if len(text := block.text(strip=True, separator=" ")) > _MAX_TEXT:
                break
            if (shows_money and _PRICE.search(text)) or _is_named_tile(block, has_picture=not shows_money):
                hrefs.update(_main_link(block))
                break
            block = block.parent
    return hrefs


def _is_named_tile(block: LexborNode, has_picture: bool) -> bool:
    is_named = block.tag == "article" or _TILE_CLASS.search(block.attributes.get("class") or "")
    return bool(is_named and block.tag != "img" and (has_picture or block.css_first("img")))


def _main_link(tile: LexborNode) -> list[str]:
    """A tile leads to its product first or most often. Its other links go to a brand or a cart."""
    hrefs = [href for node in tile.css("a") if (href := node.attributes.get("href")) and href[0] != "#"]
    return [max(hrefs, key=hrefs.count)] if 0 < len(set(hrefs)) <= 4 else []
