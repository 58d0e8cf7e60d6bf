"""Follows products from run to run. The rows of one product share a lineage, whatever else about it changes.

The catalogue of an ended run also has a row for each product that it expected and did not see; `carried` says why.
"""

from typing import NamedTuple

from crawler.model.tasks import GONE_STATUSES
from crawler.policy.retry import MAX_REDIRECTS
from crawler.policy.scope import Patterns, is_login
from crawler.store import catalogue, runs
from crawler.store.database import Database
from crawler.store.runs import Run
from crawler.store.scratch import count, empty_table

SEEN = 0
UNCHECKED = 1  # no evidence either way
DOUBTED = 2  # gone, but with so many others that the next run must confirm it
REMOVED = 3  # in this run only; it is how a product that returns is known again

LINEAGE = "coalesce(lineage, identity)"

_FEWEST_IN_A_COLLAPSE = 10
_BATCH = 1000
_PLACE = "url_id, seen_on, product_id, position, standing, fetched_at"
_PLACE_TYPES = "url_id BIGINT, seen_on BIGINT, product_id BIGINT, position INTEGER, standing INTEGER, fetched_at BIGINT"
_PAIRS = "identity BIGINT PRIMARY KEY, lineage BIGINT UNIQUE"
_PAGE = "SELECT 1 FROM pages WHERE pages.run = ? AND pages.url_id = {}"
_IS_GONE = f"state = 'failed' AND (status IN {GONE_STATUSES} OR cause = 'soft-404')"
_MARKS = "sku, ltrim(gtin, '0'), lower(name), coalesce(variant, ''), shop_product_id, shop_variant_id, price"


class _Rule(NamedTuple):
    """An earlier and a present product are one if they, and no third, agree in the key."""

    key: tuple[str, ...]
    proviso: str = "1 = 1"


_SAME_GTIN = "count(DISTINCT gtin) < 2"
_SAME_IDENTIFIERS = f"{_SAME_GTIN} AND count(DISTINCT sku) < 2"
_SURE_RULES = (
    _Rule(("own_id", "variant_id")),
    _Rule(("sku", "name", "variant"), _SAME_GTIN),
    _Rule(("sku", "variant"), _SAME_GTIN),
    _Rule(("gtin",)),
    _Rule(("sku",), _SAME_GTIN),
    _Rule(("leads_to", "name", "variant")),
    _Rule(("own_id", "variant"), _SAME_GTIN),
)
_RULES_FOR_MISSING = (
    *_SURE_RULES,
    _Rule(("name", "variant"), f"{_SAME_IDENTIFIERS} AND sum(gone) = 1"),
    _Rule(("name", "variant", "price"), _SAME_IDENTIFIERS),
    _Rule(("url_id", "variant"), _SAME_IDENTIFIERS),
)
_RULES_FOR_RETURNING = (_Rule(("identity",)), *_SURE_RULES)


def is_collapse(before: int, after: int) -> bool:
    return before - after >= _FEWEST_IN_A_COLLAPSE and after * 2 < before


def record(database: Database, run: Run) -> int:
    """Completes the catalogue of a run that ends. Returns how many removals are held in doubt."""
    forget(database, run)
    if (before := runs.ended_before(database, run.id)) is None:
        return 0
    trace(database, run, before)
    database.query(
        f"""INSERT INTO catalogue (run, identity, lineage, carried, {_PLACE})
        SELECT ?, identity, lineage, carried, {_PLACE} FROM traced WHERE carried <> {SEEN} OR lineage <> identity
        ON CONFLICT (run, identity) DO UPDATE SET lineage = excluded.lineage, carried = excluded.carried,
        {", ".join(f"{name} = excluded.{name}" for name in _PLACE.split(", "))}""",
        run.id,
    )
    if count(database, "catalogue WHERE run = ? AND carried <> 0 AND group_id IS NOT NULL", run.id):
        catalogue.recount(database, run)
    return count(database, f"traced WHERE carried = {DOUBTED}")


def forget(database: Database, run: Run) -> None:
    """Undoes `record`."""
    if runs.ended_before(database, run.id) is None:
        return  # it did nothing, and these scans would hold up the resume of a large first run
    database.query(f"DELETE FROM catalogue WHERE run = ? AND carried <> {SEEN}", run.id)
    database.query("UPDATE catalogue SET lineage = NULL WHERE run = ? AND lineage IS NOT NULL", run.id)


def trace(database: Database, run: Run, before: Run) -> None:
    """Fills the temporary table `traced` with the catalogue that the run would have if it ended now."""
    empty_table(
        database,
        "traced",
        f"identity BIGINT PRIMARY KEY, lineage BIGINT, carried INTEGER, {_PLACE_TYPES}",
    )
    database.query(
        f"""INSERT INTO traced SELECT identity, (
            SELECT {LINEAGE} FROM catalogue WHERE run = ? AND identity = present.identity AND carried <> {REMOVED}
        ), {SEEN}, {_PLACE} FROM catalogue AS present WHERE run = ? AND carried = {SEEN}""",
        before.id,
        run.id,
    )
    _list_missing(database, before)
    _turn_to_source(database, run)
    _follow_redirects(database, run)
    _weigh_evidence(database, run)
    _match(database, _RULES_FOR_MISSING)
    _allow_for_missing_variants(database, run, before)
    _hold_back_stand_ins(database, run, before)
    _carry_missing(database, before)
    if count(database, "traced WHERE lineage IS NULL"):
        _list_removed(database, run)
        _match(database, _RULES_FOR_RETURNING)
        # A newcomer's bare identity may be the lineage of a product that once looked like it.
        database.query("UPDATE traced SET lineage = identity - ? WHERE lineage IS NULL", run.id)


