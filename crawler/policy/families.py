"""Families of URLs: what each has yielded in a run, and whether its next URL is worth a request.

Every page belongs to one family, such as the pages at shop.example/products/*. `verdict` is the only judge.
"""

from dataclasses import dataclass
from enum import Enum, IntEnum
from typing import Literal, NamedTuple

from crawler.packing import fingerprint
from crawler.policy import shapes

Kind = Literal[
    "page", "pager", "chain", "view", "copies", "market", "path", "calendar", "filters", "search", "session",
    "sitemap", "site",
]  # fmt: skip

LONG = 10_000  # pages
LOCKED = 100
_SHORT = 500
_STALE = 20  # pages in a row without new words, after which a link to the family is no news
_SAMPLES = 3
_MARKET_SAMPLES = 4
_SITEMAP_CHECK = 40  # pages, in a small shop


class Hint(NamedTuple):
    """How many pages in a row a kind of family may go without each thing. None is for as long as is plausible."""

    description: str
    without_news: int
    without_words: int | None
    without_lead: int | None = None  # random teasers give every page new words
    is_suspect: bool = False  # it goes last, and a link from a good page does not excuse it
    is_variation: bool = True  # its URLs are other ways to see pages that have plain addresses too


KINDS: dict[Kind, Hint] = {
    "page": Hint("pages that only lead to more of the same", 500, None, is_variation=False),
    "pager": Hint("a pager that repeats itself", 100, None, LONG, is_variation=False),
    "chain": Hint("a chain of pages without an end", 500, 500, is_variation=False),
    "view": Hint("ever new views of one page", 500, None),
    "copies": Hint("copies of one product", 200, 200),
    "market": Hint("pages of another market", 500, None),
    "path": Hint("a path that keeps growing", 15, 30, LONG, is_suspect=True),
    "calendar": Hint("a calendar", 200, 200, LONG, is_suspect=True),
    "filters": Hint("filters that combine", 200, 200, is_suspect=True),
    "search": Hint("searches or filters that lead to more", 200, 200, LONG, is_suspect=True),
    "session": Hint("the same pages under ever new tokens", 30, 200, is_suspect=True),
    "sitemap": Hint("sitemaps that list nothing new", 100, 100, is_variation=False),
    "site": Hint("pages that only lead to more of the same", 2000, LONG),
}


class Name(NamedTuple):
    kind: Kind
    pattern: str

    @property
    def id(self) -> int:
        return fingerprint(f"{self.kind} {self.pattern}")


SITE = Name("site", "*")  # counts all pages, and ends a trap whose URLs keep founding new families


class News(IntEnum):
    """The best thing that a page was the first in its run to bring. The numbers are stored."""

    NOTHING = 0
    LINKS = 1  # known words, with another set of links
    LEAD = 2  # the first link to a page of another family
    WORDS = 3
    PRODUCT = 4


class Yield(NamedTuple):
    """What one page brought."""

    news: News
    has_lead: bool = False
    is_useful: bool = False  # it gave a product, or the way to one
    has_product: bool = False
    is_listing: bool = False
    has_tiles: bool = False
    is_in_sitemap: bool = False
    is_locked: bool = False  # it redirects to a login or an account page
    is_dead_end: bool = False  # it links to no new URL, so it cannot keep a trap going


@dataclass(slots=True)
class Family:
    """The counts of one family in the present run."""

    id: int
    kind: Kind = "page"
    pattern: str = ""  # empty until a URL has joined it
    size: int = 0  # URLs
    fetched: int = 0
    with_products: int = 0
    new_products: int = 0  # pages that gave one
    mapped_products: int = 0  # pages with a product that a sitemap lists
    listings: int = 0
    with_tiles: int = 0
    useful: int = 0
    locked: int = 0
    without_news: int = 0  # these four count the latest pages in a row
    without_words: int = 0
    without_lead: int = 0
    without_use: int = 0
    stopped: int = 0  # URLs that were skipped since it last yielded
    is_trap: bool = False  # it has run dry in this run
    was_trap: bool = False  # and in the run before
    rank: int | None = None  # of its queued URLs; the site has one once only deferred URLs are left
    ranked_at: int = 0  # how many it had fetched then

    @property
    def name(self) -> Name:
        return Name(self.kind, self.pattern)

    @property
    def hint(self) -> Hint:
        return KINDS[self.kind]

    @property
    def is_productive(self) -> bool:
        return self.new_products * 2 > self.fetched

    @property
    def is_stale(self) -> bool:
        return self.without_words >= _STALE

    @property
    def is_locked(self) -> bool:
        """Have many of its pages been asked for, and has every one sent the visitor to log in?"""
        return self.locked == self.fetched >= LOCKED // _severity(self)

    @property
    def is_mapped(self) -> bool:
        """Have the sitemaps listed every product so far?"""
        return self.mapped_products >= self.new_products > 0

    def count(self, page: Yield, may_be_trap: bool = True) -> None:
        self.fetched += 1
        self.with_products += page.has_product
        self.new_products += page.news == News.PRODUCT
        self.mapped_products += page.has_product and page.is_in_sitemap
        self.listings += page.is_listing
        self.with_tiles += page.has_tiles
        self.useful += page.is_useful
        self.locked += page.is_locked
        repeats = may_be_trap and (self.hint.is_suspect or not page.is_dead_end)
        self.without_news = 0 if page.news > News.NOTHING else self.without_news + repeats
        self.without_words = 0 if page.news > News.LINKS else self.without_words + may_be_trap
        self.without_lead = 0 if page.has_lead or page.news == News.PRODUCT else self.without_lead + may_be_trap
        self.without_use = 0 if page.is_useful else self.without_use + 1

    def credit(self) -> None:
        """Notes that one of its pages has turned out to lead to products."""
        self.useful, self.without_use = self.useful + 1, 0


