"""Read-only queries behind the changes table."""

from collections.abc import Iterator
from typing import NamedTuple

from crawler.store import lineage, runs
from crawler.store.database import Database
from crawler.store.listed_pages import IS_LISTED_ONCE, note_listed_once
from crawler.store.presence import DOUBTED, HAS_LEFT, IS_KNOWN, LINEAGE, REMOVED, SEEN
from crawler.store.runs import Run
from crawler.store.scratch import count, empty_table
from crawler.store.site_index import SiteIndex, site_of

_ABOUT = "variant", "name", "sku", "gtin"
_DIFFERING = """url_id BIGINT, old_product BIGINT, new_product BIGINT, carried INTEGER,
    seen_on BIGINT, overruled_price TEXT, from_feed INTEGER, line BIGINT, last_product BIGINT"""
_WITH_VALUES = """differing LEFT JOIN products AS earlier ON earlier.id = coalesce(old_product, last_product)
    LEFT JOIN products AS later ON later.id = new_product"""


class Difference(NamedTuple):
    """A product that is not the same in two runs, or a page without products whose text is not."""

    kind: str  # new, back, removed, both, unchecked, doubted or content
    site: int  # its number, for `Differences.sites`
    url: str
    variant: str
    name: str
    sku: str
    gtin: str
    old_price: str | None
    new_price: str | None
    old_currency: str | None
    new_currency: str | None
    old_availability: str | None
    new_availability: str | None
    is_reread: bool  # only a newer release's way of reading made the difference
    is_price_reread: bool  # likewise, for the price alone
    lineage: int | None


class Size(NamedTuple):
    """How many products a site had and has."""

    known_before: int
    found: int
    doubted: int