class ProductPages:
    """The pages on which the products of an ended run were last seen."""

    def __init__(self, database: Database, run: Run | None) -> None:
        self._database = database
        empty_table(database, "product_pages", "url_id BIGINT PRIMARY KEY")
        if run:
            source = "CASE WHEN from_feed = 1 OR seen_on IS NULL THEN url_id ELSE seen_on END"
            pages = f"SELECT DISTINCT {source} FROM catalogue WHERE run = ? AND carried <> {REMOVED}"
            database.query(f"INSERT INTO product_pages {pages}", run.id)

    def among(self, url_ids: list[int]) -> set[int]:
        return {row[0] for row in self._database.query("SELECT url_id FROM product_pages WHERE url_id IN (?)", url_ids)}


def _empty_sought(database: Database) -> None:
    """`sought` holds earlier products that have no present row yet."""
    empty_table(
        database,
        "sought",
        f"lineage BIGINT PRIMARY KEY, identity BIGINT, carried INTEGER, leads_to BIGINT, gone INTEGER, {_PLACE_TYPES}",
    )


def _list_missing(database: Database, before: Run) -> None:
    _empty_sought(database)
    database.query(
        f"""INSERT INTO sought SELECT {LINEAGE}, identity, carried, url_id, 0, {_PLACE} FROM catalogue
        WHERE run = ? AND carried <> {REMOVED}
        AND NOT EXISTS (SELECT 1 FROM traced WHERE traced.identity = catalogue.identity)""",
        before.id,
    )


def _list_removed(database: Database, run: Run) -> None:
    _empty_sought(database)
    database.query(
        f"""INSERT INTO sought SELECT lineage, identity, carried, url_id, 1, {_PLACE} FROM catalogue
        WHERE run < ? AND carried = {REMOVED} ORDER BY run DESC ON CONFLICT DO NOTHING""",
        run.id,
    )
    database.query("DELETE FROM sought WHERE lineage IN (SELECT traced.lineage FROM traced)")


def _turn_to_source(database: Database, run: Run) -> None:
    """Where a product's own address was not asked for, the page that showed it last time speaks for it."""
    answered = "AND state IN ('ok', 'redirect', 'failed')"
    database.query(
        f"""UPDATE sought SET leads_to = seen_on WHERE seen_on <> url_id
        AND NOT EXISTS ({_PAGE.format("sought.url_id")} {answered})
        AND EXISTS ({_PAGE.format("seen_on")} {answered} AND role = 'page')""",
        *(run.id, run.id),
    )


def _hold_back_stand_ins(database: Database, run: Run, before: Run) -> None:
    """While the page that gave a product's price fails, another address's price must not pass for a change."""
    source = "coalesce(earlier.seen_on, earlier.url_id)"
    empty_table(database, "held", f"lineage BIGINT PRIMARY KEY, {_PLACE_TYPES}")
    database.query(
        f"""INSERT INTO held SELECT {LINEAGE}, {_PLACE} FROM catalogue AS earlier WHERE run = ? AND carried <> {REMOVED}
        AND from_feed = 0 AND EXISTS ({_PAGE.format(source)} AND state = 'failed' AND ({_IS_GONE}) IS NOT TRUE)
        ON CONFLICT DO NOTHING""",
        *(before.id, run.id),
    )
    if not count(database, "held"):
        return
    offer = "(SELECT coalesce(price, '') || coalesce(currency, '') FROM products WHERE id = {}.product_id)"
    database.query(
        f"""UPDATE traced SET carried = {UNCHECKED},
        ({_PLACE}) = (SELECT {_PLACE} FROM held WHERE held.lineage = traced.lineage)
        WHERE EXISTS (SELECT 1 FROM held WHERE held.lineage = traced.lineage
            AND {offer.format("held")} <> {offer.format("traced")})
        AND EXISTS ({_PAGE.format("seen_on")} AND role = 'page')""",
        run.id,
    )


def _follow_redirects(database: Database, run: Run) -> None:
    redirect = "SELECT redirect_to FROM pages WHERE run = ? AND pages.url_id = leads_to AND state = 'redirect'"
    for _ in range(MAX_REDIRECTS):
        if not count(database, f"sought WHERE EXISTS ({redirect})", run.id):
            return
        database.query(f"UPDATE sought SET leads_to = ({redirect}) WHERE EXISTS ({redirect})", run.id, run.id)