class Standing(NamedTuple):
    """What speaks for one URL, whatever its family has done."""

    is_vouched: bool = False  # a sitemap lists it, or a page with new words or a new product links to it
    is_tile: bool = False  # a product is expected there
    is_in_menu: bool = False  # a start page links to it
    was_useful: bool = False  # in the run before
    is_in_sitemap: bool = False


class Verdict(Enum):
    FETCH = "fetch"
    SAMPLE = "sample"  # too little is known of the family: fetch it, and spread such requests over its URLs
    DEFER = "defer"  # fetch it when all else is done, if its family has not been stopped by then
    STOP = "stop"


def verdict(family: Family, site: Family, url: Standing, only_products: bool) -> Verdict:
    """Says what to do about a URL. A crawl of every page defers what one that wants `only_products` stops."""
    if is_dry(family, site, url):
        return Verdict.STOP
    if _may_hold_products(family, site, url):
        return Verdict.FETCH
    if not site.new_products or (family.without_use < _samples(family) and not _is_sitemap_checked(site)):
        return Verdict.DEFER if family.hint.is_variation else Verdict.SAMPLE
    return Verdict.STOP if only_products else Verdict.DEFER


def is_dry(family: Family, site: Family, url: Standing) -> bool:
    """Has the family gone on for so long without yielding that it is taken for a trap?"""
    is_excused = url.is_vouched or (url.is_tile and family.with_products > 0)
    if url.was_useful:
        return False
    if family.is_locked and not (url.is_tile or url.is_in_sitemap):
        return True
    if family.hint.without_lead and family.without_lead * _severity(family) >= family.hint.without_lead:
        return True
    if is_excused and not family.hint.is_suspect:
        return False
    return _is_past_hint(family, site) or _is_past_hint(site, site)


def _is_past_hint(family: Family, site: Family) -> bool:
    hint, severity = family.hint, _severity(family)
    if family.without_news * severity >= hint.without_news:
        return True
    if hint.without_words or not family.without_words:
        return family.without_words * severity >= (hint.without_words or LONG)
    # A shop has hardly more lists than products, but pages that only a number tells apart may be many.
    is_open = not site.new_products or (family.kind == "page" and shapes.is_numbered(family.pattern))
    return family.without_words * severity >= max(LONG if is_open else _SHORT, site.new_products)


def _severity(family: Family) -> int:
    """A trap of the run before gets a tenth of the usual patience."""
    return 10 if family.was_trap else 1


def _may_hold_products(family: Family, site: Family, url: Standing) -> bool:
    if url.was_useful or family.new_products or family.kind == "sitemap":
        return True
    if family.kind == "copies":  # a list may have a product's name
        return family.listings > 0
    if family.hint.is_variation:
        return False
    if url.is_tile or not site.new_products or (url.is_in_menu and shapes.is_vague(family.pattern)):
        return True
    # Until a sitemap has stood the test, any list may be the only one that shows some product.
    return bool(family.listings or family.useful) and (not site.is_mapped or _others(site) < _SITEMAP_CHECK)


def _is_sitemap_checked(site: Family) -> bool:
    """Have enough other pages been read, without one product turning up that the sitemaps lack?"""
    return site.is_mapped and _others(site) >= max(_SITEMAP_CHECK, site.new_products // 6)


def _others(family: Family) -> int:
    return family.fetched - family.with_products


def _samples(family: Family) -> int:
    """How many of its pages in a row must bring nothing before the rest are thought to bring nothing either."""
    if family.kind == "market":
        return _MARKET_SAMPLES if family.with_products >= _MARKET_SAMPLES else 5 * _MARKET_SAMPLES
    if family.kind == "pager":
        return _SAMPLES if family.useful else 1
    samples = max(_SAMPLES, 2 + family.size.bit_length() // 2)
    is_mixed = family.kind == "page" and shapes.is_vague(family.pattern)
    return samples * (4 if is_mixed else 3 if family.useful else 1)
