"""Finds the pages that must be read although a shop has a feed. Addresses come in batches."""

from collections.abc import Collection, Iterator
from itertools import chain, islice

from crawler import urls
from crawler.catalogue import shops
from crawler.model.tasks import GONE_STATUSES
from crawler.packing import fingerprint
from crawler.policy.scope import Patterns
from crawler.store import runs
from crawler.store.database import Database, Row
from crawler.store.presence import IS_KNOWN, SEEN, UNCHECKED
from crawler.store.queries.listings import url_of
from crawler.store.runs import Run
from crawler.store.scratch import empty_table

_BATCH = 1000
_IS_GONE = f"state = 'failed' AND (status IN {GONE_STATUSES} OR cause = 'soft-404')"
_ENDS_NOWHERE = f"""asked.state IN ('failed', 'redirect') AND EXISTS (SELECT 1 FROM pages WHERE pages.run = asked.run
    AND pages.url_id = coalesce(asked.redirect_to, asked.url_id) AND {_IS_GONE})"""
_IDENTIFIED = f"""SELECT url_id, {url_of("url_id")}, shop_product_id, shop_variant_id, sku, name, variant
    FROM catalogue JOIN products ON products.id = product_id WHERE run = ? AND {IS_KNOWN}"""


def pages_to_ask(database: Database, run: Run, shop: str) -> Iterator[list[str]]:
    """Yields the addresses of a shop at which only the page can tell what became of a product, after its feed."""
    found = _selected(database, "SELECT DISTINCT url_id FROM catalogue WHERE run = ? AND missing_variants > 0", run.id)
    if before := runs.ended_before(database, run):
        missing = _missing(database, run, before, shop)
        found = chain(found, missing, once_gone(database, run, before), _repriced(database, run, before))
    for addresses in found:
        yield [url for url in addresses if shops.with_feed(run.feeds, url) == shop]


def once_gone(database: Database, run: Run, before: Run) -> Iterator[list[str]]:
    """Yields the addresses that a feed newly gives although their pages were gone, as a cached feed does.

    One whose page the run has read is not among them.
    """
    sql = f"""SELECT url_id FROM (
            SELECT url_id FROM catalogue WHERE run = ? AND from_feed = 1
            EXCEPT SELECT url_id FROM catalogue WHERE run = ? AND carried IN ({SEEN}, {UNCHECKED})
        ) AS newcomer
        WHERE EXISTS (SELECT 1 FROM pages AS asked WHERE run IN (?) AND asked.url_id = newcomer.url_id
            AND {_ENDS_NOWHERE})
        AND NOT EXISTS (SELECT 1 FROM pages WHERE run = ? AND pages.url_id = newcomer.url_id
            AND state IN ('ok', 'redirect'))"""
    yield from _selected(database, sql, run.id, before.id, list(range(1, run.id)), run.id)


def unexplained_pages(database: Database, run: Run, shop: str) -> Iterator[list[str]]:
    """Yields the addresses that were skipped for a feed's sake, though it does not account for them.

    They lie in a folder of products and end as no product's address does, or a page that was asked for leads there.
    """
    empty_table(database, "parts", "part BIGINT PRIMARY KEY")
    for batch in _selected(database, "SELECT DISTINCT url_id FROM catalogue WHERE run = ?", run.id):
        parts = {part for url in batch if shops.with_feed(run.feeds, url) == shop for part in _parts(url)}
        database.insert("parts", ["part"], [(part,) for part in parts])
    skipped = "SELECT url_id FROM pages WHERE run = ? AND host = ? AND role = 'page' AND cause = 'feed'"
    collect = Patterns(run.settings.collect)
    for batch in _selected(database, skipped, run.id, shops.host(shop)):
        wanted = {url: _parts(url) for url in batch if not collect or collect.match(url)}
        sought = list({part for pair in wanted.values() for part in pair})
        known = {part for (part,) in database.query("SELECT part FROM parts WHERE part IN (?)", sought)}
        yield [url for url, (folder, end) in wanted.items() if folder in known and end not in known]
    led_to = "SELECT redirect_to FROM pages WHERE run = ? AND required = 1 AND state = 'redirect'"
    yield from _selected(database, f"{skipped} AND url_id IN ({led_to})", run.id, shops.host(shop), run.id)


def busy_hosts(database: Database, run: int, hosts: Collection[str]) -> set[str]:
    """Returns those of the hosts that have a request to come, or links that are yet to be followed."""
    conditions = "state = 'queued'", "state = 'waiting'", "lease IS NOT NULL", "unsettled = 1"  # each has an index
    tests = [f"EXISTS (SELECT 1 FROM pages WHERE run = {run} AND host = name AND {each})" for each in conditions]
    sql = f"SELECT name FROM hosts WHERE name IN (?) AND ({' OR '.join(tests)})"
    return {name for (name,) in database.query(sql, list(hosts))}


def gone_pages(database: Database, run: int) -> Iterator[list[str]]:
    """Yields the addresses of a feed's rows whose pages do not exist, or lead to one that does not."""
    sql = f"""SELECT DISTINCT catalogue.url_id FROM catalogue
        JOIN pages AS asked ON asked.run = catalogue.run AND asked.url_id = catalogue.url_id
        WHERE catalogue.run = ? AND from_feed = 1 AND {_ENDS_NOWHERE}"""
    yield from _selected(database, sql, run)


