"""A page's links and assets, as a browser reads them."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from crawler import urls
from crawler.extract.document import Document
from crawler.model import KIND_CODES, NOFOLLOW, Links
from crawler.policy.files import kind_by_name
from crawler.text import clean, fingerprint

MAX_LINKS = 50_000

_PAGE, _IMAGE, _MEDIA, _MALFORMED = (KIND_CODES[kind] for kind in ("page", "image", "media", "malformed"))
_BY_TAG = {"script": KIND_CODES["script"], "iframe": _PAGE, "frame": _PAGE, "input": _IMAGE} | dict.fromkeys(
    ["video", "audio", "source", "track", "embed"], _MEDIA
)
_BY_REL = {"stylesheet": KIND_CODES["style"], "modulepreload": KIND_CODES["script"], "next": _PAGE, "prev": _PAGE}
_BY_REL |= dict.fromkeys(["icon", "apple-touch-icon"], _IMAGE)
_PLAIN_PATH = re.compile(r"(?:/[\w~-][\w.~-]*)+/?", re.ASCII)
_CANDIDATE = re.compile(r"[\s,]*(\S+?)(?:,+(?=\s|$)|(?=\s|$)[^,]*)")
_REFRESH = re.compile(r"""\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.DOTALL)


class Target(NamedTuple):
    id: int
    url: str
    code: int  # the kind that its name suggests


class PageLinks:
    def __init__(self, document: Document) -> None:
        self.links = Links()
        self.canonical: str | None = None
        self.is_cut = False
        self._document = document
        self._seen: set[int] = set()
        self._root = urls.origin(document.base) + "/"
        self._folder = document.base.partition("?")[0].rpartition("/")[0] + "/"
        self._home = urls.origin(document.url) + "/"
        self._read_hrefs()
        self._read_assets()

    def target(self, href: str) -> Target | None:
        # The less of the base that goes into the cache's key, the more pages share an entry.
        if href.startswith(("/", "http://", "https://")):
            base = self._root
        else:
            base = self._folder if href.lstrip()[:1] not in "?#" and ":" not in href else self._document.base
        if not href.isascii():
            href = _query_in(self._document.encoding, href)
        return _target(base, href.partition("#")[0], self._home)

    def add(self, href: str | None, code: int, text: str = "") -> None:
        if href and (target := self.target(href)):
            self._add(target, _MALFORMED if target.code == _MALFORMED else code, text)

    def _add(self, target: Target, code: int, text: str) -> None:
        mark = target.id + (code & ~NOFOLLOW)
        if mark not in self._seen:
            self.is_cut = len(self._seen) >= MAX_LINKS
            if not self.is_cut:
                self._seen.add(mark)
                self.links.add(target.id, code, target.url, text)

    def _read_hrefs(self) -> None:
        read = {""}
        for node in self._document.with_href:
            attributes = node.attributes
            href = attributes.get("href") or ""
            if (tag := node.tag) == "link":
                self._read_link_element(href, (attributes.get("rel") or "").lower().split())
            elif tag in ("a", "area") and href not in read:
                read.add(href)
                if (href[0] != "#" or self._document.base != self._document.url) and (target := self.target(href)):
                    nofollow = "rel" in attributes and "nofollow" in (attributes["rel"] or "").lower()
                    self._add(target, target.code | NOFOLLOW if nofollow else target.code, link_text(node))

    def _read_link_element(self, href: str, relations: list[str]) -> None:
        if "canonical" in relations and href and not self.canonical:
            url = self._document.absolute(href)
            self.canonical = url if url and len(url) <= urls.MAX_LENGTH else None
        for relation in relations:
            if relation in _BY_REL:
                self.add(href, _BY_REL[relation])

    def _read_assets(self) -> None:
        tree = self._document.tree
        for node in tree.tags("img") + tree.tags("source"):
            attributes = node.attributes
            if node.tag == "img":
                self.add(attributes.get("src"), _IMAGE, attributes.get("alt") or "")
                self.add(attributes.get("data-src"), _IMAGE)
            elif node.parent:
                self.add(node.parent.attributes.get("poster"), _IMAGE)
            for name in "srcset", "data-srcset":
                if name in attributes:
                    for href in _CANDIDATE.findall(attributes[name] or ""):
                        self.add(href, _IMAGE)
        for node in tree.css("[src]"):
            if node.tag in _BY_TAG:
                self.add(node.attributes.get("src"), _BY_TAG[node.tag])
                self.add(node.attributes.get("poster"), _IMAGE)


def link_text(node: LexborNode) -> str:
    """Raw, since few are ever stored."""
    text = node.text()[:300]
    if text and not text.isspace():
        return text
    image = node.css_first("img")
    return (image and image.attributes.get("alt")) or node.attributes.get("aria-label") or ""


def refresh(value: str) -> tuple[float, str] | None:
    """The wait and the address in a Refresh header or meta tag."""
    found = _REFRESH.match(value)
    if not found:
        return None
    return float(found[1].partition(".")[0] or 0), found[2] or found[3] or found[4] or ""


def _query_in(encoding: str, href: str) -> str:
    """A browser sends the path in UTF-8 but the query in the page's own encoding."""
    path, mark, query = href.partition("#")[0].strip().partition("?")
    if not mark or encoding.startswith("utf"):
        return href
    return path + mark + re.sub(r"[^\0-\x7f]+", lambda run: quote(run[0], "", encoding, "xmlcharrefreplace"), query)


@lru_cache(maxsize=8192)
def _target(base: str, href: str, home: str) -> Target | None:
    if base == home and _PLAIN_PATH.fullmatch(href):
        url = base + href[1:]
    else:
        try:
            joined = urls.join(base, href)
        except ValueError:
            return Target(fingerprint(f"malformed {href}"), clean(href, 300), _MALFORMED)
        if joined is None:
            return None
        url = urls.spelt_like(urls.without_tracking(joined), home)
    url = url[: urls.MAX_LENGTH + 1]  # still too long to be fetched
    return Target(urls.url_id(url), url, KIND_CODES[kind_by_name(url)])
