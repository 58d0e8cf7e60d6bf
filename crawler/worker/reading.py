"""Turns a page's bytes into all that is stored of it."""

from collections.abc import Iterable, Mapping

from crawler import urls
from crawler.catalogue import encoding
from crawler.config.settings import Settings
from crawler.extract import page, shells
from crawler.extract.document import Document
from crawler.extract.links import MAX_LINKS, PageLinks, refresh
from crawler.model.links import KIND_CODES
from crawler.model.products import Listing, Observation, Sighting, describe_sources
from crawler.model.tasks import Content, Result
from crawler.packing import Fragments, fingerprint, pack_fragments, pack_html, pack_ids
from crawler.policy.scope import Patterns
from crawler.products import amounts
from crawler.products.listings import read_listing
from crawler.products.reader import observe
from crawler.text import clean
from crawler.worker.user_code import UserCode

_MOST_ALTERNATES = 50
_REDIRECTS_WITHIN = 1.0  # a later refresh is just a link


class PageReader:
    """Reads pages under one run's settings and hooks."""

    def __init__(self, settings: Settings, user_code: UserCode) -> None:
        self._settings = settings
        self._user_code = user_code
        self._collect = Patterns(settings.collect)

    def read(self, result: Result, url: str, headers: Mapping[str, str], body: bytes) -> Content:
        """Fills in the result's links, products and blobs."""
        document = Document(url, body, headers.get("content-type", ""))
        found = PageLinks(document, headers)
        content = Content(
            title=clean(document.title, 300) or None,
            canonical=found.canonical,
            indexable=page.is_indexable(document, headers),
        )
        if found.is_cut:
            content.remark = f"only the first {MAX_LINKS:,} links were read"
        result.observations = self._observations(document, found, result, headers, content)
        result.sightings = [
            Sighting(0, 0, row) for each in result.observations if not each.is_tentative for row in each.rows
        ]
        self._follow_refresh(document, headers, found, result)
        if self._settings.fragments:
            content.fragments = _fragments(result, document, page.fragment_links(document, found))
        if self._settings.keep_html:
            content.body = _blob(result, pack_html(document.text))
        attach_observations(result, content)
        if not result.products or any(each.is_secondary for each in result.observations):
            _read_listing(document, found, result, content)
        else:
            result.links = found.links()
        if content.products:
            content.text_hash = result.gist = fingerprint(content.products)
        else:
            content.shell = shells.is_shell(document)
            text = page.take_visible_text(document)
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

    def _observations(
        self, document: Document, found: PageLinks, result: Result, headers: Mapping[str, str], content: Content
    ) -> list[Observation]:
        if self._collect and not self._collect.match(document.url):
            return []
        own = observe(document, self._settings.field)
        observations = self._user_code.collect(document, result.status or 200, headers, own, content)
        # A list of translations that lacks the page itself is the template's, and names home pages.
        alternates = sorted(set(found.alternates.values()))
        is_among_them = not {*map(urls.key, alternates)}.isdisjoint(
            map(urls.key, (document.url, found.canonical or document.url))
        )
        for each in observations:
            each.address = each.address or found.canonical
            each.alternates = alternates[:_MOST_ALTERNATES] if is_among_them and len(alternates) > 1 else []
            each.language = each.language or language(document)
            give_currency(each, self._settings.currency)
        return observations

    def _follow_refresh(self, document: Document, headers: Mapping[str, str], found: PageLinks, result: Result) -> None:
        value = headers.get("refresh") or next(iter(document.meta.get("refresh", ())), "")
        if not (order := refresh(value)) or not (target := document.absolute(order[1])):
            return
        # One in <noscript> sends only browsers without scripts away, from a page that is whole.
        is_plain = not document.tree.css_first("noscript meta[http-equiv]")
        if (
            is_plain
            and order[0] <= _REDIRECTS_WITHIN
            and not result.products
            and urls.key(target) != urls.key(document.url)
        ):
            result.redirect = target
        elif is_plain:
            found.add(order[1], KIND_CODES["page"])


def language(document: Document) -> str | None:
    root = document.tree.root
    return clean((root and root.attributes.get("lang")) or "", 20).lower() or None


def give_currency(observation: Observation, currency: str | None) -> None:
    """Applies --currency to the prices whose page does not settle theirs."""
    for row in observation.rows:
        if currency and row.price and not row.currency:
            row.currency, row.source = currency, describe_sources(row.sources() | {"currency": "option"})


def attach_observations(result: Result, content: Content) -> None:
    packed = [_blob(result, encoding.pack_observation(each)) for each in result.observations]
    content.observations = pack_ids(packed) or None
    content.products = pack_ids(map(encoding.values_id, result.products)) or None


def _read_listing(document: Document, found: PageLinks, result: Result, content: Content) -> None:
    """Gives the result its links, with those that a pager only declares or implies."""
    shown, linked = read_listing(document), set(found.links().ids)
    for href in *shown.pages, *shown.guesses:
        found.add(href, KIND_CODES["page"])

    def ids(hrefs: Iterable[str]) -> list[int]:
        return list(dict.fromkeys(target[0] for href in hrefs if (target := found.target(href))))

    result.links = found.links()
    result.links.tiles = set(ids(tile.href for tile in shown.tiles))
    result.links.guesses = set(ids(shown.guesses)) - linked
    prices = {target: amounts.shown_amount(tile.price_text) for tile in shown.own for target in ids([tile.href])}
    if prices or shown.subcategories:
        pages = ids([*shown.pages, *shown.guesses])
        result.listing = Listing(
            list(prices), list(prices.values()), shown.stated, pages, ids(shown.subcategories), shown.has_load_more
        )
        content.listing = _blob(result, encoding.pack_listing(result.listing))


def _fragments(result: Result, document: Document, links: list[tuple[int, str, str]]) -> int:
    return _blob(result, pack_fragments(Fragments(page.anchors(document), links)))


def _blob(result: Result, data: bytes) -> int:
    blob_id = fingerprint(data)
    result.blobs[blob_id] = data
    return blob_id
