"""The currency and tax of the user's prices: what is assumed, and setting them without the file."""

from typing import NamedTuple

from crawler.api.own_list import describe
from crawler.api.project import upkeep
from crawler.api.project.library import Project
from crawler.compare.items import Item, PriceList
from crawler.project import preferences, shops, terms
from crawler.project.database import among


class Doubts(NamedTuple):
    """What the user has not said, and should."""

    guessed_currency: str | None  # if the rivals have several
    lacks_currency: bool  # as no rival's fits the list's amounts
    other_tax: int  # matches that are not compared, as their tax is not the one that is assumed


def assumed_currency(project: Project) -> str | None:
    """Returns the currency of the prices that name none."""
    with project.folder.opened() as database:
        return terms.stored(database).usual_currency(None)


def doubts(project: Project) -> Doubts:
    with project.folder.opened() as database:
        source = preferences.list_source(database)
        if source.shop:
            return Doubts(None, False, 0)
        rivals = among(shop.id for shop in shops.rivals(database))
        sql = f"SELECT count(*) FROM matches WHERE is_sure = 1 AND shop {rivals} AND obstacle = 'tax'"
        other_tax = 0 if source.tax else database.value(sql)
        return Doubts(terms.guessed_currency(database), terms.lacks_currency(database), other_tax)


def change(project: Project, currency: str | None, tax: str | None) -> None:
    """Sets what is given, for the present list and later ones. A currency that a row of the file named stays."""
    stated = Item()
    describe(PriceList([stated]), currency, tax)
    with project.folder.opened() as database:
        with database.transaction():
            source = preferences.list_source(database)
            if stated.currency:
                for table in "items", "item_prices":
                    database.query(
                        f"""UPDATE {table} SET currency = ?
                        WHERE currency IS ? OR coalesce(currency, '') NOT GLOB '[A-Z][A-Z][A-Z]'""",
                        *(stated.currency, source.currency and source.currency.upper()),
                    )
            if stated.tax:
                database.query("UPDATE items SET tax = ?", stated.tax)
            source.currency, source.tax = stated.currency or source.currency, stated.tax or source.tax
            preferences.save(database, source)
        upkeep.catch_up(project.folder, database)
