"""A page, decoded and parsed once for all its readers."""

from functools import cached_property, lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler import urls
from crawler.extract import boilerplate
from crawler.extract.encoding import decode

MAX_NESTING = 5000

_PARSED_BY_OTHER_RULES = frozenset({"svg", "math", "select", "table", "a"})


class TooDeepError(Exception):
    """The parser's time grows with the square of the nesting."""


class Document:
    def __init__(self, url: str, body: bytes, content_type: str = "") -> None:
        self.url = url
        self.text, self.encoding = decode(body, content_type)
        if len(body) > 100_000 and body.count(b"<div") - body.count(b"</div") > MAX_NESTING:
            raise TooDeepError(f"elements are nested more than {MAX_NESTING:,} deep")
        self._tree: LexborHTMLParser | None = None
        self.outline_text = self.text
        self.stretches: list[str] = []  # the boilerplate that the outline lacks
        if self.encoding != "utf-8" or "ld+json" not in self.text or not self._skim():
            self._set_outline(self.tree)

    @property
    def tree(self) -> LexborHTMLParser:
        """The whole page. For scripts and meta tags `outline` will do, and may be much cheaper."""
        if self._tree is None:
            self._tree = LexborHTMLParser(self.text)
        return self._tree

    def _skim(self) -> bool:
        """Parses the page without its boilerplate. False unless that is sure to give the same links."""
        rest, stretches = boilerplate.of_origin(urls.origin(self.url)).cut(self.text)
        if not stretches or not all(map(_is_self_contained, stretches)):
            return False
        self._set_outline(LexborHTMLParser(rest))
        if self.base == self.url and _sound_markers(self.with_href) == list(map(str, range(len(stretches)))):
            self.outline_text, self.stretches = rest, stretches
        return bool(self.stretches)

    def _set_outline(self, outline: LexborHTMLParser) -> None:
        self.outline = outline
        self.with_href = outline.css("[href]")
        self.base = self.url  # what relative links start from
        href = next((node.attributes.get("href") for node in self.with_href if node.tag == "base"), None)
        self.base = (href and self.absolute(href)) or self.url

    @cached_property
    def meta(self) -> dict[str, list[str]]:
        """The contents of meta tags by their name, property or http-equiv, in lower case."""
        found: dict[str, list[str]] = {}
        for node in self.outline.tags("meta"):
            attributes = node.attributes
            if content := attributes.get("content"):
                for name in {attributes.get("property"), attributes.get("name"), attributes.get("http-equiv")}:
                    if name:
                        found.setdefault(name.strip().lower(), []).append(content)
        return found

    @cached_property
    def title(self) -> str:
        node = self.outline.css_first("title")
        return node.text() if node and node.parent and node.parent.tag != "svg" else ""

    def absolute(self, href: str) -> str | None:
        """None unless it is a well-formed web address."""
        try:
            return urls.join(self.base, href)
        except ValueError:
            return None


@lru_cache(maxsize=128)
def _is_self_contained(stretch: str) -> bool:
    """Does it close every comment, quote and raw text that it opens?"""
    return _sound_markers(LexborHTMLParser(stretch + boilerplate.marker(0)).tags("area")) == ["0"]


def _sound_markers(nodes: list[LexborNode]) -> list[str | None]:
    """The numbers of the markers that stand in ordinary HTML. One inside a comment or a script is no element."""
    markers = [node for node in nodes if node.tag == "area" and boilerplate.MARKER_ATTRIBUTE in node.attributes]
    return [node.attributes[boilerplate.MARKER_ATTRIBUTE] if _is_ordinary(node.parent) else None for node in markers]


def _is_ordinary(node: LexborNode | None) -> bool:
    while node and node.tag not in _PARSED_BY_OTHER_RULES:
        node = node.parent
    return node is None
