"""What pages have said, as hashes, so that a trap which repeats itself is noticed."""

from dataclasses import dataclass

from crawler.store.database import Row
from crawler.store.records import Records


@dataclass
class Saying:
    id: int
    run: int = 0  # the last in which a page said it


class Sayings(Records[int, Saying]):
    table = "sayings"
    columns = ("id", "run")

    def _blank(self, key: int) -> Saying:
        return Saying(key)

    def _from_row(self, row: Row) -> Saying:
        return Saying(*row)

    def _to_row(self, saying: Saying) -> Row:
        return saying.id, saying.run
