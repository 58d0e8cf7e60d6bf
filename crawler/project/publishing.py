"""Copies a shop's ended runs into project.db: its offers, their prices, and what changed.

Each run is one transaction, which also notes the run's number, so a stop at any point repeats nothing.
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from crawler.compare.items import percent_above
from crawler.project import preferences, shops
from crawler.project.database import ProjectDatabase, among
from crawler.project.preferences import Freshness
from crawler.project.shops import Shop
from crawler.reports import changes, findings
from crawler.reports.changes import Change
from crawler.store import presence, runs
from crawler.store.database import Database
from crawler.store.queries import offers
from crawler.store.runs import Run

_VALUES = (
    "name", "variant", "price", "currency", "tax", "availability", "gtin", "sku", "mpn", "brand", "category",
    "regular_price", "doubt", "url", "image",
)  # fmt: skip
_COLUMNS = "lineage", "presence", "checked_at", "url_id", "from_feed", "amount", *_VALUES
_PRESENCE = {presence.SEEN: "seen", presence.UNCHECKED: "not_checked", presence.DOUBTED: "not_checked"}
_SAME_OFFER = "offers.shop = ? AND offers.lineage = incoming.lineage"
_SIGNS_OF_ONE_OFFER = (  # the surest first
    "offers.url_id = incoming.url_id AND offers.sku IS incoming.sku AND offers.name IS incoming.name",
    "offers.url_id = incoming.url_id AND (offers.sku = incoming.sku OR offers.name IS incoming.name)",
    "offers.sku = incoming.sku AND offers.name IS incoming.name",
)

_Found = tuple[int, str, Change]  # a change after its lineage and its kind


def has_unpublished_run(shop: Shop, state: Database) -> bool:
    """Has a run ended since the last that was published? A state that is restored from a backup has none."""
    ended = _ended(state)
    if _is_continued(shop, ended):
        return ended[-1].id != shop.run
    return bool(ended) and (ended[-1].ended_at or 0) >= (shop.checked_at or 0)


def publish(database: ProjectDatabase, shop: Shop, state: Database) -> None:
    """Publishes the ended runs of the shop's state that project.db lacks."""
    with state.reading():
        ended = _ended(state)
        is_other_state = shop.run is not None and not _is_continued(shop, ended)
        new = ended[-1:] if is_other_state else [run for run in ended if run.id > (shop.run or 0)]
        for run in new:
            with database.transaction():
                if is_other_state:  # its lineages and its earlier runs say nothing about the offers here
                    database.query("UPDATE offers SET lineage = NULL WHERE shop = ?", shop.id)
                _publish_run(database, shop, state, run, is_other_state)


def _ended(state: Database) -> list[Run]:
    return [run for run in runs.of_products(state) if run.has_ended]


def _is_continued(shop: Shop, ended: list[Run]) -> bool:
    """Is this the state that the shop's last run was published from?"""
    return any((run.id, run.started_at) == (shop.run, shop.run_started_at) for run in ended)


def _publish_run(database: ProjectDatabase, shop: Shop, state: Database, run: Run, is_other_state: bool) -> None:
    _read_catalogue(database, state, run)
    if shop.role == "listed":
        _drop_unlisted(database, shop)
    adopted = _adopt_offers(database, shop)
    found = list(_changes_of_adopted(database, shop, adopted))
    _store_offers(database, shop, run)
    _store_prices(database, shop, run)
    if shop.role != "own":
        _store_changes(database, shop, run, found)
        if not is_other_state:
            _store_changes(
                database, shop, run, (each for each in changes.of_products(state, run) if each[0] not in adopted)
            )
    preferences.save(database, Freshness())
    products = database.value("SELECT count(*) FROM offers WHERE shop = ? AND presence <> 'removed'", shop.id)
    notes = [note.notice for note in findings.notes(run)]
    shops.change(
        database,
        shop,
        run=run.id,
        run_started_at=run.started_at,
        checked_at=run.ended_at,
        products=products,
        notes=notes,
    )


def _read_catalogue(database: ProjectDatabase, state: Database, run: Run) -> None:
    """Fills the temporary table `incoming` with the products that the run knows."""

    def rows() -> Iterator[tuple[object, ...]]:
        for lineage, carried, fetched_at, url_id, from_feed, *values in offers.known(state, run.id, _VALUES):
            price = values[_VALUES.index("price")]
            # A page that the run did not download was confirmed by its listing or its feed.
            is_confirmed = carried == presence.SEEN and run.settings.stale_after is None
            checked_at = max(fetched_at, run.started_at) if is_confirmed else fetched_at
            yield lineage, _PRESENCE[carried], checked_at, url_id, from_feed, price and float(price), *values

    columns = ", ".join(_COLUMNS[1:])
    database.query(f"CREATE TEMPORARY TABLE IF NOT EXISTS incoming (lineage INTEGER PRIMARY KEY, {columns})")
    database.query("DELETE FROM incoming")
    database.insert("incoming", _COLUMNS, rows(), "IGNORE")


def _drop_unlisted(database: ProjectDatabase, shop: Shop) -> None:
    """Leaves out the products of pages that the user names no more, which a state keeps as not checked."""
    database.query(
        """DELETE FROM incoming WHERE presence = 'not_checked'
        AND lineage NOT IN (SELECT lineage FROM offers WHERE shop = ? AND is_carried AND lineage IS NOT NULL)""",
        shop.id,
    )


