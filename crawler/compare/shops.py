"""Reads a run's products for a comparison, shop by shop, and says what is amiss with the run."""

import sys
from collections import defaultdict
from typing import NamedTuple

from crawler import urls
from crawler.compare.items import Item
from crawler.store.database import Database
from crawler.store.queries import offers
from crawler.store.runs import Run
from crawler.text import counted

_STALE_DAYS = 8  # a weekly crawl never gets that old
_REPEATED = "currency", "tax", "availability", "brand", "doubt"


class Shops(NamedTuple):
    """The products of one run. The shops come in the order of the start URLs."""

    items: dict[str, list[Item]]
    warnings: list[str]


def read_shops(database: Database, run: Run) -> Shops:
    starts = list(dict.fromkeys(map(urls.site, run.settings.url)))
    items = defaultdict[str, list[Item]](list, {shop: [] for shop in starts})
    oldest = now = database.now()
    for *values, fetched_at in offers.offers(database, run.id):
        fields = dict(zip(offers.COLUMNS, values, strict=True))
        fields |= {name: sys.intern(fields[name]) for name in _REPEATED if fields[name]}
        items[urls.site(fields["url"])].append(Item(**fields))
        oldest = min(oldest, fetched_at)
    found = {shop: each for shop, each in items.items() if each}
    warnings = []
    if len(found) < len(starts):  # else a start URL has only moved
        warnings.append(f"no product of {', '.join(shop for shop in starts if shop not in found)} was found")
    if run.state != "finished":
        how = "stopped at its limit" if run.state == "limited" else "is not finished"
        warnings.append(f"run {run.id} {how}, so products may be missing")
    if (days := int(now - oldest) // 86400) >= _STALE_DAYS:
        warnings.append(f"its prices are stale, up to {counted(days, 'day')} old")
    return Shops(found, [f"The crawl in {database.name}: {warning}." for warning in warnings])
