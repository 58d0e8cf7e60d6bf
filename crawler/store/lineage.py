"""Follows products from run to run. The rows of one product share a lineage, whatever else about it changes.

The catalogue of an ended run also has a row for each product that it expected and did not see: see `presence.py`.
A lineage never leaves its site.
"""

from collections import Counter

from crawler.model.tasks import GONE_STATUSES
from crawler.policy.retry import MAX_REDIRECTS
from crawler.policy.scope import Patterns, is_login
from crawler.store import catalogue, pairing, runs
from crawler.store.database import Database
from crawler.store.entry import CLICK, UNREACHED
from crawler.store.listed_pages import IS_LISTED_ONCE, note_listed_once
from crawler.store.presence import DOUBTED, DROPPED, HAS_LEFT, IS_KNOWN, LINEAGE, REMOVED, SEEN, UNCHECKED
from crawler.store.runs import Run
from crawler.store.scratch import count, empty_table
from crawler.store.site_index import SiteIndex, site_of

_FEWEST_IN_A_COLLAPSE = 10
_BATCH = 1000
_PLACE = "url_id, seen_on, product_id, position, standing, fetched_at, from_feed"
_PLACE_TYPES = """url_id BIGINT, seen_on BIGINT, product_id BIGINT, position INTEGER, standing INTEGER,
    fetched_at BIGINT, from_feed INTEGER"""
_PAGE = "SELECT 1 FROM pages WHERE pages.run = ? AND pages.url_id = {}"
_IS_GONE = f"state = 'failed' AND (status IN {GONE_STATUSES} OR cause = 'soft-404')"

_IS_SILENT = "products IS NULL AND is_retired = 0"


def is_collapse(before: int, after: int) -> bool:
    """Has a site lost so many products at once that it has more likely changed its pages than its range?"""
    return before - after >= _FEWEST_IN_A_COLLAPSE and after * 2 < before


def record(database: Database, run: Run) -> dict[str, int]:
    """Completes the catalogue of a run that ends. Returns the sites that have collapsed, with how many they lost."""
    forget(database, run)
    if (before := runs.ended_before(database, run)) is None:
        return {}
    collapsed = trace(database, run, before)
    database.query(
        f"""INSERT INTO catalogue (run, identity, lineage, carried, {_PLACE})
        SELECT ?, identity, lineage, carried, {_PLACE} FROM traced WHERE carried <> {SEEN} OR lineage <> identity
        ON CONFLICT (run, identity) DO UPDATE SET lineage = excluded.lineage, carried = excluded.carried,
        {", ".join(f"{name} = excluded.{name}" for name in _PLACE.split(", "))}""",
        run.id,
    )
    if count(database, "catalogue WHERE run = ? AND carried <> 0 AND group_id IS NOT NULL", run.id):
        catalogue.recount(database, run)
    return collapsed


def forget(database: Database, run: Run) -> None:
    """Undoes `record`."""
    if runs.ended_before(database, run) is None:
        return  # it did nothing, and these scans would hold up the resume of a large first run
    database.query(f"DELETE FROM catalogue WHERE run = ? AND carried <> {SEEN}", run.id)
    database.query("UPDATE catalogue SET lineage = NULL WHERE run = ? AND lineage IS NOT NULL", run.id)


def trace(database: Database, run: Run, before: Run) -> dict[str, int]:
    """Fills the temporary table `traced` with the catalogue that the run would have if it ended now.

    Returns what `record` does.
    """
    sites = SiteIndex(database, run, before)
    _list_present(database, run, before)
    _list_missing(database, before)
    _turn_to_source(database, run)
    _note_listed(database, run)
    _follow_redirects(database, run)
    _weigh_evidence(database, run, before)
    _doubt_listed(database, run, before)
    pairing.by_rules(database, pairing.FOR_MISSING)
    pairing.across_missing_variants(database, run.id, before.id)
    _spare_missing_variants(database, run)
    _hold_back_stand_ins(database, run, before)
    note_listed_once(database, before, run)
    collapsed = _carry_missing(database, before, sites)
    if count(database, "traced WHERE lineage IS NULL"):
        _list_removed(database, run)
        pairing.by_rules(database, pairing.FOR_RETURNING)
        # A newcomer's bare identity may be the lineage of a product that once looked like it.
        database.query("UPDATE traced SET lineage = identity - ? WHERE lineage IS NULL", run.id)
    return collapsed


