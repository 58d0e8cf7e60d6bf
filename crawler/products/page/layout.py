"""How each piece of a page's text stands to the page's subject: how near its heading, and whether it is about it."""

import re
from functools import cache, cached_property, lru_cache
from itertools import islice, takewhile

from crawler.extract.document import Document
from crawler.products import words
from crawler.products.facts import plain_facts
from crawler.products.page import headings
from crawler.products.page.nodes import shown_text
from crawler.products.page.places import FRAME, Place, has_twin
from crawler.products.page.regions import Regions, ancestors
from crawler.products.page.text import PageText
from crawler.products.page.tiles import TileFinder, has_naming_link

_TILE_TEXT = 500  # characters; beside a heading, a longer block is more often a part of the subject


class Layout(PageText):
    """A page's text with its heading. `known_name` is the product's name in the markup."""

    def __init__(self, document: Document, known_name: str | None) -> None:
        super().__init__(document)
        self._known_name = known_name
        self._tiles: dict[int, Place | None] = {}  # by piece
        self._is_anothers: dict[Place, bool] = {}  # by tile

    @cached_property
    def heading(self) -> tuple[Place, int] | None:
        """The element that names the page's subject, and its first piece."""
        return headings.find(self, self._known_name)

    @cached_property
    def name(self) -> str:
        """What the heading says; empty without one."""
        text = shown_text(self.heading[0].node) if self.heading else ""
        return plain_facts({"name": text}).get("name", "")

    def own_path(self, place: Place) -> tuple[Place, ...]:
        """Returns the elements around it that do not hold the heading too."""
        if place.shared is None:
            place.shared = len(self.around(self.heading[0], place).above) + 1 if self.heading else 3
        return place.path[place.shared :]

    def distance(self, index: int) -> int:
        """In characters of text from the heading; negative before it."""
        return self.starts[index] - self.starts[self.heading[1] if self.heading else 0]

    def is_hidden(self, place: Place) -> bool:
        return any(each.is_hidden for each in self.own_path(place))

    def is_aside(self, place: Place) -> bool:
        """In a menu, a cart, a row of recommendations or the like."""
        is_framing = any(each.tag in FRAME or "aside" in each.kinds for each in self.own_path(place))
        return is_framing or self.is_recommended(place)

    def is_recommended(self, place: Place) -> bool:
        path = self.own_path(place)
        if any("recommended" in each.kinds for each in path):
            return True
        titles = self._recommending_titles
        follows_a_title = bool(titles) and titles[0] <= self.first_piece(place.node)
        return follows_a_title and not self._recommendations.isdisjoint(path)

    def is_in_tile(self, index: int) -> bool:
        return self.tile(index) is not None

    def tile(self, index: int) -> Place | None:
        """Returns the tile of another product that the piece is in."""
        if index not in self._tiles:
            self._tiles[index] = self._tile_around(self.place(index))
        return self._tiles[index]

    @cached_property
    def tile_finder(self) -> TileFinder:
        """It knows the tiles within reach of the heading."""
        return TileFinder(self.document, self.texts(self.near_heading(3000, 20000)), Regions(self.document))

    def is_elsewhere(self, index: int) -> bool:
        """Is the piece hidden, or about something else than the page's subject?"""
        place = self.place(index)
        if self.is_hidden(place) or self.is_aside(place):
            return True
        return self.is_in_link(index) or self.is_in_tile(index)

    def is_in_link(self, index: int) -> bool:
        """Is the piece in a link to another page?"""
        return any(each.tag == "a" and self.leads_away(each.node) for each in self.own_path(self.place(index)))

    def near_heading(self, before: int, after: int) -> range:
        """The pieces within so many characters of it."""
        at = self.starts[self.heading[1] if self.heading else 0]
        return range(self.index_at(max(0, at - before)), min(len(self.pieces), self.index_at(at + after) + 1))

    @cached_property
    def _recommending_titles(self) -> list[int]:
        """The pieces that are a title such as "You may also like"."""
        near = self.near_heading(3000, 12000)
        return list(islice(filter(None, self.indexes(_recommends, near)), 20))

    @cached_property
    def _recommendations(self) -> set[Place]:
        """The blocks that open with such a title."""
        found: set[Place] = set()
        for index in self._recommending_titles:
            depth = self.shared_depth(index - 1, index)
            found.update(self.place(index).path[depth : depth + 1])
        return found

    def _tile_around(self, place: Place) -> Place | None:
        small = list(takewhile(lambda each: self.size(each) <= _TILE_TEXT, reversed(self.own_path(place))))
        if not small or not self._may_hold_a_tile(small):
            return None
        node = self.tile_finder.block_around(place.node)
        tile = self.place_of(node) if node else None
        if not tile or tile not in small:
            return None
        if tile not in self._is_anothers:
            self._is_anothers[tile] = self._is_of_another_product(tile)
        return tile if self._is_anothers[tile] else None

    def _may_hold_a_tile(self, blocks: list[Place]) -> bool:
        """Has any of these nested blocks a link that names a product? It spares most pages the search for tiles."""
        widest = blocks[-1].node
        if not any(each.tag == "a" and "href" in each.attributes for each in widest.traverse()):
            return False
        return any(map(self._opens_with_link, blocks)) or has_naming_link(widest)

    def _is_of_another_product(self, tile: Place) -> bool:
        """Parts of the subject look like tiles too: its brand's logo, and a box to buy in with "plus shipping"."""
        finder, node = self.tile_finder, tile.node
        if not finder.is_tile(node) or not (finder.prices_in(node) or has_twin(node)):
            return False
        is_named = has_naming_link(node) or (finder.is_item(node) and self._opens_with_link(tile))
        return is_named and self.leads_away_to(finder.link(node)[0])

    def _opens_with_link(self, block: Place) -> bool:
        span = self.span(block)
        return bool(span) and any(each.tag == "a" for each in ancestors(self.owner(span.start), 3))


@lru_cache(maxsize=1024)
def _recommends(piece: str) -> bool:
    return bool(_recommending().match(piece))


@cache
def _recommending() -> re.Pattern[str]:
    return re.compile(words.any_of("page_parts", "recommending"), re.IGNORECASE)