def unpriced_pages(database: Database, run: int, before: Run | None) -> Iterator[list[str]]:
    """Yields the addresses of products whose variants a feed has only named, where a price is yet to be read.

    So it is if the page has failed, or if the run before had one.
    """
    unpriced = """SELECT url_id FROM catalogue JOIN products ON products.id = product_id
        WHERE run = ? AND from_feed = 1 AND missing_variants > 0 AND price IS NULL"""
    if not database.query(f"{unpriced} LIMIT 1", run):
        return
    sql = f"""{unpriced} INTERSECT SELECT url_id FROM (
        SELECT url_id FROM pages WHERE run = ? AND state = 'failed'
        UNION SELECT url_id FROM catalogue JOIN products ON products.id = product_id
        WHERE run = ? AND {IS_KNOWN} AND price IS NOT NULL) AS awaited"""
    yield from _selected(database, sql, run, run, before.id if before else 0)


def unread_pages(database: Database, run: int) -> Iterator[list[str]]:
    """Yields the addresses of a feed's rows whose pages the run meant to read, and could not."""
    sql = """SELECT DISTINCT catalogue.url_id FROM catalogue
        JOIN pages ON pages.run = catalogue.run AND pages.url_id = catalogue.url_id
        WHERE catalogue.run = ? AND from_feed = 1 AND (state IN ('failed', 'queued', 'waiting', 'leased')
            OR (state = 'ok' AND products IS NULL))"""
    yield from _selected(database, sql, run)


def unchecked_pages(database: Database, run: int) -> Iterator[list[str]]:
    """Yields the addresses at which a run that has ended expected products, and neither saw nor removed any."""
    sql = f"SELECT url_id FROM catalogue WHERE run = ? AND {IS_KNOWN} GROUP BY url_id HAVING min(carried) > {SEEN}"
    yield from _selected(database, sql, run)


def _missing(database: Database, run: Run, before: Run, shop: str) -> Iterator[list[str]]:
    """Yields the addresses that have fewer rows than before, unless the feed gives those rows at other addresses."""
    sql = f"""SELECT url_id FROM catalogue WHERE run IN (?) AND {IS_KNOWN} GROUP BY url_id
        HAVING sum(CASE WHEN run = ? THEN 1 ELSE -1 END) < 0"""
    _select(database, sql, [run.id, before.id], run.id)
    if not database.query("SELECT 1 FROM to_ask LIMIT 1"):
        return
    empty_table(database, "fed", "mark BIGINT PRIMARY KEY")
    for rows in _batched(database.stream(f"{_IDENTIFIED} AND from_feed = 1", run.id)):
        marks = {mark for row in rows if shops.with_feed(run.feeds, row[1]) == shop for mark in _marks(row)}
        database.insert("fed", ["mark"], [(mark,) for mark in marks])
    empty_table(database, "lacking", "url_id BIGINT PRIMARY KEY")
    earlier = f"{_IDENTIFIED} AND url_id IN (SELECT to_ask.url_id FROM to_ask)"
    for rows in _batched(database.stream(earlier, before.id)):
        sought = [mark for row in rows for mark in _marks(row)]
        fed = {mark for (mark,) in database.query("SELECT mark FROM fed WHERE mark IN (?)", sought)}
        database.insert("lacking", ["url_id"], list({row[:1] for row in rows if fed.isdisjoint(_marks(row))}))
    yield from _addresses(database, "lacking")


def _marks(row: Row) -> list[int]:
    """Returns what tells a row from the shop's others at any address."""
    _, _, product_id, variant_id, sku, name, variant = row
    marks: list[Row] = []
    if product_id:
        marks.append(("label", product_id, variant))
    if product_id and variant_id:
        marks.append(("id", product_id, variant_id))
    if sku:
        marks.append(("sku", sku, name, variant))
    return [fingerprint(repr(each)) for each in marks]


def _repriced(database: Database, run: Run, before: Run) -> Iterator[list[str]]:
    """Yields the addresses where a feed lacks a price that another release read on the page.

    Only the page can tell whether the shop has changed the price, or that release misread it.
    """
    if runs.are_read_alike(before, run):
        return
    sql = f"""SELECT url_id FROM (
        SELECT url_id FROM catalogue JOIN products ON id = product_id
        WHERE price IS NOT NULL AND (run = ? OR (run = ? AND from_feed = 0 AND {IS_KNOWN}))
        GROUP BY url_id, price HAVING max(run) = ?) AS former
        INTERSECT SELECT url_id FROM catalogue WHERE run = ?"""
    yield from _selected(database, sql, run.id, before.id, before.id, run.id)


def _parts(url: str) -> tuple[int, int]:
    """Returns hashes of the folder and of the last step. Any page may lie at the top, so that is no folder."""
    path = urls.split(url)[2].partition("?")[0].rstrip("/")
    folder, _, end = path.rpartition("/")
    return fingerprint(f"{folder or path}/"), fingerprint(end)


def _batched(rows: Iterator[Row]) -> Iterator[list[Row]]:
    while batch := list(islice(rows, _BATCH)):
        yield batch


def _select(database: Database, sql: str, *parameters: object) -> None:
    empty_table(database, "to_ask", "url_id BIGINT PRIMARY KEY")
    database.query(f"INSERT INTO to_ask {sql}", *parameters)


def _selected(database: Database, sql: str, *parameters: object) -> Iterator[list[str]]:
    """Yields the addresses of the ids that the query gives. It runs once, as the caller may write between batches."""
    _select(database, sql, *parameters)
    yield from _addresses(database, "to_ask")


def _addresses(database: Database, table: str) -> Iterator[list[str]]:
    sql = f"SELECT url_id, {url_of('url_id')} FROM {table} WHERE url_id > ? ORDER BY url_id LIMIT {_BATCH}"
    after = -1
    while found := database.query(sql, after):
        after = found[-1][0]
        yield [url for _, url in found]