def _weigh_evidence(database: Database, run: Run) -> None:
    """A product is gone if its page is, or if the page was searched for products in full."""
    page = "SELECT 1 FROM pages WHERE run = ? AND pages.url_id = leads_to"
    database.query(
        f"""UPDATE sought SET gone = 1 WHERE EXISTS ({page} AND state = 'ok'
        AND text_hash IS NOT NULL AND hook_error IS NULL AND remark IS NULL AND shell = 0)""",
        run.id,
    )
    collect = Patterns(run.settings.collect)
    sql = """SELECT lineage, (SELECT url FROM urls WHERE id = leads_to) FROM sought
        WHERE gone = 1 AND lineage > ? ORDER BY lineage LIMIT ?"""
    after = -(2**62)
    while rows := database.query(sql, after, _BATCH):
        after = rows[-1][0]
        if unread := [lineage for lineage, url in rows if is_login(url) or (collect and not collect.match(url))]:
            database.query("UPDATE sought SET gone = 0 WHERE lineage IN (?)", unread)
    database.query(f"UPDATE sought SET gone = 1 WHERE EXISTS ({page} AND {_IS_GONE})", run.id)


def _match(database: Database, rules: tuple[_Rule, ...]) -> None:
    """Passes lineages from `sought` to the present products that have none. An earlier rule beats a later one."""
    if not count(database, "sought") or not count(database, "traced WHERE lineage IS NULL"):
        return
    empty_table(database, "pairs", _PAIRS)
    empty_table(
        database,
        "marks",
        """newcomer BIGINT, lineage BIGINT, gone INTEGER, identity BIGINT, url_id BIGINT, leads_to BIGINT,
        sku TEXT, gtin TEXT, name TEXT, variant TEXT, own_id TEXT, variant_id TEXT, price TEXT""",
    )
    # Products that have their lineage take part too: they show a placeholder SKU or a common name for what it is.
    database.query(
        f"""INSERT INTO marks SELECT CASE WHEN lineage IS NULL THEN identity END, NULL, 0, identity, url_id, url_id,
        {_MARKS} FROM traced JOIN products ON id = product_id"""
    )
    database.query(
        f"""INSERT INTO marks SELECT NULL, lineage, gone, identity, url_id, leads_to,
        {_MARKS} FROM sought JOIN products ON id = product_id"""
    )
    for key, proviso in rules:
        database.query(
            f"""INSERT INTO pairs SELECT max(newcomer), max(lineage) FROM marks
            WHERE {" IS NOT NULL AND ".join(key)} IS NOT NULL GROUP BY {", ".join(key)}
            HAVING count(*) = 2 AND count(newcomer) = 1 AND count(lineage) = 1 AND {proviso} ON CONFLICT DO NOTHING"""
        )
    _pass_on_lineages(database)


def _pass_on_lineages(database: Database) -> None:
    database.query(
        """UPDATE traced SET lineage = (SELECT pairs.lineage FROM pairs WHERE pairs.identity = traced.identity)
        WHERE lineage IS NULL"""
    )
    database.query("DELETE FROM sought WHERE lineage IN (SELECT pairs.lineage FROM pairs)")


def _allow_for_missing_variants(database: Database, run: Run, before: Run) -> None:
    """A page that does not give all its variants removes none, and its row for them all continues the cheapest."""
    partial = f"SELECT url_id FROM catalogue WHERE run IN (?) AND carried = {SEEN} AND missing_variants > 0"
    if not count(database, f"sought WHERE url_id IN ({partial})", [run.id, before.id]):
        return

    def cheapest(table: str, key: str, proviso: str) -> str:
        return f"""(SELECT {key}, url_id, variant, row_number() OVER (
            PARTITION BY url_id ORDER BY price IS NULL, CAST(price AS DECIMAL), variant, {key}) AS place
            FROM {table} JOIN products ON id = product_id WHERE {proviso} AND url_id IN ({partial}))"""

    empty_table(database, "pairs", _PAIRS)
    database.query(
        f"""INSERT INTO pairs SELECT identity, lineage FROM {cheapest("traced", "identity", "lineage IS NULL")} AS later
        JOIN {cheapest("sought", "lineage", "TRUE")} AS earlier ON earlier.url_id = later.url_id
        WHERE earlier.place = 1 AND later.place = 1 AND (earlier.variant IS NULL OR later.variant IS NULL)""",
        *([run.id, before.id], [run.id, before.id]),
    )
    _pass_on_lineages(database)
    database.query(f"UPDATE sought SET gone = 0 WHERE url_id IN ({partial})", [run.id])


def _carry_missing(database: Database, before: Run) -> None:
    expected = count(database, f"catalogue WHERE run = ? AND carried IN ({SEEN}, {UNCHECKED})", before.id)
    left = count(database, "traced") + count(database, "sought WHERE gone = 0")
    verdict = DOUBTED if is_collapse(expected, left) else REMOVED
    database.query(
        f"""INSERT INTO traced SELECT identity, lineage,
        CASE WHEN gone = 0 THEN {UNCHECKED} WHEN carried = {DOUBTED} THEN {REMOVED} ELSE {verdict} END,
        {_PLACE} FROM sought"""
    )