def count_by_site(database: Database, source: str, *parameters: object) -> Counter[int]:
    """Counts rows by their number in the latest `SiteIndex`. `source` is what follows FROM."""
    return Counter(dict(database.query(f"SELECT {site_of('url_id')}, count(*) FROM {source} GROUP BY 1", *parameters)))


class ProductPages:
    """The pages on which the products of an ended run were last seen."""

    def __init__(self, database: Database, run: Run | None) -> None:
        self._database = database
        empty_table(database, "product_pages", "url_id BIGINT PRIMARY KEY")
        empty_table(database, "former_pages", "url_id BIGINT PRIMARY KEY")
        if run:
            removed = f"SELECT DISTINCT url_id FROM catalogue WHERE {HAS_LEFT} AND carried = {REMOVED}"
            database.query(f"INSERT INTO former_pages {removed}")
            source = "CASE WHEN from_feed = 1 OR seen_on IS NULL THEN url_id ELSE seen_on END"
            pages = f"SELECT DISTINCT {source} FROM catalogue WHERE run = ? AND {IS_KNOWN}"
            database.query(f"INSERT INTO product_pages {pages}", run.id)

    def among(self, url_ids: list[int]) -> set[int]:
        return {row[0] for row in self._database.query("SELECT url_id FROM product_pages WHERE url_id IN (?)", url_ids)}

    def former_among(self, url_ids: list[int]) -> set[int]:
        """Returns the addresses from which a product was once removed."""
        return {row[0] for row in self._database.query("SELECT url_id FROM former_pages WHERE url_id IN (?)", url_ids)}


def _list_present(database: Database, run: Run, before: Run) -> None:
    empty_table(database, "traced", f"identity BIGINT PRIMARY KEY, lineage BIGINT, carried INTEGER, {_PLACE_TYPES}")
    database.query(
        f"""INSERT INTO traced SELECT identity, (
            SELECT {LINEAGE} FROM catalogue WHERE run = ? AND identity = present.identity AND {IS_KNOWN}
        ), {SEEN}, {_PLACE} FROM catalogue AS present WHERE run = ? AND carried = {SEEN}""",
        before.id,
        run.id,
    )


def _empty_sought(database: Database) -> None:
    """Readies `sought`, for the earlier products that have no present row yet.

    One is `gone` if the run has evidence that it is, and `sure` if that evidence needs no second run. Not even a second
    run is enough while it is `listed`.
    """
    verdict = "leads_to BIGINT, gone INTEGER, sure INTEGER, listed INTEGER"
    columns = f"lineage BIGINT PRIMARY KEY, identity BIGINT, carried INTEGER, {verdict}, {_PLACE_TYPES}"
    empty_table(database, "sought", columns)


def _list_missing(database: Database, before: Run) -> None:
    _empty_sought(database)
    database.query(
        f"""INSERT INTO sought SELECT {LINEAGE}, identity, carried, url_id, 0, 0, 0, {_PLACE} FROM catalogue
        WHERE run = ? AND {IS_KNOWN}
        AND NOT EXISTS (SELECT 1 FROM traced WHERE traced.identity = catalogue.identity)""",
        before.id,
    )


def _list_removed(database: Database, run: Run) -> None:
    _empty_sought(database)
    database.query(
        f"""INSERT INTO sought SELECT lineage, identity, carried, url_id, 1, 1, 0, {_PLACE} FROM catalogue
        WHERE run < ? AND {HAS_LEFT} ORDER BY run DESC ON CONFLICT DO NOTHING""",
        run.id,
    )
    database.query("DELETE FROM sought WHERE lineage IN (SELECT traced.lineage FROM traced)")


