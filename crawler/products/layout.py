"""The visible page as one text, a line for each piece, and where in the page each piece stands."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice

from selectolax.lexbor import LexborNode

from crawler.extract.document import Document
from crawler.products import amounts
from crawler.products.facts import is_within, likeness
from crawler.products.nodes import INLINE, STRUCK, UNSEEN, shown_text

_MOST_TEXT = 150_000
_LONGEST_PIECE = 400
_DEEPEST = 150
_TILE_TEXT = 500
_LARGE = 8000
_NAMING = ("class", "id", "itemprop", "data-testid", "data-test", "data-qa", "data-price-type", "data-automation-id")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDING = re.compile(r"display: ?none|visibility: ?hidden")
_HIDING_CLASS = re.compile(r"(?:^|\s)(?:(?:is|u|js|aok|a|ng)-)?(?:hidden|hide|d-none)(?:\s|$)")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid)")
_FRAME = {"nav", "footer", "dialog"}
_ASIDE = re.compile(
    r" (?:accessories|carousel|minicart|mini cart|drawer|modal|popup|popover|tooltip|footer|menu|navigation|nav"
    r"|newsletter|cookies?|reviews|announcement|filters?|facets?|warranty|addons?|compare table|comparison) "
)
_RECOMMENDED = re.compile(
    r" (?:related|recommend\w*|up ?sells?|cross ?sells?|similar|recently|also|suggestions?|sponsored|together) "
)
_RECOMMENDING = re.compile(
    r"\n(?:You m(?:ay|ight) (?:also )?like|(?:Related|Similar|Recommended) (?:products|items)|Customers (?:also|who)"
    r"|Complete (?:the|your) (?:look|set)|Pairs well with|Goes well with"
    r"|Frequently bought|Recently viewed|Ähnliche (?:Produkte|Artikel)|Kunden kauften|Produits similaires"
    r"|Vous aimerez|Productos relacionados|Prodotti correlati|Relaterte|Relaterade|Andre kjøpte|Похожие товары)",
    re.IGNORECASE,
)
_ITEM = re.compile(" (?:tile|card|item) ")
_PRODUCT_NAME = ":is([class*=roduct][class*=name i], [class*=roduct][class*=title i], [id*=roduct][id*=name i])"


@dataclass(slots=True, eq=False)
class Place:
    """An element, with what it inherits from those around it."""

    node: LexborNode
    tag: str
    label: str  # the words of its class and id, with a space around each
    is_hidden: bool
    is_struck: bool
    above: tuple["Place", ...]  # from the root down
    size: int | None = None  # of its text, once that has been asked for

    @property
    def path(self) -> tuple["Place", ...]:
        return *self.above, self  # not stored, as a cycle would keep the page's tree alive

    def holds(self, other: "Place") -> bool:
        depth = len(self.above)
        return other is self or (len(other.above) > depth and other.above[depth] is self)

    def labels(self, levels: int) -> str:
        return "".join(place.label for place in self.path[-levels:])


class Layout:
    def __init__(self, document: Document, known_name: str | None) -> None:
        self.document = document
        self._known_name = known_name
        self._places: dict[int, Place] = {}
        self._tiles: dict[Place, bool] = {}
        self._owners: list[LexborNode] = []
        self.pieces: list[str] = []
        size, body = 0, document.tree.body
        for node in body.traverse(include_text=True, skip_empty=True) if body else ():
            if node.is_text_node and (parent := node.parent) and parent.tag not in UNSEEN:
                piece = " ".join((node.text_content or "").split())[:_LONGEST_PIECE]
                if not piece and "currencyGroup" in (parent.attributes.get("class") or ""):
                    piece = "'"  # VTEX gives the space between thousands an element of its own
                if piece := piece if piece.isascii() else amounts.normal(piece):
                    self.pieces.append(piece)
                    self._owners.append(parent)
                    if (size := size + len(piece)) > _MOST_TEXT:
                        break
        self.text = "\n".join(self.pieces)
        self.starts = [0, *accumulate(len(piece) + 1 for piece in self.pieces)]

    def index_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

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
            place = self._places[each.mem_id] = place if place and len(place.above) > _DEEPEST else _place(each, place)
        return self._places[node.mem_id]

    def route(self, place: Place) -> str:
        """Returns the way down to an element, in names that do not change from one product to the next."""
        return " ".join(_step(each.node) for each in place.path[3:])

    def size(self, place: Place) -> int:
        """How much text an element has, up to a point."""
        if place.size is None:
            place.size = _text_size(place.node)
        return place.size

    def shared_depth(self, one: int, other: int) -> int:
        """How many elements hold both pieces."""
        return sum(ours is theirs for ours, theirs in zip(self.place(one).path, self.place(other).path, strict=False))

    def are_inline(self, one: int, other: int) -> bool:
        """Do both pieces run on in one block?"""
        depth = self.shared_depth(one, other)
        return all(each.tag in INLINE for each in (*self.place(one).path[depth:], *self.place(other).path[depth:]))

    @cached_property
    def heading(self) -> tuple[Place, int] | None:
        """The element that names the page's subject, and its first piece."""
        tree, meta = self.document.tree, self.document.meta
        titles = [title for title in (self._known_name, *meta.get("og:title", ())[:1], self.document.title) if title]
        best = max(self._rated(tree.tags("h1")[:20], titles), key=lambda each: each[0], default=None)
        if titles and (not best or best[0] < 1):
            others = [
                each
                for each in self._rated(tree.css(f":is(h2, [itemprop=name], {_PRODUCT_NAME})")[:60], titles)
                if each[0] > 1.3
            ]
            best = max(others, key=lambda each: each[0], default=best)
        if not best or best[0] < 0:
            # Without a title to go by, an element must be alone of its kind: a listing has many.
            alone = [nodes for nodes in (tree.css(_PRODUCT_NAME), tree.tags("h2")) if len(nodes) == 1]
            best = next((each for nodes in alone for each in self._rated(nodes, titles)), best)
        return (best[1], best[2]) if best and best[0] > -1 else None

    def own_path(self, place: Place) -> tuple[Place, ...]:
        """The elements around it that do not hold the heading too."""
        shared = self.heading[0].path if self.heading else place.path[:3]
        depth = next(
            (n for n, pair in enumerate(zip(place.path, shared, strict=False)) if pair[0] is not pair[1]), None
        )
        return place.path[len(shared) if depth is None else depth :]

    def distance(self, index: int) -> int:
        """In characters of text from the heading; negative before it."""
        return self.starts[index] - self.starts[self.heading[1] if self.heading else 0]

    def is_hidden(self, place: Place) -> bool:
        return any(each.is_hidden for each in self.own_path(place))

    def is_aside(self, place: Place) -> bool:
        """In a menu, a cart, a row of recommendations or the like."""
        is_framing = any(each.tag in _FRAME or _ASIDE.search(each.label) for each in self.own_path(place))
        return is_framing or self.is_recommended(place)

    def is_recommended(self, place: Place) -> bool:
        return any(_RECOMMENDED.search(each.label) or each in self._recommendations for each in self.own_path(place))

    def is_in_tile(self, index: int, least_text: int = 0) -> bool:
        """In a small block that shows and links to another page."""
        for place in reversed(self.own_path(self.place(index))):
            if least_text and self.size(place) < least_text:
                continue
            if place not in self._tiles:
                if self.size(place) > _TILE_TEXT:
                    return False
                self._tiles[place] = self._is_tile(place)
            if self._tiles[place]:
                return True
        return False

    def is_elsewhere(self, index: int) -> bool:
        """Is the piece hidden, or about something else than the page's subject?"""
        place = self.place(index)
        return self.is_hidden(place) or self.is_aside(place) or self.is_in_tile(index)

    def near_heading(self, before: int, after: int) -> range:
        """The pieces within so many characters of it."""
        at = self.starts[self.heading[1] if self.heading else 0]
        return range(self.index_at(max(0, at - before)), min(len(self.pieces), self.index_at(at + after) + 1))

    @cached_property
    def _recommendations(self) -> set[Place]:
        """The blocks that open with a title such as "You may also like"."""
        found: set[Place] = set()
        for title in islice(_RECOMMENDING.finditer(self.text), 20):
            index = self.index_at(title.end())
            depth = self.shared_depth(index - 1, index)
            found.update(self.place(index).path[depth : depth + 1])
        return found

    def _is_tile(self, place: Place) -> bool:
        if place.tag == "a":
            return self._leads_away(place.node)
        node = place.node
        links = [link for link in node.css("a[href]")[:8] if self._leads_away(link)]
        if not links:
            return False
        is_item = place.tag in ("li", "tr", "article") or _ITEM.search(place.label) or _has_twin(node)
        if not is_item and node.css_first("button, input"):
            return False  # the box to buy in, with a link to a seller or a lender
        if is_item and (title := shown_text(links[0])) and shown_text(node).startswith(title):
            return True
        return any(
            link.css_first("img, h2, h3, h4") or ((parent := link.parent) and parent.tag in ("h2", "h3", "h4", "h5"))
            for link in links
        )

    def _leads_away(self, link: LexborNode) -> bool:
        href = link.attributes.get("href") or "#"
        url = None if href[0] in "#?" else self.document.absolute(href)
        if not url or re.search(r"\.(?:jpe?g|png|webp|gif|pdf)\b", url):
            return False
        return url.partition("?")[0] != self.document.url.partition("?")[0] or ".php?" in url

    def _rated(self, nodes: list[LexborNode], titles: list[str]) -> list[tuple[float, Place, int]]:
        rated = []
        for node in nodes:
            name = shown_text(node)
            if 0 < len(name) < _LONGEST_PIECE and (index := self._first_piece(node)) is not None:
                place = self.place_of(node)
                score = max((likeness(name, title) + is_within(name, title) for title in titles), default=1.0)
                is_logo = " logo " in place.labels(2) or " site title " in place.label or node.css_first('a[href="/"]')
                tags = {each.tag for each in place.path}
                score -= 0.3 * (score > 0.3 and "header" in tags and tags.isdisjoint(("main", "article")))
                is_unseen = any(each.is_hidden or each.tag in _FRAME or " modal " in each.label for each in place.path)
                rated.append((score - 3 * bool(is_logo) - 0.5 * is_unseen, place, index))
        return rated

    def _first_piece(self, node: LexborNode) -> int | None:
        texts = (each.parent for each in node.traverse(include_text=True, skip_empty=True) if each.is_text_node)
        return next((self._indexes[each.mem_id] for each in texts if each and each.mem_id in self._indexes), None)

    @cached_property
    def _indexes(self) -> dict[int, int]:
        return {owner.mem_id: index for index, owner in reversed(list(enumerate(self._owners)))}


