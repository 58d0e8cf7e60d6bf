"""The visible page as one text, a line for each piece, and where in the page each piece stands."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import accumulate, compress, islice

from selectolax.lexbor import LexborNode

from crawler.extract.document import Document
from crawler.products import amounts, words
from crawler.products.facts import is_within, likeness
from crawler.products.nodes import INLINE, UNSEEN, shown_text, strikes

QUANTITY = "input:is([name*=qty i], [name*=quant i], [class*=qty], [class*=quant]), select[name*=quant i]"

_MOST_TEXT = 150_000
_LONGEST_PIECE = 400
_DEEPEST = 150
_TILE_TEXT = 500
_NO_TEXT = UNSEEN | {"iframe", "noframes", "desc"}
_NAMING = ("class", "id", "itemprop", "data-testid", "data-test", "data-qa", "data-price-type", "data-automation-id")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDING = re.compile(r"display: ?none|visibility: ?hidden")
_HIDING_CLASS = re.compile(r"(?:^|\s)(?:[a-z]{1,3}-)?(?:hidden|hide|d-none)(?:\s|$)")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid)")
_FRAME = {"nav", "footer", "dialog"}
_ITEM = re.compile(" (?:tile|card|item) ")
_PICTURE = re.compile(r"\.(?:jpe?g|png|webp|gif|pdf)\b")
_ONLY_AN_AMOUNT = re.compile(r"\W{0,2}\d[\d .,]{0,12}[.,]\d\d\W{0,2}")
_TITLE_BREAK = re.compile(r"\s[-–—|:•·»/]+\s|\||: ")
_REMARK = re.compile(r"(?<= )(?:with|has|no) \w+ ")
_FIRST_NAME = re.compile(r"[^\s\d]{1,60}")
_PRODUCT_NAME = ":is([class*=roduct][class*=name i], [class*=roduct][class*=title i], [id*=roduct][id*=name i])"

_normal = lru_cache(maxsize=4096)(amounts.normal)


@dataclass(slots=True, eq=False)
class Place:
    """An element, with what it inherits from those around it."""

    node: LexborNode
    tag: str
    label: str  # the words of its class and id, with a space around each
    is_hidden: bool
    is_struck: bool
    above: tuple["Place", ...]  # from the root down
    kinds: frozenset[str]  # the lists of words/element_names.toml that its label has a word of
    step: str  # its tag and first name, which are the same on every page of a template
    # These are filled in when they are first asked for.
    span: range | None = None
    route: str | None = None
    shared: int | None = None  # how many elements of its path hold the heading too

    @property
    def path(self) -> tuple["Place", ...]:
        return *self.above, self  # not stored, as a cycle would keep the page's tree alive

    def holds(self, other: "Place") -> bool:
        depth = len(self.above)
        return other is self or (len(other.above) > depth and other.above[depth] is self)

    def labels(self, levels: int) -> str:
        return "".join(place.label for place in self.path[-levels:])


class Layout:
    """A page's text in reading order, with its heading and the element around each piece."""

    def __init__(self, document: Document, known_name: str | None) -> None:
        self.document = document
        self._known_name = known_name
        self._places: dict[int, Place] = {}
        self._tiles: dict[Place, bool] = {}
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
            if node.is_text_node and (parent := node.parent) and parent.tag not in _NO_TEXT:
                piece = " ".join((node.text_content or "").split())[:_LONGEST_PIECE]
                if not piece and "currencyGroup" in (parent.attributes.get("class") or ""):
                    piece = "'"  # VTEX gives the space between thousands an element of its own
                if piece := piece if piece.isascii() else _normal(piece):
                    pieces.append(piece)
                    owners.append(parent)
                    if (size := size + len(piece)) > _MOST_TEXT:
                        break

    def indexes(self, test: Callable[[str], object], within: range | None = None) -> Iterator[int]:
        """Yields the indexes of the pieces that pass the test."""
        within = range(len(self.pieces)) if within is None else within
        return compress(within, map(test, self.pieces[within.start : within.stop]))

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
        if not best or best[0] < 0.5:
            best = max(self._rated(self._named_in_title(titles), titles), key=lambda each: each[0], default=best)
        if not best or best[0] < 0:
            # Without a title to go by, an element must be alone of its kind: a listing has many.
            kinds = tree.css(_PRODUCT_NAME), tree.tags("h2"), self._opening_of_order_form()
            alone = [nodes for nodes in kinds if len(nodes) == 1]
            best = next((each for nodes in alone for each in self._rated(nodes, titles)), best)
        return (best[1], best[2]) if best and best[0] > -1 else None

    def _opening_of_order_form(self) -> list[LexborNode]:
        """Old shops have no headings: one form holds the whole product, and opens with its name in bold."""
        tree = self.document.tree
        if len(fields := tree.css(QUANTITY)) != 1:
            return []
        # By its place, since the parser leaves a form empty that opens inside a table.
        starts = [self.first_piece(form) for form in tree.tags("form")]
        first = max((each for each in starts if each < self.first_piece(fields[0])), default=None)
        if first is None or " " not in self.pieces[first] or self.pieces[first].endswith((":", "?")):
            return []
        return [self._owners[first]] if self.place(first).tag in ("b", "strong", "h3", "h4") else []

    def _named_in_title(self, titles: list[str]) -> list[LexborNode]:
        """Returns the elements of any kind whose text is what the title begins with, less links and breadcrumbs."""
        names = {_TITLE_BREAK.split(amounts.normal(title[:_LONGEST_PIECE]))[0].strip().lower() for title in titles}
        found = (index for index, piece in enumerate(self.pieces) if len(piece) > 8 and piece.lower() in names)
        places = [self.place(index) for index in islice(found, 10)]
        return [
            place.node
            for place in places
            if "crumb" not in place.labels(4) and all(each.tag != "a" for each in place.path)
        ]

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
        is_framing = any(each.tag in _FRAME or "aside" in each.kinds for each in self.own_path(place))
        return is_framing or self.is_recommended(place)

    def is_recommended(self, place: Place) -> bool:
        return any("recommended" in each.kinds or each in self._recommendations for each in self.own_path(place))

    def is_in_tile(self, index: int, least_text: int = 0) -> bool:
        """Is the piece in a small block that shows and links to another page?"""
        return self.tile(index, least_text) is not None

    def tile(self, index: int, least_text: int = 0) -> Place | None:
        """Returns the smallest such block around the piece."""
        for place in reversed(self.own_path(self.place(index))):
            size = self.size(place)
            if size > _TILE_TEXT:
                break
            if size >= least_text:
                if place not in self._tiles:
                    self._tiles[place] = self._is_tile(place)
                if self._tiles[place]:
                    return place
        return None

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
        near = self.near_heading(3000, 12000)
        for index in islice(filter(None, self.indexes(_recommends, near)), 20):
            depth = self.shared_depth(index - 1, index)
            found.update(self.place(index).path[depth : depth + 1])
        return found

    def _is_tile(self, place: Place) -> bool:
        if place.tag == "a":
            return self._leads_to_a_product(place.node)
        node = place.node
        links = [link for link in node.css("a[href]")[:8] if self._leads_to_a_product(link)]
        if not links:
            return False
        is_item = place.tag in ("li", "tr", "article") or _ITEM.search(place.label) or has_twin(node)
        if not is_item and node.css_first("button, input"):
            return False  # the box to buy in, with a link to a seller or a lender
        if is_item and (title := shown_text(links[0])) and shown_text(node).startswith(title):
            return True
        return any(
            link.css_first("img, h2, h3, h4") or ((parent := link.parent) and parent.tag in ("h2", "h3", "h4", "h5"))
            for link in links
        )

    def _leads_to_a_product(self, link: LexborNode) -> bool:
        """A link that opens with a price and has no picture is a button to buy with."""
        opening = "".join(self.pieces[(first := self.first_piece(link)) : first + 1])
        is_a_price = _ONLY_AN_AMOUNT.fullmatch(opening) and opening in link.text() and not link.css_first("img")
        return not is_a_price and self.leads_away(link)

    def leads_away(self, link: LexborNode) -> bool:
        """Does the link go to another page?"""
        href = link.attributes.get("href") or "#"
        url = None if href[0] in "#?" else self.document.absolute(href)
        if not url or _PICTURE.search(url):
            return False
        return url.partition("?")[0] != self.document.url.partition("?")[0] or ".php?" in url

    def _rated(self, nodes: list[LexborNode], titles: list[str]) -> list[tuple[float, Place, int]]:
        rated = []
        for node in nodes:
            place = self.place_of(node)
            if 0 < self.size(place) < _LONGEST_PIECE and (name := shown_text(node)):
                score = max((likeness(name, title) + is_within(name, title) for title in titles), default=1.0)
                is_logo = " logo " in place.labels(2) or " site title " in place.label or node.css_first('a[href="/"]')
                tags = {each.tag for each in place.path}
                score -= 0.3 * (score > 0.3 and "header" in tags and tags.isdisjoint(("main", "article")))
                link = next((each.node for each in place.path[-4:] if each.tag == "a"), None)
                score -= 0.6 * bool(link and self.leads_away(link))
                is_unseen = any(each.is_hidden or each.tag in _FRAME or _is_popup(each) for each in place.path)
                rated.append((score - 3 * bool(is_logo) - 0.5 * is_unseen, place, self.first_piece(node)))
        return rated