def _turn_to_source(database: Database, run: Run) -> None:
    """Lets the page that showed a product last time speak for it, where its own address was not asked for."""
    answered = "AND state IN ('ok', 'redirect', 'failed')"
    database.query(
        f"""UPDATE sought SET leads_to = seen_on WHERE seen_on <> url_id
        AND NOT EXISTS ({_PAGE.format("sought.url_id")} {answered})
        AND EXISTS ({_PAGE.format("seen_on")} {answered} AND role = 'page')""",
        *(run.id, run.id),
    )


def _note_listed(database: Database, run: Run) -> None:
    """Marks the products whose pages a link, a sitemap or the user still names. A run that reads no list marks all."""
    is_named = "TRUE" if run.policy.only_revisits else f"distance < {UNREACHED}"
    database.query(f"UPDATE sought SET listed = 1 WHERE EXISTS ({_PAGE.format('leads_to')} AND {is_named})", run.id)


def _follow_redirects(database: Database, run: Run) -> None:
    redirect = "SELECT redirect_to FROM pages WHERE run = ? AND pages.url_id = leads_to AND state = 'redirect'"
    for _ in range(MAX_REDIRECTS):
        if not count(database, f"sought WHERE EXISTS ({redirect})", run.id):
            return
        database.query(f"UPDATE sought SET leads_to = ({redirect}), sure = 1 WHERE EXISTS ({redirect})", run.id, run.id)


def _weigh_evidence(database: Database, run: Run, before: Run) -> None:
    """Marks a product as gone if its page is, or if the page was searched for products in full.

    A page that merely shows none may be a passing notice in the shop's own template, so it is not sure.
    """
    page = _PAGE.format("leads_to")
    was_searched = "state = 'ok' AND text_hash IS NOT NULL AND hook_error IS NULL AND remark IS NULL AND shell = 0"
    database.query(f"UPDATE sought SET gone = 1 WHERE EXISTS ({page} AND {was_searched})", run.id)
    _spare_unread(database, run)
    database.query(f"UPDATE sought SET gone = 1, sure = 1 WHERE EXISTS ({page} AND {_IS_GONE})", run.id)
    # What only an earlier release took for a product must go in the run whose changes allow for that.
    is_silent = _IS_SILENT if runs.are_read_alike(before, run) else "FALSE"
    database.query(f"UPDATE sought SET sure = 1 WHERE NOT EXISTS ({page} AND {is_silent})", run.id)


def _doubt_listed(database: Database, run: Run, before: Run) -> None:
    """Keeps the mark `listed` only where the page that came in the product's place may be a notice.

    A listing and the start page are none, and nor is another page of the shop to which the product redirects.
    """
    if not count(database, "sought WHERE listed = 1"):
        return
    start_pages = f"""SELECT host, text_hash FROM pages WHERE run = ? AND distance < {CLICK} AND text_hash IS NOT NULL
        AND url_id NOT IN (SELECT url_id FROM sought)"""
    is_only_a_target = """EXISTS (SELECT 1 FROM pages AS hop
        WHERE hop.run = pages.run AND hop.url_id = pages.found_on AND hop.state = 'redirect')"""
    may_be_a_notice = f"""state = 'ok' AND {_IS_SILENT} AND listing IS NULL AND (host, text_hash) NOT IN ({start_pages})
        AND (pages.url_id IN (sought.url_id, sought.seen_on) OR {is_only_a_target})"""
    page = _PAGE.format("leads_to")
    database.query(f"UPDATE sought SET listed = 0 WHERE NOT EXISTS ({page} AND {may_be_a_notice})", run.id, run.id)
    if runs.are_read_alike(before, run):
        database.query("UPDATE sought SET sure = 0 WHERE listed = 1")


