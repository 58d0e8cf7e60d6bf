"""The news of an update, or all that an address has yet to be sent, as data."""

import json
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from crawler.compare.items import full_name
from crawler.notices import Notice
from crawler.packing import fingerprint
from crawler.project import items, preferences, shops, terms
from crawler.project.database import ProjectDatabase, Row, among

# In the order in which they matter. `restock` and `removed` are told only in a project without a list.
KINDS = (
    "unchecked", "undercut", "no-longer-undercut", "sold-out", "drop", "rise", "restock", "new", "removed", "matches",
)  # fmt: skip
_MOST_LISTED = 50  # of one kind
NEARLY_A_WEEK = 6 * shops.DAY  # so that the weekly update before is not in it
_HAS_A_SIZE = "undercut", "drop", "rise"


class News(NamedTuple):
    """One thing that the user should hear of. Prices are as they were at the time."""

    kind: str
    time: int
    shop: str
    item: int | None  # the id of the user's product
    my_name: str | None
    my_sku: str | None
    my_price: str | None
    their_name: str | None
    url: str | None
    old: str | None  # the rival's price before
    new: str | None  # and now; after `sold-out` with a list, the lowest that is left
    currency: str | None
    percent: float | None  # for a drop or a rise, the move; otherwise `new` against the user's price
    problem: Notice | None  # why the shop could not be checked


@dataclass
class Digest:
    """What is new, with where the user stands. It is true if there is news."""

    time: int | None  # of the latest update
    counts: Counter[str] = field(default_factory=Counter)  # by kind
    news: dict[str, list[News]] = field(default_factory=dict)  # by kind, the largest first
    positions: Counter[str] = field(default_factory=Counter)  # the user's products now; empty without a list
    to_answer: int = 0  # products with a likely match
    shops: int = 0
    failing: list[News] = field(default_factory=list)  # the shops that cannot be checked, news or not
    guessed_currency: str | None = None  # of a list that names none, if the rivals have several
    lacks_currency: bool = False  # it names none, and no rival's fits its amounts
    guessed_tax: str | None = None  # "included" or "excluded", if it does not say
    after_update: int = 0  # for the news of several updates, the id of the one before them
    last_news: int = 0  # the id up to which it has all news

    def __bool__(self) -> bool:
        return bool(self.counts)


def of_update(database: ProjectDatabase, update_id: int | None = None) -> Digest:
    """Returns the digest of an update; by default, of the latest."""
    with database.reading():
        return _digest(database, "update_id = ?", update_id or database.value("SELECT max(id) FROM updates"))


def after_update(database: ProjectDatabase, update_id: int, most: int = _MOST_LISTED) -> Digest:
    """Returns the news of all updates after that one."""
    with database.reading():
        return replace(_digest(database, "update_id > ?", update_id, most), after_update=update_id)


def of_last_week(database: ProjectDatabase, most: int) -> Digest:
    """Returns the news of the week that ends with the latest update, in which shops may have had different days."""
    sql = "SELECT coalesce(max(id), 0) FROM updates WHERE time <= (SELECT max(time) FROM updates) - ?"
    return after_update(database, database.value(sql, NEARLY_A_WEEK), most)


def unsent(database: ProjectDatabase, address: str) -> Digest:
    """Returns all news that has not reached an address which `expect` has been given."""
    with database.reading():
        sent = database.value("SELECT last_news FROM deliveries WHERE address = ?", fingerprint(address))
        return _digest(database, "news.id > ?", sent)


def expect(database: ProjectDatabase, addresses: list[str]) -> None:
    """Has the news from now on kept for these addresses, until each has got it."""
    sql = "INSERT OR IGNORE INTO deliveries SELECT ?, coalesce(max(id), 0) FROM news"
    database.each(sql, [(fingerprint(address),) for address in addresses])


def forget(database: ProjectDatabase, addresses: list[str]) -> None:
    database.query(f"DELETE FROM deliveries WHERE address {among(map(fingerprint, addresses))}")


def note_sent(database: ProjectDatabase, address: str, digest: Digest) -> None:
    database.query("UPDATE deliveries SET last_news = ? WHERE address = ?", digest.last_news, fingerprint(address))


def _digest(database: ProjectDatabase, condition: str, parameter: int | None, most: int = _MOST_LISTED) -> Digest:
    digest = _standing(database)
    alerts = preferences.alerts(database)
    wanted = f"""{condition} AND news.shop {among(shop.id for shop in shops.every(database))}
        AND (kind NOT IN {_HAS_A_SIZE} OR size >= ?)"""
    counts = database.query(
        f"SELECT kind, count(*) FROM news WHERE {wanted} GROUP BY kind", parameter, alerts.threshold
    )
    digest.counts.update({kind: number for kind, number in counts if alerts.kinds is None or kind in alerts.kinds})
    for kind in filter(digest.counts.__contains__, KINDS):
        rows = database.query(
            f"""SELECT told.*, shops.name AS shop_name, items.name AS my_name, items.variant AS my_variant,
                items.sku AS my_sku, offers.name, offers.variant, offers.url
            FROM (SELECT * FROM news WHERE {wanted} AND kind = ? ORDER BY size DESC LIMIT {most}) AS told
            JOIN shops ON shops.id = told.shop LEFT JOIN items ON items.id = item LEFT JOIN offers ON offers.id = offer
            ORDER BY size DESC, told.id""",
            *(parameter, alerts.threshold, kind),
        )
        digest.news[kind] = list(map(_news, rows))
    return digest


def _standing(database: ProjectDatabase) -> Digest:
    digest = Digest(database.value("SELECT time FROM updates ORDER BY id DESC LIMIT 1"))
    digest.positions.update(items.positions(database))
    digest.to_answer = database.value("SELECT count(DISTINCT item) FROM matches WHERE is_sure = 0")
    digest.guessed_currency = terms.guessed_currency(database)
    digest.lacks_currency = terms.lacks_currency(database)
    digest.guessed_tax = terms.guessed_tax(database)
    digest.last_news = database.value("SELECT coalesce(max(id), 0) FROM news")
    tracked = [shop for shop in shops.every(database) if shop.status == "tracked"]
    digest.shops = len(tracked)
    blank = News._make([None] * len(News._fields))
    digest.failing = [
        blank._replace(kind="unchecked", time=shop.failing_since or 0, shop=shop.name, problem=shop.problem)
        for shop in tracked
        if shop.problem
    ]
    return digest


def _news(row: Row) -> News:
    return News(
        kind=row["kind"],
        time=row["time"],
        shop=row["shop_name"],
        item=row["item"],
        my_name=full_name(row["my_name"], row["my_variant"]) or row["my_sku"],
        my_sku=row["my_sku"],
        my_price=row["my_price"],
        their_name=full_name(row["name"], row["variant"]) or None,
        url=row["url"],
        old=row["old"],
        new=row["new"],
        currency=row["currency"],
        percent=row["percent"],
        problem=row["problem"] and Notice.from_json(json.loads(row["problem"])),
    )
