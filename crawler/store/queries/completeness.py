"""Sets a run's catalogue against what the shop says it has, and finds the rows that need a look."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter

from crawler import urls
from crawler.catalogue import shops
from crawler.model.links import Links
from crawler.model.products import PRODUCT_FIELDS
from crawler.model.status import Finding
from crawler.policy.sitemap_names import is_of_products
from crawler.store.contents import blobs_by_id, urls_by_id
from crawler.store.database import Database, Row
from crawler.store.entry import CLICK
from crawler.store.presence import IS_KNOWN, SEEN
from crawler.store.queries import listings
from crawler.store.queries.listings import url_of
from crawler.store.runs import STOCK_UNCHECKED, Run, ended_before
from crawler.store.scratch import count, empty_table, spill
from crawler.store.site_index import SiteIndex, site_of

COLUMNS = "price", "currency", "availability", "sku", "gtin", "brand", "category"  # that a user would miss
_URL, _SITE = url_of("url_id"), site_of("url_id")
_SEEN = f"catalogue WHERE run = ? AND carried = {SEEN}"
_ROWS = f"catalogue JOIN products ON products.id = product_id WHERE run = ? AND carried = {SEEN}"
_PAGE_NUMBER = re.compile(r"[?&](?:[\w-]*page\w*|p|pg|start|offset|seite|side)=\d+|/(?:page|seite|side)[-_/]?\d+", re.I)
_BY_CHOICE = (
    "exclude", "include", "ignore", "hook", "depth", "scope", "products-only", "feed", "catalogue", "category", "trap",
    "market",
)  # fmt: skip
_IS_LOST = "state = 'failed' AND coalesce(status, 0) NOT IN (404, 410) AND cause <> 'soft-404'"
_MOST_OF_A_KIND = 5  # for each site


def findings(database: Database, run: Run) -> list[Finding]:
    """Returns each sign that products are missing or that rows are unsure. It reads the whole run."""
    if run.policy.checks_links:
        return []
    survey = _Survey(database, run)
    found = [*survey.missing_variants(), *survey.feeds(), *survey.lost_pages(), *survey.lost_sitemaps()]
    found += [Finding("stock", run.tally[STOCK_UNCHECKED])] if run.tally[STOCK_UNCHECKED] else []
    found += [Finding("site", 0, example=site, detail=reason) for site, reason in run.unreached.items()]
    if run.is_cut_short:
        found.append(Finding("limit", run.tally["page queued"]))
    else:
        found += [*survey.short_listings(), *survey.short_sitemaps()]
    return [*found, *survey.doubts(), *survey.empty_columns()]


class _Survey:
    """The checks of one run. Each judges every site by itself."""

    def __init__(self, database: Database, run: Run) -> None:
        self._database = database
        self._run = run
        self._sites = SiteIndex(database, run, run)
        sql = f"SELECT {_SITE}, count(*), count(DISTINCT group_id) FROM {_SEEN} GROUP BY 1"
        counts = database.query(sql, run.id)
        self._rows = Counter({site: rows for site, rows, _ in counts})
        self._products = Counter({site: products for site, _, products in counts})

    def missing_variants(self) -> Iterator[Finding]:
        sql = f"""SELECT sum(missing_variants), count(*), min({_URL}) FROM {_SEEN} AND missing_variants > 0
            GROUP BY {_SITE} ORDER BY 3"""
        for variants, products, example in self._database.query(sql, self._run.id):
            yield Finding("variants", variants, products, example)

    def feeds(self) -> Iterator[Finding]:
        for shop, feed in self._run.feeds.items():
            start = f"https://{shop}"
            if feed["state"] != "failed" and feed["has_rows"] and not feed["confirmed"]:
                yield Finding("unconfirmed feed", feed["given"], example=shop)
            elif self._has_read_all_pages(start) and not self._run.is_cut_short:
                rows, stated = self._rows[self._site(start)], feed["total"] or 0
                if rows < stated:
                    yield Finding("feed", rows, stated, shop)

    def lost_pages(self) -> Iterator[Finding]:
        """Yields the product pages that could not be fetched, and whose products came no other way."""
        database, run = self._database, self._run
        lost = f"pages WHERE run = ? AND promising = 1 AND {_IS_LOST}"
        if not count(database, lost, run.id):
            return
        empty_table(database, "shown", "url_id BIGINT PRIMARY KEY")
        database.query(f"INSERT INTO shown SELECT DISTINCT url_id FROM {_SEEN}", run.id)
        if before := ended_before(database, run):  # the old addresses of products that have moved
            database.query(
                f"""INSERT INTO shown SELECT url_id FROM (
                    SELECT url_id FROM catalogue WHERE run = ? AND {IS_KNOWN}
                    EXCEPT SELECT url_id FROM catalogue WHERE run = ?) AS vacated WHERE TRUE ON CONFLICT DO NOTHING""",
                *(before.id, run.id),
            )
        sql = f"""SELECT count(*), min({_URL}) FROM {lost}
            AND NOT EXISTS (SELECT 1 FROM shown WHERE shown.url_id = pages.url_id) GROUP BY host ORDER BY 2"""
        for number, example in database.query(sql, run.id):
            yield Finding("failed pages", number, example=example)

    def lost_sitemaps(self) -> Iterator[Finding]:
        sql = f"""SELECT count(*), min({_URL}) FROM pages
            WHERE run = ? AND role = 'sitemap' AND state = 'failed' AND guessed = 0 GROUP BY host ORDER BY 2"""
        for number, example in self._database.query(sql, self._run.id):
            yield Finding("failed sitemaps", number, example=example)

    def short_listings(self) -> Iterator[Finding]:
        """Yields those that show fewer products than they state, where the products found elsewhere are too few."""
        database, settings = self._database, self._run.settings
        columns = {"site": "INTEGER", "list": "TEXT", "url": database.types["sorted_text"], "stated": "BIGINT"}
        spill(database, "listed", columns | {"more": "INTEGER", "tile": "BIGINT", "page": "BIGINT"}, self._listed())
        tiles: dict[int, int] = dict(database.query("SELECT site, count(DISTINCT tile) FROM listed GROUP BY site"))
        is_narrowed = bool(settings.include or settings.exclude or settings.max_depth is not None)
        sql = f"""SELECT site, count(DISTINCT tile), max(stated), min(listed.url), max(more),
                count(CASE WHEN state IN ('failed', 'skipped') AND guessed = 0 THEN 1 END),
                count(CASE WHEN state = 'ok' THEN 1 END)
            FROM listed LEFT JOIN pages ON pages.run = ? AND pages.url_id = page GROUP BY site, list
            HAVING max(stated) > count(DISTINCT tile) AND count(CASE WHEN cause IN {_BY_CHOICE} THEN 1 END) = 0
            ORDER BY max(stated) - count(DISTINCT tile) DESC, min(listed.url)"""
        named = Counter[int]()
        for site, shown, stated, url, loads_more, unread, read in database.stream(sql, self._run.id):
            elsewhere = max(0, self._products[site] - tiles[site])
            is_paged_through = read and not unread and not loads_more
            exceeds_catalogue = stated > self._rows[site] and not is_narrowed
            if stated > shown + elsewhere and (exceeds_catalogue or not is_paged_through):
                named[site] += 1
                if named[site] <= _MOST_OF_A_KIND:
                    yield Finding("listing", shown, stated, url, "loads more" if loads_more else None)

    def short_sitemaps(self) -> Iterator[Finding]:
        """A sitemap of products states their number. Its pages that give none are a gap, unless they are listings."""
        database, run = self._database, self._run
        if run.settings.collect or run.settings.hooks:
            return
        sql = f"SELECT {_URL}, links FROM pages WHERE run = ? AND role = 'sitemap' AND links IS NOT NULL"
        tally = f"""SELECT count(products), count(*), min(CASE WHEN products IS NULL THEN {_URL} END)
            FROM pages WHERE run = ? AND url_id IN (?) AND (listing IS NULL OR products IS NOT NULL)
            AND (text_hash IS NOT NULL OR cause = 'robots') AND distance >= {CLICK}"""
        short: defaultdict[int, list[Row]] = defaultdict(list)
        for url, blob in database.query(sql, run.id):
            if is_of_products(url) and self._has_read_all_pages(url):
                ids = Links.unpacked(blobs_by_id(database, [blob])[blob]).ids
                [counts] = database.query(tally, run.id, ids)
                if counts[0] < counts[1]:
                    short[self._site(url)].append(counts)
        for site in sorted(short):
            with_products, pages, examples = zip(*short[site], strict=True)
            yield Finding("sitemap", sum(with_products), sum(pages), min(examples))

    def doubts(self) -> Iterator[Finding]:
        if not self._run.tally["doubts"]:
            return
        sql = f"""SELECT {_SITE}, doubt, count(*), min({_URL}) FROM {_ROWS} AND doubt IS NOT NULL
            GROUP BY 1, 2 ORDER BY 1, 3 DESC, 2"""
        for site, counts in groupby(self._database.query(sql, self._run.id), itemgetter(0)):
            for _, doubt, number, example in islice(counts, _MOST_OF_A_KIND):
                yield Finding("doubt", number, self._rows[site], example, doubt)

    def empty_columns(self) -> Iterator[Finding]:
        """Yields the columns that are mostly empty. A price or a currency is named if it lacks anywhere."""
        lacks = {name: f"{name} IS NULL" for name in COLUMNS} | {"currency": "currency IS NULL AND price IS NOT NULL"}
        own = [name for name in self._run.settings.field if name not in PRODUCT_FIELDS]
        lacks |= dict.fromkeys(own, "extra IS NULL OR replace(extra, ?, '') <> extra")
        empty_cells = [json.dumps({name: None})[1:-1] for name in own for _ in ("count", "example")]
        cells = [
            f"count(CASE WHEN {lack} THEN 1 END), min(CASE WHEN {lack} THEN url_id END)" for lack in lacks.values()
        ]
        sql = f"SELECT {_SITE}, {', '.join(cells)} FROM {_ROWS} GROUP BY 1 ORDER BY 1"
        for site, *counts in self._database.query(sql, *empty_cells, self._run.id):
            rows = self._rows[site]
            examples = urls_by_id(self._database, filter(None, counts[1::2]))
            for name, empty, example in zip(lacks, counts[::2], counts[1::2], strict=True):
                if empty > (0 if name in ("price", "currency") else rows / 2):
                    yield Finding("column", empty, rows, examples[example], name)

    def _listed(self) -> Iterator[Row]:
        """Yields a row for each tile and each other page of a listing, under a name that all its pages share."""
        for url_id, url, listing in listings.of_run(self._database, self._run.id):
            if self._has_read_all_pages(url):
                name = _PAGE_NUMBER.sub("", urls.key(url).replace("?", "&")).rstrip("/")
                whole = self._site(url), name, url, listing.stated, int(listing.loads_more)
                yield from ((*whole, tile, None) for tile in listing.tiles)
                yield from ((*whole, None, page) for page in listing.pages if page != url_id)

    def _site(self, url: str) -> int:
        return self._sites.number(self._sites.of(url))

    def _has_read_all_pages(self, url: str) -> bool:
        """Has the shop at this URL been read to the end by its pages, with no feed that vouches for the whole?"""
        if self._run.sites.of(url) in self._run.unreached:
            return False
        shop = shops.with_feed(self._run.feeds, url)
        return not shop or self._run.feeds[shop]["state"] == "failed" or self._run.feeds[shop].get("is_cut", False)
