"""Read-only queries behind the broken table and the verdict of a check."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crawler.model.tasks import Cause, Role
from crawler.policy.retry import MAX_REDIRECTS
from crawler.store.database import Database, Row
from crawler.store.queries.listings import url_of
from crawler.store.scratch import spill


class DeadEnd(NamedTuple):
    """A URL that leads nowhere. From `role` on, the fields tell of the end of its redirects."""

    url: str
    url_id: int
    distance: int
    in_sitemap: int
    found_on: int | None
    text: str | None
    text_on: int | None
    role: Role
    status: int | None
    cause: Cause
    reason: str
    end: str | None  # None if it does not redirect


class Unread(NamedTuple):
    """A group of URLs that were not read, for one reason."""

    role: Role
    state: str  # failed or skipped
    cause: Cause
    status: int | None
    reason: str
    size: int


def dead_ends(database: Database, run: int) -> Iterator[DeadEnd]:
    """Yields what failed, other sites' URLs that we held back from, and all that redirects to either, by URL."""
    sql = f"""WITH RECURSIVE doomed (row_id, url_id, end_id, hops) AS (
            SELECT id, url_id, id, 0 FROM pages WHERE run = ? AND role NOT IN ('sitemap', 'feed') AND (state = 'failed'
                OR (state = 'skipped' AND role = 'external' AND cause NOT IN ('ignore', 'exclude', 'hook')))
            UNION ALL
            SELECT hop.id, hop.url_id, end_id, hops + 1 FROM doomed CROSS JOIN pages AS hop
            WHERE hop.run = ? AND hop.redirect_to = doomed.url_id AND hop.state = 'redirect' AND hops <= {MAX_REDIRECTS}
        )
        SELECT url, own.url_id, own.distance, own.in_sitemap, own.found_on, own.text, own.text_on,
            final.role, final.status, final.cause, final.reason, CASE WHEN hops > 0 THEN {url_of("final.url_id")} END
        FROM doomed JOIN pages AS own ON own.id = row_id JOIN pages AS final ON final.id = end_id
        JOIN urls ON urls.id = doomed.url_id WHERE own.guessed = 0 ORDER BY url"""
    return map(DeadEnd._make, database.stream(sql, run, run))


def unread(database: Database, run: int) -> Iterator[Unread]:
    """Yields the site's own pages and assets that failed or were skipped, in groups. Our own guesses are no part."""
    sql = """SELECT role, state, cause, status, reason, count(*) FROM pages
        WHERE run = ? AND role IN ('page', 'asset') AND state IN ('failed', 'skipped') AND guessed = 0
        GROUP BY role, state, cause, status, reason ORDER BY count(*) DESC, reason"""
    return map(Unread._make, database.stream(sql, run))


def fragment_lists(database: Database, run: int) -> Iterator[Row]:
    """Yields the id, distance and fragments blob of each page that was read."""
    sql = """SELECT url_id, distance, data FROM pages JOIN blobs ON blobs.id = fragments
        WHERE run = ? AND role = 'page' AND state = 'ok'"""
    return database.stream(sql, run)


def sorted_misses(database: Database, misses: Iterable[Row]) -> Iterator[Row]:
    """Takes links to missing anchors: URL, status, source's id, its distance, text.

    Gives each URL once, in order, with its status, the nearest source, that one's text, and the number of sources.
    """
    columns = {"url": database.types["sorted_text"], "status": "INTEGER", "source": "BIGINT", "distance": "BIGINT"}
    spill(database, "misses", columns | {"text": "TEXT"}, misses)
    return database.stream(
        f"""SELECT url, status, {url_of("source")}, text, sources FROM (
            SELECT url, status, source, text, count(*) OVER (PARTITION BY url) AS sources,
                row_number() OVER (PARTITION BY url ORDER BY distance, source) AS place FROM misses
        ) AS ranked WHERE place = 1 ORDER BY ranked.url"""
    )
