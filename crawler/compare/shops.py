"""Reads a run's products for a comparison, shop by shop, and says what is amiss with the run."""

import sys
from collections import defaultdict
from typing import NamedTuple

from crawler import urls
from crawler.compare.items import Item
from crawler.notices import Notice
from crawler.store.database import Database
from crawler.store.queries import offers
from crawler.store.runs import Run

_STALE_DAYS = 8  # a weekly crawl never gets that old
_REPEATED = "currency", "tax", "availability", "brand", "doubt"


class Shops(NamedTuple):
    """The products of one run. The shops come in the order of the start URLs."""

    items: dict[str, list[Item]]
    warnings: list[str]
    of_first_site: list[str]  # the shops at the first start URL, at its subdomains, or where it has moved to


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
        warnings.append(
            Notice("comparison.no_products", state=database.name, shops=[shop for shop in starts if shop not in found])
        )
    if run.state != "finished":
        code = "comparison.run_limited" if run.state == "limited" else "comparison.run_unfinished"
        warnings.append(Notice(code, state=database.name, run=run.id))
    if (days := int(now - oldest) // 86400) >= _STALE_DAYS:
        warnings.append(Notice("comparison.stale", state=database.name, days=days))
    of_first_site = [shop for shop in found if run.sites.of_host(shop) == starts[0]]
    return Shops(found, list(map(str, warnings)), of_first_site)
