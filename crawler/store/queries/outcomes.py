"""Read-only queries behind the closing summary and `crawl why`."""

from typing import NamedTuple

from crawler.model.links import Links, link_kind
from crawler.packing import pack_ids
from crawler.policy.scope import is_login
from crawler.store.database import Database
from crawler.store.entry import CLICK


class Group(NamedTuple):
    state: str  # failed or skipped
    cause: str
    reason: str
    size: int


class Remarks(NamedTuple):
    in_sitemaps: int
    reached_from_sitemaps: int
    hook_errors: int
    shells: int
    cut_short: int
    first_shell: str | None


def problems(database: Database, run: int, most: int = 200) -> list[Group]:
    """What failed or was skipped, by reason, the most frequent first. A sitemap that was only guessed at aside."""
    sql = """SELECT state, cause, reason, role, count(*) FROM pages WHERE run = ? AND state IN ('failed', 'skipped')
        AND role NOT IN ('probe', 'feed') AND (role <> 'sitemap' OR (guessed = 0 AND cause <> 'feed') OR status >= 500)
        GROUP BY state, cause, reason, role ORDER BY cause = 'trap' DESC, count(*) DESC, reason LIMIT ?"""
    groups = [
        Group(state, cause, f"sitemap: {reason}" if role == "sitemap" else reason, size)
        for state, cause, reason, role, size in database.query(sql, run, most)
    ]
    return sorted(groups, key=lambda group: -group.size)


def remarks(database: Database, run: int) -> Remarks:
    sql = """SELECT count(*) FILTER (WHERE in_sitemap = 1),
            count(*) FILTER (WHERE in_sitemap = 1 AND state IN ('ok', 'redirect')),
            count(hook_error), count(*) FILTER (WHERE shell = 1), count(remark),
            min(CASE WHEN shell = 1 THEN (SELECT url FROM urls WHERE urls.id = url_id) END)
        FROM pages WHERE run = ? AND role = 'page'"""
    return Remarks(*database.query(sql, run)[0])


def behind_login(database: Database, run: int) -> int:
    """How many pages redirect to a login page."""
    sql = """SELECT url FROM pages JOIN urls ON urls.id = redirect_to
        WHERE run = ? AND redirect_to IS NOT NULL AND state = 'redirect' AND role = 'page'"""
    return sum(is_login(url) for (url,) in database.stream(sql, run))


def first_problem(database: Database, run: int) -> tuple[str, str] | None:
    """The URL and reason that best explain a run without a page."""
    sql = f"""SELECT url, reason FROM pages JOIN urls ON urls.id = url_id
        WHERE run = ? AND role = 'page' AND reason IS NOT NULL
        ORDER BY distance >= {CLICK} OR cause = 'products-only', state = 'skipped', pages.id LIMIT 1"""
    rows = database.query(sql, run)
    return (rows[0][0], rows[0][1]) if rows else None


def first_link_to(database: Database, run: int, target: int) -> tuple[str, str] | None:
    """A page that links to a URL without a row of its own, and the kind of link. One scan of all link lists."""
    sql = """SELECT url, data FROM pages JOIN blobs ON blobs.id = links JOIN urls ON urls.id = url_id WHERE run = ?"""
    packed = pack_ids([target])
    for url, data in database.stream(sql, run):
        if packed in data and target in (links := Links.unpacked(data)).ids:
            return url, link_kind(links.codes[links.ids.index(target)])
    return None
