"""What each URL shape and each family of suspected traps has yielded. Later runs build on it."""

from dataclasses import dataclass, fields
from operator import attrgetter
from zlib import crc32

from crawler.store.database import Row
from crawler.store.records import Records


@dataclass
class Shape:
    id: int
    fetched: int = 0
    with_products: int = 0
    with_tiles: int = 0
    rank: int | None = None
    barren: float = 0.0  # pages in a row that brought nothing new; for a family, how much of its budget is spent


def shape_id(name: str) -> int:
    return crc32(name.encode())


class Shapes(Records[int, Shape]):
    table = "shapes"
    columns = tuple(each.name for each in fields(Shape))
    _values = attrgetter(*columns)

    def _blank(self, key: int) -> Shape:
        return Shape(key)

    def _from_row(self, row: Row) -> Shape:
        return Shape(*row)

    def _to_row(self, shape: Shape) -> Row:
        return tuple(self._values(shape))