def _spare_unread(database: Database, run: Run) -> None:
    """Takes back the evidence of a login page, and of a page that the user collects nothing from."""
    collect = Patterns(run.settings.collect)
    sql = """SELECT lineage, (SELECT url FROM urls WHERE id = leads_to) FROM sought
        WHERE gone = 1 AND lineage > ? ORDER BY lineage LIMIT ?"""
    after = -(2**62)
    while rows := database.query(sql, after, _BATCH):
        after = rows[-1][0]
        if unread := [lineage for lineage, url in rows if is_login(url) or (collect and not collect.match(url))]:
            database.query("UPDATE sought SET gone = 0 WHERE lineage IN (?)", unread)


def _spare_missing_variants(database: Database, run: Run) -> None:
    """Takes back the evidence of a page that does not give all its variants."""
    partial = f"SELECT url_id FROM catalogue WHERE run = ? AND carried = {SEEN} AND missing_variants > 0"
    if count(database, "sought WHERE gone = 1"):
        database.query(f"UPDATE sought SET gone = 0 WHERE url_id IN ({partial})", run.id)


def _hold_back_stand_ins(database: Database, run: Run, before: Run) -> None:
    """Keeps a product's old price while the page that gave it fails, so that another address's is no change."""
    source = "coalesce(earlier.seen_on, earlier.url_id)"
    has_failed = f"role = 'page' AND state = 'failed' AND ({_IS_GONE}) IS NOT TRUE"
    empty_table(database, "held", f"lineage BIGINT PRIMARY KEY, {_PLACE_TYPES}")
    database.query(
        f"""INSERT INTO held SELECT {LINEAGE}, {_PLACE} FROM catalogue AS earlier WHERE run = ? AND {IS_KNOWN}
        AND EXISTS ({_PAGE.format(source)} AND {has_failed}) ON CONFLICT DO NOTHING""",
        *(before.id, run.id),
    )
    if not count(database, "held"):
        return
    offer = "(SELECT coalesce(price, '') || coalesce(currency, '') FROM products WHERE id = {}.product_id)"
    database.query(
        f"""UPDATE traced SET carried = {UNCHECKED},
        ({_PLACE}) = (SELECT {_PLACE} FROM held WHERE held.lineage = traced.lineage)
        WHERE from_feed = 0 AND EXISTS (SELECT 1 FROM held WHERE held.lineage = traced.lineage
            AND {offer.format("held")} <> {offer.format("traced")})"""
    )


def _carry_missing(database: Database, before: Run, sites: SiteIndex) -> dict[str, int]:
    """Gives each product that is still sought its row. Returns the sites that have collapsed, with their losses."""
    lost = count_by_site(database, f"sought WHERE gone = 1 AND carried <> {DOUBTED}")
    collapsed = []
    if lost.total() >= _FEWEST_IN_A_COLLAPSE:
        expected = count_by_site(database, f"catalogue WHERE run = ? AND carried IN ({SEEN}, {UNCHECKED})", before.id)
        left = count_by_site(database, "traced") + count_by_site(database, "sought WHERE gone = 0")
        collapsed = [site for site in lost if is_collapse(expected[site], left[site])]
    site = site_of("url_id")
    database.query(
        f"""INSERT INTO traced SELECT identity, lineage, CASE
            WHEN {site} IN (?) THEN {DROPPED}
            WHEN gone = 0 AND {IS_LISTED_ONCE} THEN {DROPPED}
            WHEN gone = 0 THEN {UNCHECKED}
            WHEN carried = {DOUBTED} AND listed = 1 THEN {DOUBTED}
            WHEN carried = {DOUBTED} THEN {REMOVED}
            WHEN sure = 0 OR {site} IN (?) THEN {DOUBTED}
            ELSE {REMOVED} END, {_PLACE} FROM sought""",
        sites.dropped(),
        collapsed,
    )
    return {sites.names[site]: lost[site] for site in collapsed}