def _adopt_offers(database: ProjectDatabase, shop: Shop) -> set[int]:
    """Ties the offers of a state that was lost to the lineages of the new one, so that matches and prices go on.

    Returns those lineages.
    """
    orphans = database.column("SELECT id FROM offers WHERE shop = ? AND lineage IS NULL", shop.id)
    if not orphans:
        return set()
    for is_same in _SIGNS_OF_ONE_OFFER:
        database.query(
            f"""UPDATE OR IGNORE offers SET lineage = incoming.lineage FROM incoming
            WHERE offers.shop = ? AND offers.lineage IS NULL AND offers.variant IS incoming.variant AND {is_same}""",
            shop.id,
        )
    return set(database.column(f"SELECT lineage FROM offers WHERE id {among(orphans)} AND lineage IS NOT NULL"))


def _changes_of_adopted(database: ProjectDatabase, shop: Shop, lineages: set[int]) -> Iterator[_Found]:
    """Yields what has changed while the state was lost, which the new state cannot know."""
    rows = database.query(
        f"""SELECT offers.lineage, offers.url, offers.currency, offers.price, incoming.price, offers.availability,
            incoming.availability FROM offers JOIN incoming ON {_SAME_OFFER}
        WHERE offers.lineage {among(lineages)} AND offers.presence <> 'removed'
        AND offers.currency IS incoming.currency""",
        shop.id,
    )
    for lineage, url, currency, old_price, price, old_stock, stock in rows:
        found = []
        old, new = Decimal(old_price or 0), Decimal(price or 0)
        if old and new and old != new:
            found.append(Change("price", None, None, url, old_price, price, f"{percent_above(old, new):zf}"))
        if old_stock != stock:
            found.append(Change("availability", None, None, url, old_stock, stock))
        yield from ((lineage, changes.kind_of(each), each._replace(currency=currency)) for each in found)


def _store_offers(database: ProjectDatabase, shop: Shop, run: Run) -> None:
    """Adds, changes and removes offers. One that comes, goes or is renamed is left to be matched."""
    is_missing = """shop = ? AND presence <> 'removed'
        AND NOT EXISTS (SELECT 1 FROM incoming WHERE incoming.lineage = offers.lineage)"""
    if run.state != "finished" or run.tally["page failed"]:
        # The new state has never seen these offers of a lost one, so it cannot tell that their pages failed.
        database.query(f"UPDATE offers SET presence = 'not_checked' WHERE {is_missing} AND lineage IS NULL", shop.id)
        is_missing += " AND lineage IS NOT NULL"
    database.query(f"UPDATE offers SET presence = 'removed', is_matched = 0 WHERE {is_missing}", shop.id)
    compared = "presence", *_VALUES
    database.query(
        f"""UPDATE offers SET ({", ".join(_COLUMNS[1:])}) = ({_of("incoming", _COLUMNS[1:])}),
        is_matched = offers.is_matched AND offers.presence <> 'removed' FROM incoming
        WHERE {_SAME_OFFER} AND ({_of("offers", compared)}) IS NOT ({_of("incoming", compared)})""",
        shop.id,
    )
    database.query(
        f"""UPDATE offers SET checked_at = incoming.checked_at, from_feed = incoming.from_feed FROM incoming
        WHERE {_SAME_OFFER} AND incoming.presence = 'seen'""",
        shop.id,
    )
    database.query(
        f"""INSERT INTO offers (shop, first_seen, {", ".join(_COLUMNS)})
        SELECT ?, ?, {", ".join(_COLUMNS)} FROM incoming
        WHERE NOT EXISTS (SELECT 1 FROM offers WHERE {_SAME_OFFER}) ORDER BY url, variant""",
        *(shop.id, run.ended_at, shop.id),
    )


def _store_prices(database: ProjectDatabase, shop: Shop, run: Run) -> None:
    """Dates each offer's price and stock where they are not those that were dated last."""
    present = "price, currency, availability, presence = 'removed'"
    database.query(
        f"""INSERT OR REPLACE INTO offer_prices SELECT id, ?, {present} FROM offers
        WHERE shop = ? AND ({present}) IS NOT (SELECT price, currency, availability, is_removed
            FROM offer_prices WHERE offer = id ORDER BY time DESC LIMIT 1)""",
        *(run.ended_at, shop.id),
    )


def _store_changes(database: ProjectDatabase, shop: Shop, run: Run, found: Iterable[_Found]) -> None:
    """Stores the run's changes to products. They belong to no update until one reports them."""

    def rows() -> Iterator[tuple[object, ...]]:
        for lineage, kind, change in found:
            is_just_listed = shop.role == "listed" and kind == "new"
            if not is_just_listed:
                values = change.old, change.new, change.percent, change.currency
                yield run.ended_at, change.change, kind, *values, _size(change), shop.id, lineage

    is_wanted = "is_carried" if shop.role == "listed" else "TRUE"  # not a page that the user has taken off their list
    database.each(
        f"""INSERT INTO changes (time, change, kind, old, new, percent, currency, size, shop, offer)
        SELECT ?, ?, ?, ?, ?, ?, ?, ?, shop, id FROM offers WHERE shop = ? AND lineage = ? AND {is_wanted}""",
        rows(),
    )


def _of(table: str, columns: Iterable[str]) -> str:
    return ", ".join(f"{table}.{name}" for name in columns)


def _size(change: Change) -> float:
    return abs(float(change.percent or 0))
