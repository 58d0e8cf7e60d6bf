"""Tells which elements the page's own <style> rules hide or strike out on every screen.

Only rules that name a class or an id count. Linked style sheets would cost a request each, and are not read.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode, SelectolaxError

from crawler.extract.document import Document

_LONGEST_SHEET = 500_000  # characters
_MOST_SEARCHES = 2000  # for one page
_MOST_ALTERNATIVES = 5
_EFFECTS = {"display": ("none",), "visibility": ("hidden", "collapse"), "text-decoration": ("line-through",)}

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_BRACE = re.compile(r"([{}])")
_DECLARATION = re.compile(r"(?<![\w-])(display|visibility|text-decoration)(?:-line)?\s*:([^;]*)")
_SELECTOR = re.compile(r"(?:[^,()]|\([^()]*\))+")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^][]*\]")
_NAME = re.compile(r"[.#](?:[\w-]|\\.)+")
_TAG = re.compile(r"(?:^|[\s>+~])[a-zA-Z]")
# These style something else than the element as a visitor first sees it.
_NOT_AS_SHOWN = re.compile(r"::|:(?:before|after|hover|focus)|no-?js")


class _Rule(NamedTuple):
    """What one selector sets one property to."""

    selector: str
    property: str
    has_effect: bool  # it hides or strikes out; otherwise it undoes that
    is_important: bool
    specificity: tuple[int, int, int]
    position: int


class _Sheet(NamedTuple):
    """A <style> element's rules, by the last class or id in their selector, such as ".price"."""

    with_effect: dict[str, list[_Rule]]
    every: dict[str, list[_Rule]]


class Styles:
    """The rules of one page. An element must be asked about after those around it."""

    def __init__(self, document: Document) -> None:
        self._sheets = [sheet for sheet in map(_read, document.tree.tags("style")) if sheet.every]
        self._names = set[str]().union(*(sheet.with_effect for sheet in self._sheets))
        self._affected: dict[int, set[str]] = {}  # the properties in which some rule has an effect on an element
        self._searches = 0

    def __bool__(self) -> bool:
        """Does any rule hide or strike out anything?"""
        return bool(self._names)

    def effects(self, node: LexborNode, names: frozenset[str]) -> tuple[bool, bool]:
        """Returns whether the element is hidden, and whether it is struck out. `names` are its `selector_names`."""
        for name in names & self._names:
            for rule in (rule for sheet in self._sheets for rule in sheet.with_effect.get(name, ())):
                for each in self._search(node, rule):
                    self._affected.setdefault(each.mem_id, set()).add(rule.property)
        if not self._affected or node.mem_id not in self._affected:
            return False, False
        holding = {each for each in self._affected[node.mem_id] if self._holds(node, each)}
        is_hidden = any(not self._awaits_a_script(node, each) for each in holding - {"text-decoration"})
        return is_hidden, "text-decoration" in holding

    def _awaits_a_script(self, node: LexborNode, property: str) -> bool:
        """Is it one of a few that are all hidden, as prices with and without tax are until a script shows one?"""
        children = (node.parent or node).iter()
        alike = list(islice((each for each in children if each.is_element_node), _MOST_ALTERNATIVES + 1))
        return 1 < len(alike) <= _MOST_ALTERNATIVES and all(self._holds(each, property) for each in alike)

    def _holds(self, node: LexborNode, property: str) -> bool:
        """Has the rule that wins the cascade an effect? The element's own style beats all but important rules."""
        ranked = [((False, (0, 0, 0), 0, 0), False)]
        for outer, order, rule in self._rules_around(node, property):
            if any(each.mem_id == node.mem_id for each in self._search(outer, rule)):
                ranked.append(((rule.is_important, rule.specificity, order, rule.position), rule.has_effect))
        (is_important, *_), has_effect = max(ranked)
        return has_effect and (is_important or property not in (node.attributes.get("style") or ""))

    def _rules_around(self, node: LexborNode | None, property: str) -> Iterator[tuple[LexborNode, int, _Rule]]:
        """Yields the property's rules that name the element or one around it, with it and their sheet's number."""
        while node and node.is_element_node:
            names = selector_names(node.attributes.get("class") or "", node.id or "")
            for order, sheet in enumerate(self._sheets):
                for name in sheet.every.keys() & names:
                    yield from ((node, order, rule) for rule in sheet.every[name] if rule.property == property)
            node = node.parent

    def _search(self, node: LexborNode, rule: _Rule) -> list[LexborNode]:
        """Returns the elements that the rule selects, of this one and those in it."""
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            return []
        if _NAME.fullmatch(rule.selector):
            return [node]
        try:
            return node.css(rule.selector)
        except SelectolaxError:
            return []  # a browser too drops a selector that it does not know


