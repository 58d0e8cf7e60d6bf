"""Picks the user's products out of a run, so that a diff can keep to them."""

from dataclasses import dataclass

from crawler.compare.answers import AnswerFile
from crawler.compare.comparison import shop_matches
from crawler.compare.items import Item
from crawler.compare.matching import Catalogue
from crawler.compare.shops import read_shops
from crawler.store.database import Database
from crawler.store.runs import Run


@dataclass
class WatchList:
    """The user's products, and their answers to likely matches."""

    items: list[Item]
    answers: AnswerFile

    def found_in(self, database: Database, runs: list[Run]) -> frozenset[tuple[str, ...]]:
        """Returns the URL, name, variant and SKU of each sure match. A removed product is only in an earlier run."""
        mine = Catalogue(self.items)
        return frozenset(
            tuple(
                value or "" for value in (match.theirs.url, match.theirs.name, match.theirs.variant, match.theirs.sku)
            )
            for run in runs
            for shop, theirs in read_shops(database, run).items.items()
            for _, match, _ in shop_matches(mine, shop, theirs, self.answers)
            if not match.doubt
        )
