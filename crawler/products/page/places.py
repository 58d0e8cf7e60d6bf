"""An element of the visible page, with what its names, its style and the elements around it say of it."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from crawler.products import words
from crawler.products.page.nodes import UNSEEN, strikes
from crawler.products.page.styles import Styles, selector_names

FRAME = {"nav", "footer", "dialog"}

_NAMING = ("class", "id", "itemprop", "data-testid", "data-test", "data-qa", "data-price-type", "data-automation-id")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDING = re.compile(r"display: ?none|visibility: ?hidden")
_HIDING_CLASS = re.compile(r"(?:^|\s)(?:[a-z]{1,3}-)?(?:hidden|hide|d-none)(?:\s|$)")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid)")
_REMARK = re.compile(r"(?<= )(?:with|has|no) \w+ ")
_FIRST_NAME = re.compile(r"[^\s\d]{1,60}")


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


def new_place(node: LexborNode, parent: Place | None, styles: Styles | None = None) -> Place:
    attributes = node.attributes if node.is_element_node else {}
    tag, names = node.tag or "", " ".join(filter(None, map(attributes.get, _NAMING)))[:500]
    classes, style = (attributes.get("class") or "")[:500], (attributes.get("style") or "")[:500]
    label, kinds, step, hides, is_struck = _traits(tag, names, classes, style)
    if styles:
        is_styled_away, is_styled_struck = styles.effects(node, selector_names(classes, attributes.get("id") or ""))
        hides, is_struck = hides or is_styled_away, is_struck or is_styled_struck
    hides = hides or "hidden" in attributes
    is_struck = is_struck or bool(parent and parent.is_struck and tag != "ins")
    return Place(node, tag, label, hides, is_struck, parent.path if parent else (), kinds, step)


@lru_cache(maxsize=4096)
def _traits(tag: str, names: str, classes: str, style: str) -> tuple[str, frozenset[str], str, bool, bool]:
    """Returns an element's label, kinds and step, and whether it is hidden and struck. A shop repeats them often."""
    label = _label(names)
    # Later classes tell a product's state and category, and digits its id.
    first = _FIRST_NAME.match(names.lstrip())
    hides = _HIDING.search(style) or (_HIDING_CLASS.search(classes) and not _SHOWN_WHEN_WIDE.search(classes))
    is_struck = strikes(tag, classes, style)
    return label, _kinds(label), f"{tag}.{first[0] if first else ''}", tag in UNSEEN or bool(hides), is_struck


def is_hidden(node: LexborNode) -> bool:
    """Does the element's own style, class or attribute hide it?"""
    return new_place(node, None).is_hidden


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


def is_in_pair(place: Place) -> bool:
    """Is it in a table's cell or a list's term? Elsewhere a bare "Brand" may head a menu or a filter."""
    return any(each.tag in ("th", "td", "dt") for each in place.path[-2:])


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
