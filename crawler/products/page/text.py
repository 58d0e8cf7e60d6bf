"""The visible page as one text, a line for each piece, and the element that each piece stands in."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate, compress

from selectolax.lexbor import LexborNode

from crawler.extract.document import Document
from crawler.products.page.nodes import INLINE, UNSEEN
from crawler.products.page.places import Place, new_place
from crawler.products.page.styles import Styles
from crawler.products.price import amounts

_MOST_TEXT = 150_000
_LONGEST_PIECE = 400
_DEEPEST = 150
_NO_TEXT = UNSEEN | {"iframe", "noframes", "desc"}
_PICTURE = re.compile(r"\.(?:jpe?g|png|webp|gif|pdf)\b")

_normal = lru_cache(maxsize=1024)(amounts.normal)


class PageText:
    """A page's text in reading order."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._styles = Styles(document)
        self._places: dict[int, Place] = {}
        self._owners: list[LexborNode] = []
        self._firsts: dict[int, int] = {}  # for each node, how many pieces precede it
        self.pieces: list[str] = []
        if body := document.tree.body:
            self._read(body)
        self.text = "\n".join(self.pieces)
        self.starts = [0, *accumulate(len(piece) + 1 for piece in self.pieces)]

    def _read(self, body: LexborNode) -> None:
        size, pieces, owners, firsts = 0, self.pieces, self._owners, self._firsts
        for node in body.traverse(include_text=True, skip_empty=True):
            firsts[node.mem_id] = len(pieces)
            if not node.is_text_node:
                continue
            parent = node.parent
            if not parent or parent.tag in _NO_TEXT:
                continue
            piece = " ".join((node.text_content or "").split())[:_LONGEST_PIECE]
            if not piece.isascii():
                piece = _normal(piece)
            elif not piece and "currencyGroup" in (parent.attributes.get("class") or ""):
                piece = "'"  # VTEX gives the space between thousands an element of its own
            if piece:
                pieces.append(piece)
                owners.append(parent)
                size += len(piece)
                if size > _MOST_TEXT:
                    break

    def indexes(self, test: Callable[[str], object], within: range | None = None) -> Iterator[int]:
        """Yields the indexes of the pieces that pass the test."""
        within = range(len(self.pieces)) if within is None else within
        return compress(within, map(test, self.pieces[within.start : within.stop]))

    def index_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def owner(self, index: int) -> LexborNode:
        """Returns the element whose own text the piece is."""
        return self._owners[index]

    def texts(self, within: range) -> list[tuple[str, LexborNode]]:
        """Returns those pieces, each with its element."""
        return [(self.pieces[index], self._owners[index]) for index in within]

    def place(self, index: int) -> Place:
        node = self._owners[index]
        return self._places.get(node.mem_id) or self.place_of(node)

    def place_of(self, node: LexborNode) -> Place:
        unknown: list[LexborNode] = []
        current: LexborNode | None = node
        while current and current.mem_id not in self._places:
            unknown.append(current)
            current = current.parent
        place = self._places[current.mem_id] if current else None
        for each in reversed(unknown):
            place = self._places[each.mem_id] = (
                place if place and len(place.above) > _DEEPEST else new_place(each, place, self._styles)
            )
        return self._places[node.mem_id]

    def route(self, place: Place) -> str:
        """Returns the way down to an element, in names that do not change from one product to the next."""
        if place.route is None:
            place.route = " ".join([each.step for each in place.path[3:]])
        return place.route

    def has_read(self, node: LexborNode) -> bool:
        return node.mem_id in self._firsts

    def first_piece(self, node: LexborNode) -> int:
        """Returns the index of the first piece in the element or, if it has no text, after it."""
        if (first := self._firsts.get(node.mem_id)) is not None:
            return first
        return 0 if node.tag in ("html", "-document") else len(self.pieces)

    def span(self, place: Place) -> range:
        """Returns the indexes of an element's pieces."""
        if place.span is None:
            following = place.node.next
            while following and following.mem_id not in self._firsts and following.is_text_node:
                following = following.next
            if following:
                end = self.first_piece(following)
            else:
                end = self.span(place.above[-1]).stop if place.above else len(self.pieces)
            place.span = range(min(self.first_piece(place.node), end), end)
        return place.span

    def size(self, place: Place) -> int:
        """Returns how much text an element has."""
        span = place.span or self.span(place)
        return self.starts[span.stop] - self.starts[span.start]

    def around(self, one: Place, other: Place) -> Place:
        """Returns the smallest element that holds both."""
        while not one.holds(other):
            one = one.above[-1]
        return one

    def shared_depth(self, one: int, other: int) -> int:
        """Returns how many elements hold both pieces."""
        return len(self.around(self.place(one), self.place(other)).above) + 1

    def are_inline(self, one: int, other: int) -> bool:
        """Do both pieces run on in one block?"""
        depth = self.shared_depth(one, other)
        return all(each.tag in INLINE for each in (*self.place(one).path[depth:], *self.place(other).path[depth:]))

    def leads_away(self, link: LexborNode) -> bool:
        """Does the link go to another page?"""
        return self.leads_away_to(link.attributes.get("href") or "#")

    def leads_away_to(self, href: str) -> bool:
        url = None if href[0] in "#?" else self.document.absolute(href)
        if not url or _PICTURE.search(url):
            return False
        return url.partition("?")[0] != self.document.url.partition("?")[0] or ".php?" in url
