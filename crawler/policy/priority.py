"""The order of the queue. A lower rank goes first."""

import re

FIRST = -(10**9)  # start URLs and sitemaps
LAST = 10**9  # suspected traps, and what is only checked

_PRODUCT, _LIKELY, _UNKNOWN, _LISTING, _BARREN = range(5)
_PRODUCT_WORD = re.compile(r"/(?:produ[ck]t[oeis]*|produits?|items?|artikel|dp|p)(?:/|\.\w+\?)", re.IGNORECASE)
_ENOUGH_TO_JUDGE = 4


def earned(fetched: int, with_products: int, with_tiles: int) -> int | None:
    """The rank that a URL shape has earned, or None while its pages say nothing clear."""
    if with_products * 2 > fetched:
        return _PRODUCT
    if with_products or fetched < _ENOUGH_TO_JUDGE:
        return None
    return _LISTING if with_tiles else _BARREN


def rank(order: str, url: str, depth: int, promising: bool, learnt: int | None) -> int:
    if order == "breadth":
        return depth
    if order == "depth":
        return -depth
    if learnt is not None:
        return learnt
    if promising:
        return _PRODUCT
    return _LIKELY if _PRODUCT_WORD.search(url) else _UNKNOWN


def of_shape(learnt: int | None) -> int:
    """For all queued URLs of a shape that has been judged anew."""
    return _UNKNOWN if learnt is None else learnt


def is_productive(learnt: int | None) -> bool:
    return learnt == _PRODUCT
