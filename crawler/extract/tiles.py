"""Finds the links that sit in product tiles: small, repeated blocks with a link and a price."""

import re

from selectolax.lexbor import LexborNode

from crawler.extract.document import Document

_PRICE = re.compile(r"[$€£¥₹₽₩₺]\s?\d|\d\s?(?:[$€£円₽]|kr\b|zł|Kč|[,.:]-)|\b(?:kr\.?|CHF|EUR|USD)\s?\d|\d[.,]\d\d\b")
_TILE_CLASS = re.compile(r"product|\btile\b", re.IGNORECASE)
_MAX_TEXT = 600
_MAX_CLIMB = 4


def tile_hrefs(document: Document) -> set[str]:
    hrefs = set()
    for node in document.with_href:
        href = node.attributes.get("href")
        if href and href not in hrefs and node.tag == "a" and _is_in_tile(node, href):
            hrefs.add(href)
    return hrefs


def _is_in_tile(link: LexborNode, href: str) -> bool:
    block: LexborNode | None = link
    for _ in range(_MAX_CLIMB):
        if block is None or block.tag in ("body", "main", "nav", "ul", "ol", "table", "tbody"):
            return False
        text = block.text(strip=True, separator=" ")
        if len(text) > _MAX_TEXT:
            return False
        is_named = block.tag == "article" or _TILE_CLASS.search(block.attributes.get("class") or "")
        if _PRICE.search(text) or (is_named and block.css_first("img")):
            # A tile leads to its product first; its other links go to a brand or a cart.
            others = [node.attributes.get("href") for node in block.css("a[href]")]
            return len(set(others)) <= 4 and (others[0] == href or others.count(href) > 1)
        block = block.parent
    return False