class Differences:
    """What differs between two runs. It lasts until the next one is made on the same connection."""

    def __init__(self, database: Database, old: Run, new: Run) -> None:
        """`old` has ended, and is the earlier of the two."""
        self._database, self._old, self._new = database, old, new
        self.are_read_alike = runs.are_read_alike(old, new)
        later = f"seen_on, overruled_price, from_feed FROM catalogue WHERE run = {new.id} AND"
        self._present = f"catalogue WHERE run = {new.id} AND carried = {SEEN}"
        if not new.has_ended:
            self._present = f"traced WHERE carried = {SEEN}"
            lineage.trace(database, new, runs.ended_before(database, new) or old)
            later = "NULL, NULL, 0 FROM traced WHERE"
        self.sites = SiteIndex(database, new, old)
        empty_table(database, "differing", _DIFFERING)
        database.query(
            f"""INSERT INTO differing
            SELECT coalesce(max(new_url), max(old_url)), max(old_product), max(new_product), max(carried),
                max(seen_on), max(overruled_price), max(from_feed), line, NULL FROM (
                SELECT {LINEAGE} AS line, url_id AS old_url, product_id AS old_product,
                    NULL AS new_url, NULL AS new_product, {SEEN} AS carried,
                    CAST(NULL AS BIGINT) AS seen_on, CAST(NULL AS TEXT) AS overruled_price, 0 AS from_feed
                FROM catalogue WHERE run = ? AND {IS_KNOWN}
                UNION ALL SELECT {LINEAGE}, NULL, NULL, url_id, product_id, carried, {later} {IS_KNOWN}
            ) AS sides GROUP BY line
            HAVING count(*) = 1 OR max(old_product) <> max(new_product) OR max(carried) <> {SEEN}""",
            old.id,
        )
        self._keep_to_sites_of_both()
        self._keep_to_addresses_of_both()
        self._find_returning()

    def sizes(self) -> dict[int, Size]:
        """Returns the size of each site that both runs track, by its number."""
        known = lineage.count_by_site(self._database, f"catalogue WHERE run = ? AND {IS_KNOWN}", self._old.id)
        found = lineage.count_by_site(self._database, self._present)
        doubted = lineage.count_by_site(self._database, f"differing WHERE carried = {DOUBTED}")
        dropped = self.sites.dropped()
        return {site: Size(known[site], found[site], doubted[site]) for site in sorted(known) if site not in dropped}

    def currencies(self) -> list[tuple[str, str, int]]:
        """Each change of currency, with the number of products that made it."""
        return self._database.query(
            f"""SELECT earlier.currency, later.currency, count(*) FROM {_WITH_VALUES}
            WHERE earlier.currency <> later.currency AND carried = {SEEN} AND last_product IS NULL
            GROUP BY earlier.currency, later.currency ORDER BY 3 DESC, 1, 2"""
        )

    def __iter__(self) -> Iterator[Difference]:
        # The old text of a page that the old run could not read is the last that is known.
        sql = f"""SELECT CASE WHEN carried = {DOUBTED} THEN 'doubted' WHEN carried <> {SEEN} THEN 'unchecked'
                WHEN last_product IS NOT NULL THEN 'back' WHEN old_product IS NULL THEN 'new'
                WHEN new_product IS NULL THEN 'removed' ELSE 'both' END, {site_of("url_id")},
                (SELECT url FROM urls WHERE urls.id = url_id), {", ".join(map(_latest, _ABOUT))},
                earlier.price, later.price, earlier.currency, later.currency, earlier.availability, later.availability,
                {self._reread()}, line
            FROM {_WITH_VALUES}
            UNION ALL SELECT 'content', 0, (SELECT url FROM urls WHERE urls.id = later.url_id),
                '', coalesce(later.title, ''), '', '', NULL, NULL, NULL, NULL, NULL, NULL, FALSE, FALSE, NULL
            FROM pages AS later JOIN pages AS visit ON visit.run = ? AND visit.url_id = later.url_id
            JOIN pages AS earlier ON earlier.id = CASE WHEN visit.state = 'ok' THEN visit.id ELSE visit.previous END
            WHERE later.run = ? AND later.role = 'page' AND later.state = 'ok' AND later.text_hash <> earlier.text_hash
                AND later.products IS NULL AND earlier.products IS NULL
            ORDER BY 3, 4, 5, 6, 1"""
        return map(Difference._make, self._database.stream(sql, self._old.id, self._new.id))

    def _keep_to_sites_of_both(self) -> None:
        """Leaves out a site that the user has dropped, and the range of one that they have added."""
        site = site_of("url_id")
        self._database.query(
            f"DELETE FROM differing WHERE {site} IN (?) OR (old_product IS NULL AND {site} IN (?))",
            self.sites.dropped(),
            self.sites.added_since(self._old),
        )

    def _keep_to_addresses_of_both(self) -> None:
        """Leaves out the products of an address that the user has taken off their list, or has put on it."""
        database, old, new = self._database, self._old, self._new
        earlier = f"catalogue WHERE run = {old.id} AND {IS_KNOWN}"
        for run, other, rows, missing in (old, new, earlier, "new_product"), (new, old, self._present, "old_product"):
            note_listed_once(database, run, other)
            if count(database, "listed_once"):
                lineages = f"SELECT {LINEAGE} FROM {rows} AND {IS_LISTED_ONCE}"
                database.query(f"DELETE FROM differing WHERE {missing} IS NULL AND line IN ({lineages})")

    def _find_returning(self) -> None:
        """Gives each new product that the shop has had before the values that it had last."""
        database = self._database
        if not count(database, "differing WHERE old_product IS NULL"):
            return
        empty_table(database, "departed", "lineage BIGINT PRIMARY KEY, product_id BIGINT")
        database.query(
            f"""INSERT INTO departed SELECT lineage, product_id FROM catalogue
            WHERE run <= ? AND {HAS_LEFT} AND carried = {REMOVED} ORDER BY run DESC ON CONFLICT DO NOTHING""",
            self._old.id,
        )
        database.query(
            """UPDATE differing SET last_product = (SELECT product_id FROM departed WHERE lineage = line)
            WHERE old_product IS NULL"""
        )

    def _reread(self) -> str:
        """Returns SQL for the two signs that the shop is as it was, and only the code that reads it is not."""
        if self.are_read_alike:
            return "FALSE, FALSE"
        old, new = self._old, self._new

        def was_read(run: Run, proviso: str = "TRUE") -> str:
            return f"""EXISTS (SELECT 1 FROM pages AS page WHERE page.run = {run.id} AND page.state = 'ok'
                AND page.url_id IN (differing.url_id, differing.seen_on) AND {proviso})"""

        same_tag = f"page.etag = (SELECT etag FROM pages WHERE run = {old.id} AND url_id = page.url_id)"
        had_feeds = [self.sites.number(self.sites.of(f"https://{name}/")) for name in old.feeds]
        is_by_new_feed = f"from_feed = 1 AND {site_of('url_id')} NOT IN ({', '.join(map(str, [-1, *had_feeds]))})"
        return f"""CASE WHEN old_product IS NULL THEN {was_read(old)} OR ({is_by_new_feed})
                WHEN new_product IS NULL OR carried = {DOUBTED} THEN {was_read(new)}
                ELSE carried = {SEEN} AND {was_read(new, same_tag)} END,
            earlier.price IS NULL OR coalesce(earlier.price = overruled_price, FALSE)"""


def _latest(column: str) -> str:
    return f"coalesce(CASE WHEN new_product IS NULL THEN earlier.{column} ELSE later.{column} END, '')"