@lru_cache(maxsize=4096)
def selector_names(classes: str, identifier: str) -> frozenset[str]:
    """Returns an element's classes and id as a selector writes them."""
    return frozenset([f"#{identifier}", *(f".{name}" for name in classes.split())])


def _read(style: LexborNode) -> _Sheet:
    is_for_no_scripts = style.parent is not None and style.parent.tag == "noscript"
    applies = False if is_for_no_scripts else _suits_screens(style.attributes.get("media") or "all")
    return _sheet(style.text()[:_LONGEST_SHEET], applies)


@lru_cache(maxsize=64)  # a shop repeats its sheets on every page
def _sheet(text: str, applies: bool | None) -> _Sheet:
    sheet = _Sheet({}, {})
    for position, (selectors, declarations, is_certain) in enumerate(_blocks(text, applies)):
        for property, value in dict(_DECLARATION.findall(declarations)).items():
            has_effect = any(word in _EFFECTS[property] for word in value.partition("!")[0].split())
            if has_effect and not is_certain:
                continue
            for selector, name, specificity in _selectors(selectors):
                rule = _Rule(selector, property, has_effect, "!" in value, specificity, position)
                sheet.every.setdefault(name, []).append(rule)
                if has_effect:
                    sheet.with_effect.setdefault(name, []).append(rule)
    return sheet


def _blocks(text: str, applies: bool | None) -> Iterator[tuple[str, str, bool]]:
    """Yields the selectors and declarations of each rule that may apply, and whether it is certain to."""
    parts = _BRACE.split(_COMMENT.sub("", text))
    opened = [("", applies)]  # what opens each block, and whether its rules apply
    for before, brace in zip(parts[::2], parts[1::2], strict=False):
        around, applies = opened[-1]
        if brace == "{":
            opening = before.rpartition(";")[2].strip()
            if around and not around.startswith("@"):
                applies = False  # a nested rule, whose selector is not whole
            elif opening.startswith("@") and applies is not False:
                applies = _is_met(opening) and applies
            opened.append((opening, applies))
        elif len(opened) > 1:
            opened.pop()
            if applies is not False and ("display" in before or "visibility" in before or "decoration" in before):
                yield around, before, bool(applies)


def _is_met(at_rule: str) -> bool | None:
    """Is the condition of a block such as @media met? None if that is not known."""
    if at_rule.startswith("@media"):
        return _suits_screens(at_rule.removeprefix("@media"))
    return True if at_rule.startswith("@layer") else None


def _suits_screens(queries: str) -> bool | None:
    """Do media queries hold on every screen? None if on some, such as narrow ones."""
    kinds = {query.strip().removeprefix("only ") for query in queries.lower().split(",")}
    if kinds & {"all", "screen"}:
        return True
    return False if kinds == {"print"} else None


def _selectors(listed: str) -> Iterator[tuple[str, str, tuple[int, int, int]]]:
    """Yields each selector that names its element or one around it, with that name and its specificity."""
    for selector in map(str.strip, _SELECTOR.findall(listed[:5000])):
        plain = _BRACKETS.sub("", selector)
        names = _NAME.findall(plain)
        if not names or _NOT_AS_SHOWN.search(selector) or {"+", "~"} & set(plain.rpartition(names[-1])[2]):
            continue
        ids = sum(name[0] == "#" for name in names)
        classes = len(names) - ids + selector.count("[") + _NAME.sub("", plain).count(":")
        yield selector, names[-1].replace("\\", ""), (ids, classes, len(_TAG.findall(plain)))
