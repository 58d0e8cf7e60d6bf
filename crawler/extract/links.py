"""A page's links and assets, as a browser reads them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from crawler import urls
from crawler.extract.document import Document
from crawler.model.links import KIND_CODES, NOFOLLOW, Links
from crawler.packing import fingerprint
from crawler.policy.file_kinds import kind_by_name
from crawler.text import clean

MAX_LINKS = 50_000

_MOST_KNOWN = 4096
_MOST_LANGUAGES = 2000
_MAX_TEXT = 300
_CLOUDFLARE_MAIL = "/cdn-cgi/l/email-protection"  # a script turns it into a mailto: link
_PAGE, _IMAGE, _MEDIA, _MALFORMED = (KIND_CODES[kind] for kind in ("page", "image", "media", "malformed"))
_BY_TAG = {"script": KIND_CODES["script"], "iframe": _PAGE, "frame": _PAGE, "input": _IMAGE} | dict.fromkeys(
    ["video", "audio", "source", "track", "embed"], _MEDIA
)
_BY_REL = {"stylesheet": KIND_CODES["style"], "modulepreload": KIND_CODES["script"], "next": _PAGE, "prev": _PAGE}
_BY_REL |= dict.fromkeys(["icon", "apple-touch-icon"], _IMAGE)
_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<=,)|[^,]*+)")  # in a srcset: the address, then its width if it has one
_LINK_IN_HEADER = re.compile(r"""<([^<>]*+)>((?:[^"<]++|"[^"]*+")*+)""")
_LINK_PARAMETER = re.compile(r""";\s*+([\w*-]++)\s*+=\s*+(?:"([^"]*+)"|([^\s;,]*+))""")
_REFRESH = re.compile(
    r"""\s*+([\d.]++)(?=[;,\s])\s*+[;,]?+\s*+(?:url\s*+=\s*+)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.DOTALL
)


Target = tuple[int, int, str]  # its id, the code of the kind that its name suggests, and its URL
Found = dict[int, tuple[int, int, str, str]]  # each link's id, code, URL and text, once for each id and kind


class PageLinks:
    """Collects what a page links to, its canonical address and its addresses in other languages.

    This runs for every link of every page, so the usual case, a link seen before, makes no call of ours.
    """

    def __init__(self, document: Document, headers: Mapping[str, str] | None = None) -> None:
        self.canonical: str | None = None
        self.alternates: dict[str, str] = {}  # by hreflang, in lower case
        self._document = document
        self.found: Found = {}
        self._home = urls.origin(document.url) + "/"
        self._root = urls.origin(document.base) + "/"
        self._folder = document.base.partition("?")[0].rpartition("/")[0] + "/"
        self._known = _known_targets(self._home, self._root)
        self._text_room = 4 * len(document.text)  # links inside links would each be given most of the page
        self._read_hrefs()
        self._read_link_header((headers or {}).get("link", ""))
        self._read_assets()

    @property
    def is_cut(self) -> bool:
        return len(self.found) > MAX_LINKS

    def links(self) -> Links:
        if not self.found:
            return Links()
        ids, codes, targets, texts = zip(*islice(self.found.values(), MAX_LINKS), strict=True)
        return Links(list(ids), bytearray(codes), list(targets), list(texts))

    def text(self, link: LexborNode) -> str:
        """Returns a link's words, not cleaned, since few are ever stored."""
        if self._text_room < 0:
            return ""
        text = link.text()
        self._text_room -= len(text)
        if text := text.strip():
            return text[:_MAX_TEXT]
        image = link.css_first("img")
        return ((image and image.attributes.get("alt")) or link.attributes.get("aria-label") or "")[:_MAX_TEXT]

    def target(self, href: str) -> Target | None:
        target: Target | None
        if self._root == self._home and (path := self._document.plain_path(href)):
            url = self._home + path[1:]
            target = urls.url_id(url), KIND_CODES[kind_by_name(path)], url
        elif href.startswith(("/", "http://", "https://")) and href.isascii():
            target = _resolve(self._root, href, self._home)
        else:
            # The less of the base that goes into the cache's key, the more pages share an entry.
            base = self._folder if href.lstrip()[:1] not in "?#" and ":" not in href else self._document.base
            return _resolve_relative(base, _query_in(self._document.encoding, href.partition("#")[0]), self._home)
        if target:
            if len(self._known) >= _MOST_KNOWN:
                self._known.clear()
            self._known[href] = target
        return target

    def add(self, href: str | None, code: int, text: str = "") -> None:
        if href and (target := self._known.get(href) or (not self.is_cut and self.target(href))):
            target_id, code = target[0], _MALFORMED if target[1] == _MALFORMED else code
            self.found.setdefault(target_id + code, (target_id, code, target[2], text))

    def _read_hrefs(self) -> None:
        found, known = self.found, self._known.get
        declared = []  # read last, so that an <a> to the same page gives the link its text
        has_base = self._document.base != self._document.url
        for node in self._document.with_href:
            attributes = node.attributes
            href, tag = attributes.get("href"), node.tag
            if not href:
                continue
            if tag == "a" or tag == "area":
                target = known(href) or ((has_base or href[0] != "#") and not self.is_cut and self.target(href))
                if target and (mark := target[0] + target[1]) not in found:
                    target_id, code, url = target
                    if "rel" in attributes and "nofollow" in (attributes["rel"] or "").lower():
                        code |= NOFOLLOW
                    found[mark] = target_id, code, url, self.text(node)
            elif tag == "link":
                declared.append((href, attributes))
        for href, attributes in declared:
            relations = (attributes.get("rel") or "").lower().split()
            self._read_other_address(href, relations, attributes.get("hreflang"))
            for relation in relations:
                if relation in _BY_REL:
                    self.add(href, _BY_REL[relation])

    def _read_link_header(self, value: str) -> None:
        """Reads RFC 8288's form, whose addresses start from the page's own and not from its <base>."""
        for href, rest in _LINK_IN_HEADER.findall(value):
            parameters = {name.lower(): quoted or bare for name, quoted, bare in _LINK_PARAMETER.findall(rest)}
            with suppress(ValueError):
                if "anchor" not in parameters and (url := urls.join(self._document.url, urls.from_header(href))):
                    self._read_other_address(url, parameters.get("rel", "").lower().split(), parameters.get("hreflang"))

    def _read_other_address(self, href: str, relations: list[str], language: str | None) -> None:
        """Notes a canonical or a translation. It counts as a link, since there may be no other to that page."""
        is_canonical = "canonical" in relations and not self.canonical
        is_translation = "alternate" in relations and len(self.alternates) < _MOST_LANGUAGES
        language = language.strip().lower() if language and is_translation else None
        if (is_canonical or language) and (url := self._document.absolute(href)) and len(url) <= urls.MAX_LENGTH:
            if is_canonical:
                self.canonical = url
            if language:
                self.alternates.setdefault(language, url)
            if url != self._document.url and urls.key(url) != urls.key(self._document.url):
                self.add(url, _PAGE)

    def _read_assets(self) -> None:
        tree = self._document.tree
        for node in tree.tags("img") + tree.tags("source"):
            attributes = node.attributes
            if node.tag == "img":
                self.add(attributes.get("src"), _IMAGE, attributes.get("alt") or "")
            elif node.parent and "poster" in node.parent.attrs:
                self.add(node.parent.attrs["poster"], _IMAGE)
            if "data-src" in attributes:
                self.add(attributes["data-src"], _IMAGE)
            if candidates := attributes.get("srcset") or attributes.get("data-srcset"):
                for href in _CANDIDATE.findall(candidates):
                    self.add(href.rstrip(","), _IMAGE)
        for node in tree.css("[src]"):
            if node.tag in _BY_TAG:
                self.add(node.attributes.get("src"), _BY_TAG[node.tag])
                self.add(node.attributes.get("poster"), _IMAGE)
        for node in tree.tags("object"):
            is_image = (node.attributes.get("type") or "").startswith("image/")
            self.add(node.attributes.get("data"), _IMAGE if is_image else _MEDIA)


def refresh(value: str) -> tuple[float, str] | None:
    """Returns the wait and the address in a Refresh header or meta tag."""
    found = _REFRESH.match(value)
    if not found:
        return None
    return float(found[1].partition(".")[0] or 0), found[2] or found[3] or found[4] or ""


def _query_in(encoding: str, href: str) -> str:
    """A browser sends the path in UTF-8 but the query in the page's own encoding."""
    if href.isascii() or encoding.startswith(("utf", "x-user")):
        return href
    path, mark, query = href.partition("?")
    return path + mark + re.sub(r"[^\0-\x7f]+", lambda run: quote(run[0], "", encoding, "xmlcharrefreplace"), query)


@lru_cache(maxsize=16)
def _known_targets(home: str, root: str) -> dict[str, Target]:
    """For the links that lead to the same place from every page of an origin."""
    return {}


def _resolve(base: str, href: str, home: str) -> Target | None:
    try:
        joined = urls.join(base, href)
    except ValueError:
        return fingerprint(f"malformed {href}"), _MALFORMED, clean(href, 300)
    if joined is None or _CLOUDFLARE_MAIL in joined:
        return None
    url = urls.as_linked(joined, home)
    return urls.url_id(url), KIND_CODES[kind_by_name(url)], url


_resolve_relative = lru_cache(maxsize=_MOST_KNOWN)(_resolve)