def _place(node: LexborNode, parent: Place | None) -> Place:
    attributes = node.attributes if node.is_element_node else {}
    tag, style, classes = node.tag or "", attributes.get("style") or "", attributes.get("class") or ""
    words = _WORD.findall(" ".join(filter(None, map(attributes.get, _NAMING)))[:500])
    is_hidden = (
        "hidden" in attributes
        or tag in UNSEEN
        or bool(_HIDING.search(style) or (_HIDING_CLASS.search(classes) and not _SHOWN_WHEN_WIDE.search(classes)))
    )
    is_struck = tag in STRUCK or "line-through" in style + classes or "strike" in classes.lower()
    label = f" {' '.join(words).lower()} "
    is_struck = is_struck or bool(parent and parent.is_struck)
    return Place(node, tag, label, is_hidden, is_struck, parent.path if parent else ())


def _step(node: LexborNode) -> str:
    # Later classes tell a product's state and category, and digits its id.
    attributes = node.attributes
    names = (attributes.get("class") or "").split() or [attributes.get("id") or ""]
    return f"{node.tag}.{re.split('[0-9]', names[0], maxsplit=1)[0]}"


def _has_twin(node: LexborNode) -> bool:
    """Is it, or a close wrapper of it, one of several alike?"""
    for _ in range(3):
        if not (parent := node.parent):
            break
        kind = node.tag, (node.attributes.get("class") or "")[:10]
        siblings = [(each.tag, (each.attributes.get("class") or "")[:10]) for each in islice(parent.iter(), 20)]
        if len(siblings) > 1:
            return siblings.count(kind) > 1
        node = parent
    return False


def _text_size(node: LexborNode) -> int:
    size = 0
    for each in node.traverse(include_text=True, skip_empty=True):
        if each.is_text_node and (parent := each.parent) and parent.tag not in UNSEEN:
            size += len((each.text_content or "").strip()) + 1
            if size > _LARGE:
                break
    return size
