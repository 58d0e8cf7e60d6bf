"""Turns a page's bytes into all that is stored of it."""

from collections.abc import Mapping

from crawler import urls
from crawler.catalogue.identity import sightings
from crawler.config.settings import Settings
from crawler.extract import page, shells
from crawler.extract.document import Document
from crawler.extract.links import MAX_LINKS, PageLinks, refresh
from crawler.extract.listings import tile_hrefs
from crawler.model.links import KIND_CODES
from crawler.model.products import Product
from crawler.model.tasks import Content, Result
from crawler.packing import Fragments, fingerprint, pack_fragments, pack_html, pack_ids
from crawler.policy.scope import Patterns
from crawler.products.reader import find_products
from crawler.text import clean
from crawler.worker.user_code import UserCode

_REDIRECTS_WITHIN = 1.0  # a later refresh is just a link


class PageReader:
    def __init__(self, settings: Settings, user_code: UserCode) -> None:
        self._settings = settings
        self._user_code = user_code
        self._collect = Patterns(settings.collect)

    def read(self, result: Result, url: str, headers: Mapping[str, str], body: bytes) -> Content:
        """Fills in the result's links, products and blobs."""
        document = Document(url, body, headers.get("content-type", ""))
        found = PageLinks(document)
        content = Content(
            title=clean(document.title, 300) or None,
            canonical=found.canonical,
            indexable=page.is_indexable(document, headers),
        )
        if found.is_cut:
            content.remark = f"only the first {MAX_LINKS:,} links were read"
        products = self._products(document, result, headers, content)
        result.sightings = sightings(products, url, found.canonical)
        self._follow_refresh(document, headers, found, result)
        result.links = links = found.links()
        if self._settings.fragments:
            content.fragments = _fragments(result, document, page.fragment_links(document, found))
        if self._settings.keep_html:
            content.body = _blob(result, pack_html(document.text))
        if products:
            content.products = pack_ids(each.id for each in result.sightings)
            content.text_hash = result.gist = fingerprint(content.products)
        else:
            content.shell = shells.is_shell(document)
            text = page.take_visible_text(document)
            links.tiles = {target[0] for href in tile_hrefs(document, text) if (target := found.target(href))}
            content.text_hash = fingerprint(text)
            result.gist = page.gist(text) if page.is_numbered(url) else content.text_hash
        self.attach_links(result, content)
        return content

    def read_anchors(self, result: Result, url: str, headers: Mapping[str, str], body: bytes) -> Content:
        """Of another site's page, only the places that a link may point at."""
        return Content(fragments=_fragments(result, Document(url, body, headers.get("content-type", "")), []))

    def attach_links(self, result: Result, content: Content) -> None:
        if result.links and result.links.ids:
            self._user_code.judge_links(result.links)
            content.links = _blob(result, result.links.packed())

    def _products(
        self, document: Document, result: Result, headers: Mapping[str, str], content: Content
    ) -> list[Product]:
        if self._collect and not self._collect.match(document.url):
            return []
        products = find_products(document, self._settings.field)
        return self._user_code.collect(document, result.status or 200, headers, products, content)

    def _follow_refresh(self, document: Document, headers: Mapping[str, str], found: PageLinks, result: Result) -> None:
        value = headers.get("refresh") or next(iter(document.meta.get("refresh", ())), "")
        if not (order := refresh(value)) or not (target := document.absolute(order[1])):
            return
        # One in <noscript> sends only browsers without scripts away, from a page that is whole.
        is_plain = not document.tree.css_first("noscript meta[http-equiv]")
        if (
            is_plain
            and order[0] <= _REDIRECTS_WITHIN
            and not result.sightings
            and urls.key(target) != urls.key(document.url)
        ):
            result.redirect = target
        elif is_plain:
            found.add(order[1], KIND_CODES["page"])


def _fragments(result: Result, document: Document, links: list[tuple[int, str, str]]) -> int:
    return _blob(result, pack_fragments(Fragments(page.anchors(document), links)))


def _blob(result: Result, data: bytes) -> int:
    blob_id = fingerprint(data)
    result.blobs[blob_id] = data
    return blob_id
