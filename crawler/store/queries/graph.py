"""Read-only queries behind the links table and the site maps."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crawler import urls
from crawler.model.links import KIND_CODES, Links
from crawler.policy.retry import MAX_REDIRECTS
from crawler.policy.scope import Scope
from crawler.store import contents
from crawler.store.database import Database, Row
from crawler.store.entry import CLICK
from crawler.store.queries.listings import url_of
from crawler.store.runs import Run
from crawler.store.scratch import spill

_SAMPLE = 50


class Node(NamedTuple):
    """A page as the site maps show it."""

    url: str
    state: str
    title: str | None
    reason: str | None
    redirect_to: str | None
    links: int | None  # a blob's id


class Candidate(NamedTuple):
    """A page, with all that decides whether it belongs in an XML sitemap."""

    url: str
    state: str
    status: int | None
    content_type: str | None
    indexable: int | None
    canonical: str | None
    last_modified: str | None
    fetched_at: int | None
    text_hash: int | None
    links: int | None
    title: str | None


def nodes(database: Database, run: int, depth: int | None = None, as_tree: bool = False) -> Iterator[Node]:
    """The pages within `depth` clicks, by URL. `as_tree` keeps /a/b next to /a, where /a-z would come between."""
    order = "replace(replace(substr(url, CASE WHEN url LIKE ? THEN 9 ELSE 8 END), '/', '  '), ?, ' !')"
    sql = f"""SELECT url, state, title, reason, {url_of("redirect_to")}, links FROM pages JOIN urls ON urls.id = url_id
        WHERE run = ? AND role = 'page' AND distance < ? ORDER BY {order if as_tree else "urls.url"}"""
    limit = 1 << 62 if depth is None else min(depth + 1, 1 << 32) * CLICK
    return map(Node._make, database.stream(sql, run, limit, *(("https:%", "?") if as_tree else ())))


def home_origin(database: Database, run: Run) -> str:
    """That of the first page that answered: a start URL, as the site itself spells it."""
    sql = f"""SELECT {url_of("url_id")} FROM pages WHERE run = ? AND role = 'page' AND state = 'ok'
        ORDER BY distance, id LIMIT 1"""
    return urls.origin(next((url for (url,) in database.query(sql, run.id)), run.settings.url[0]))


def link_lists(database: Database, run: int) -> Iterator[Row]:
    """The id, distance and packed links of each page that was read, in no order."""
    sql = """SELECT url_id, distance, data FROM pages JOIN blobs ON blobs.id = links
        WHERE run = ? AND role = 'page' AND state = 'ok'"""
    return database.stream(sql, run)


def candidates(database: Database, run: int) -> Iterator[Candidate]:
    """Pages with the same content come together, the one with the best claim to stand for them first."""
    sql = f"""SELECT {", ".join(Candidate._fields)} FROM pages JOIN urls ON urls.id = url_id
        WHERE run = ? AND role = 'page' ORDER BY text_hash, links, title, canonical IS NULL, length(url), url"""
    return map(Candidate._make, database.stream(sql, run))


def end_of_redirects(database: Database, run: int, url_id: int) -> tuple[int, int | None]:
    """Returns the id of the page that a URL leads to, and its status if it has answered."""
    status = None
    for _ in range(MAX_REDIRECTS + 1):
        sql = "SELECT redirect_to, status FROM pages WHERE run = ? AND url_id = ?"
        target, status = next(iter(database.query(sql, run, url_id)), (None, None))
        if target is None:
            break
        url_id = target
    return url_id, status


def sitemaps_of_other_sites(database: Database, run: Run) -> Counter[str]:
    """Counts by host the entries of those sitemaps that list nothing of this site. A few entries stand for each."""
    scope, hosts = Scope(run.settings, run.moved_to), Counter[str]()
    sql = """SELECT data FROM pages JOIN blobs ON blobs.id = links
        WHERE run = ? AND role = 'sitemap' AND state = 'ok'"""
    for (data,) in database.stream(sql, run.id):
        links = Links.unpacked(data)
        pages = [each for each, code in zip(links.ids, links.codes, strict=True) if code == KIND_CODES["page"]]
        listed = pages or links.ids
        sample = sorted(contents.urls_by_id(database, listed[:: len(listed) // _SAMPLE + 1]).values())
        # An index may well list sitemaps that are hosted elsewhere, and then they have rows.
        was_followed = not pages and any(end_of_redirects(database, run.id, each)[1] for each in listed[:_SAMPLE])
        if sample and not was_followed and not any(map(scope.holds, sample)):
            hosts[urls.site(sample[0])] += len(listed)
    return hosts


def sorted_locations(database: Database, locations: Iterable[tuple[str, str | None]]) -> Iterator[Row]:
    """Takes in all of these addresses, each with its date, and gives them back in order."""
    spill(database, "locations", {"url": database.types["sorted_text"], "modified": "TEXT"}, locations)
    return database.stream("SELECT url, modified FROM locations ORDER BY url")
