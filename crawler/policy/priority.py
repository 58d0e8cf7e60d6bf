"""The order of the queue: products, then what may lead to them, then the rest. A lower rank goes first."""

import re

from crawler.policy.families import Family, Standing, Verdict

FIRST = -(10**9)  # start URLs, feeds and sitemaps
LAST = 10**9  # what is only checked

PRODUCT, _LIKELY, _PAGER, _UNKNOWN, _LISTING, _OTHER = range(6)
SAMPLED, DEFERRED, SUSPECT = 100, 1000, 2000

_PRODUCT_WORD = re.compile(r"/(?:produ[ck]t[oeis]*|produits?|items?|artikel|dp|p)(?:/|\.\w+\?)", re.IGNORECASE)
_ENOUGH_TO_JUDGE = 3


def of_family(family: Family, site: Family, verdict: Verdict) -> int:
    """Returns the rank of a family's URLs, apart from those that have reasons of their own."""
    if family.is_productive:
        return PRODUCT
    if verdict in (Verdict.DEFER, Verdict.STOP):
        return SUSPECT if family.hint.is_suspect else DEFERRED
    if family.kind == "pager" and site.new_products and family.without_use < _ENOUGH_TO_JUDGE:
        return _PAGER  # one list is read to its end before the next, which may then prove needless
    if family.new_products or family.fetched < _ENOUGH_TO_JUDGE:
        return _UNKNOWN
    if verdict is Verdict.SAMPLE:
        return SAMPLED
    return _LISTING if family.listings or family.useful else _OTHER


def of_url(url: str, url_id: int, family: Family, family_rank: int, standing: Standing) -> int:
    if standing.is_tile and not family.hint.is_variation:
        return PRODUCT
    if standing.is_tile and family.kind == "market":  # only its products can show what another market is worth
        return min(family_rank, DEFERRED - 1)
    if family_rank == _UNKNOWN and not family.fetched and looks_like_product(url):
        return _LIKELY
    return family_rank + (url_id & spread(family_rank))


def spread(rank: int) -> int:
    """Returns the bits of a URL's id that are added to this rank, so that samples come from all over a family."""
    return 63 if rank >= SAMPLED else 0


def in_order(order: str, depth: int, family: Family) -> int:
    """Returns the rank under --order breadth or depth."""
    return LAST if family.hint.is_suspect and not family.is_productive else depth if order == "breadth" else -depth


def looks_like_product(url: str) -> bool:
    return bool(_PRODUCT_WORD.search(url))