def kinds_of(names: str) -> frozenset[str]:
    """Returns the lists of words/element_names.toml that have a word of these classes and ids."""
    return _kinds(_label(names))


@lru_cache(maxsize=4096)  # ids with a product's number in them have one label
def _kinds(label: str) -> frozenset[str]:
    label = _REMARK.sub("", label)  # "with-list-price" marks the price beside a list price
    return frozenset(kind for kind, pattern in _kind_patterns().items() if pattern.search(label))


def _label(names: str) -> str:
    return f" {' '.join(_WORD.findall(names)).lower()} "


@cache
def _kind_patterns() -> dict[str, re.Pattern[str]]:
    return {kind: re.compile(f" {words.any_of('element_names', kind)} ") for kind in words.lists("element_names")}


@lru_cache(maxsize=4096)
def _recommends(piece: str) -> bool:
    return bool(_recommending().match(piece))


@cache
def _recommending() -> re.Pattern[str]:
    return re.compile(words.any_of("page_parts", "recommending"), re.IGNORECASE)


def _place(node: LexborNode, parent: Place | None) -> Place:
    attributes = node.attributes if node.is_element_node else {}
    tag, names = node.tag or "", " ".join(filter(None, map(attributes.get, _NAMING)))[:500]
    classes, style = (attributes.get("class") or "")[:500], (attributes.get("style") or "")[:500]
    label, kinds, step, is_hidden, is_struck = _traits(tag, names, classes, style)
    is_hidden = is_hidden or "hidden" in attributes
    is_struck = is_struck or bool(parent and parent.is_struck and tag != "ins")
    return Place(node, tag, label, is_hidden, is_struck, parent.path if parent else (), kinds, step)


@lru_cache(maxsize=4096)
def _traits(tag: str, names: str, classes: str, style: str) -> tuple[str, frozenset[str], str, bool, bool]:
    """Returns an element's label, kinds and step, and whether it is hidden and struck. A shop repeats them often."""
    label = _label(names)
    # Later classes tell a product's state and category, and digits its id.
    first = _FIRST_NAME.match(names.lstrip())
    is_hidden = _HIDING.search(style) or (_HIDING_CLASS.search(classes) and not _SHOWN_WHEN_WIDE.search(classes))
    is_struck = strikes(tag, classes, style)
    return label, _kinds(label), f"{tag}.{first[0] if first else ''}", tag in UNSEEN or bool(is_hidden), is_struck


def _is_popup(place: Place) -> bool:
    return len(place.above) > 2 and (" modal " in place.label or " popup " in place.label)


def has_twin(node: LexborNode) -> bool:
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
