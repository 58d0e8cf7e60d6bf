"""How good a way to a URL is, and a memory of the best ones that spares the database most links."""

import mmap
from collections.abc import Iterable

from crawler.store.entry import CLICK

NEEDS_NO_ROUTE = -1  # better than any: the target gets no row, like an image

_NO_SOURCE = (1 << 63) - 1
_INDEX_BITS = 19  # 4 MB
_SOURCE_BITS = 12
_LOW = (1 << _INDEX_BITS) - 1


def route(distance: int, source: int | None) -> int:
    """Lower is better. The source breaks ties, so the best route does not depend on the order of fetching."""
    return distance << 63 | (_NO_SOURCE if source is None else source)


class RouteMemory:
    """A table of fixed size, in which a newer link takes the place of an older.

    A link's mark is its target's id plus its kind. The low bits of the mark choose a slot, which holds the high bits
    and, in place of the low ones, the best route roughly. So it may forget, or fail to tell two routes apart, but it
    never calls a link old that is not. Routes only get better, which makes it safe beside other machines.
    """

    def __init__(self) -> None:
        self._slots = memoryview(mmap.mmap(-1, 8 << _INDEX_BITS)).cast("Q")

    def news(self, marks: Iterable[int], offered: int) -> list[int]:
        """The places of the links whose targets are not known to have a better route."""
        slots, low, high, bar = self._slots, _LOW, ~_LOW, _roughly(offered)
        return [place for place, mark in enumerate(marks) if slots[mark & low] ^ (mark & high) >= bar]

    def remember(self, mark: int, best: int) -> None:
        self._slots[mark & _LOW] = mark & ~_LOW | _roughly(best)


def _roughly(exact: int) -> int:
    """Keeps the order: where one result is lower than another, so was its route."""
    if exact == NEEDS_NO_ROUTE:
        return 0
    clicks, redirects = divmod(exact >> 63, CLICK)
    source = 0 if redirects else (exact & _NO_SOURCE) >> (63 - _SOURCE_BITS)
    return min(_LOW, 1 + ((2 * clicks + bool(redirects)) << _SOURCE_BITS | source))
