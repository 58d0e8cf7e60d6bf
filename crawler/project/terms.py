"""The currency and tax that the user's prices are taken to have, where their list names none.

They are those of the rivals' matching products. Once an update has reported on them they stay, so that a shop abroad
or a wholesaler that is added later turns no position round.
"""

from collections import Counter

from crawler.compare.terms import NEAR, Terms, likely_currencies
from crawler.project import preferences, shops
from crawler.project.database import ProjectDatabase, Row, among
from crawler.project.preferences import Assumptions


def stored(database: ProjectDatabase) -> Terms:
    """Returns the terms that the positions were last worked out on."""
    assumed = preferences.assumptions(database)
    return Terms(assumed.currencies, assumed.tax)


def assume(database: ProjectDatabase) -> None:
    """Works out the terms from the present matches, and stores them."""
    last = preferences.assumptions(database)
    groups = _matched_offers(database) or _any_offers(database)
    matched, near, far = Counter[str](), Counter[str](), Counter[str]()
    for group in groups:
        if group["currency"]:
            matched[group["currency"]] += group["offers"]
            near[group["currency"]] += group["near"]
            far[group["currency"]] += group["priced"] - group["near"]
    currencies = likely_currencies(matched, near, far)
    if last.are_reported and last.currencies and near[last.currencies[0]]:
        currencies.sort(key=lambda code: code != last.currencies[0])

    taxes = {group["tax"] for group in groups}
    stays_without_tax = last.are_reported and last.tax == "excluded" and "excluded" in taxes
    tax = "excluded" if stays_without_tax or taxes == {"excluded"} else "included"
    is_as_before = (currencies[:1], tax) == (last.currencies[:1], last.tax)
    preferences.save(database, Assumptions(currencies, tax, last.are_reported and is_as_before))


def note_reported(database: ProjectDatabase) -> None:
    assumed = preferences.assumptions(database)
    assumed.are_reported = bool(database.value("SELECT 1 FROM matches WHERE is_sure = 1 LIMIT 1"))
    preferences.save(database, assumed)


def guessed_currency(database: ProjectDatabase) -> str | None:
    """Returns the currency that a list without one is taken to have, if a rival is left out for having another."""
    currencies = preferences.assumptions(database).currencies
    return currencies[0] if currencies and _leaves_out_a_currency(database) else None


def lacks_currency(database: ProjectDatabase) -> bool:
    """Says whether the list names no currency, and no rival's amounts are like its own."""
    return not preferences.assumptions(database).currencies and _leaves_out_a_currency(database)


def guessed_tax(database: ProjectDatabase) -> str | None:
    """Returns whether tax is taken to be "included" or "excluded", if a list from a file does not say."""
    sql = "SELECT 1 FROM items WHERE place IS NOT NULL AND gap IS NOT NULL AND tax IS NULL LIMIT 1"
    is_guessed = not preferences.list_source(database).shop and database.value(sql)
    return preferences.assumptions(database).tax if is_guessed else None


def _leaves_out_a_currency(database: ProjectDatabase) -> bool:
    sql = f"""SELECT 1 FROM matches CROSS JOIN items ON items.id = item
        WHERE is_sure = 1 AND shop {_rivals(database)} AND obstacle = 'currency'
        AND price IS NOT NULL AND currency IS NULL LIMIT 1"""
    return bool(database.value(sql))


def _matched_offers(database: ProjectDatabase) -> list[Row]:
    """Counts the matching offers by currency and tax, and those of them whose amount is near the user's."""
    return database.query(
        f"""SELECT offers.currency, offers.tax, count(*) AS offers,
            total(offers.amount > 0 AND items.amount > 0) AS priced,
            total(offers.amount > 0 AND offers.amount BETWEEN items.amount / {NEAR} AND items.amount * {NEAR}) AS near
        FROM (SELECT item, offer FROM candidates WHERE is_sure UNION ALL SELECT item, offer FROM answers WHERE is_same)
        CROSS JOIN items ON items.id = item CROSS JOIN offers ON offers.id = offer
        WHERE place IS NOT NULL AND +shop {_rivals(database)} GROUP BY 1, 2"""
    )


def _any_offers(database: ProjectDatabase) -> list[Row]:
    """Counts one offer of each rival in the same way, for the user's first answer."""
    return database.query(
        f"""SELECT currency, tax, count(*) AS offers, 0 AS priced, 0 AS near
        FROM shops JOIN offers ON offers.id = (
            SELECT id FROM offers WHERE shop = shops.id AND presence = 'seen' AND currency IS NOT NULL LIMIT 1
        ) WHERE shops.id {_rivals(database)} GROUP BY 1, 2"""
    )


def _rivals(database: ProjectDatabase) -> str:
    return among(shop.id for shop in shops.rivals(database))
