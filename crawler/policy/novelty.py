"""Fingerprints of what a page holds, by which a crawl tells a new page from an old one at a new address."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from crawler import urls
from crawler.model.products import Product
from crawler.packing import fingerprint

_WORD = re.compile(r"[^\W_]+")
_NUMBER_OR_DATE = re.compile(
    r"\d|^(?:(?:jan|febr)(?:uary)?|feb|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?|(?:mon|tues|wednes|thurs|fri|satur|sun)day)$"
)


def of_text(visible_text: str, url: str, link_texts: Iterable[str]) -> int:
    """Returns a fingerprint of a page's own words.

    Numbers, dates, the words of its links and those that echo its address are left out. So all the empty months of a
    calendar have one fingerprint, and so have all the pages that only say "Results for" and link to other searches.
    """
    borrowed = _words(" ".join(link_texts)) | _words(unquote(urls.split(url)[2]))
    return fingerprint(" ".join(sorted(word for word in _words(visible_text) - borrowed if _is_lasting(word))))


def of_products(rows: Iterable[Product]) -> int:
    """Returns a fingerprint of what a page sells. The picture and the category may vary with the address."""
    told = ((row.name, row.variant, row.price, row.sku, row.gtin, row.product_id, row.extra) for row in rows)
    return fingerprint(" ".join(sorted(map(repr, told))))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(" ".join(set(text.split())).casefold()))


def _is_lasting(word: str) -> bool:
    return not _NUMBER_OR_DATE.search(word)
