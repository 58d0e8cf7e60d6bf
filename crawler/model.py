"""The data that the layers hand to one another. Only `Task` and `Result` cross between processes."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, get_args

from crawler.packing import pack_ids, unpack_ids

# What a URL is fetched for. The last two are errands of the coordinator and have no row of their own.
Role = Literal["page", "sitemap", "asset", "external", "robots", "probe"]

# A link's kind is stored as its place in this list, so the list may only grow at its end.
LinkKind = Literal["page", "document", "image", "script", "style", "media", "malformed", "sitemap"]
LINK_KINDS: tuple[LinkKind, ...] = get_args(LinkKind)
KIND_CODES = {kind: code for code, kind in enumerate(LINK_KINDS)}
NOFOLLOW = 0x80

# Why a URL failed or was skipped. A `Problem` adds the words for a person.
Cause = Literal[
    "dns", "refused", "tls", "proxy", "timeout", "connection", "status", "challenge", "size", "unreadable",
    "redirect", "crash", "private", "malformed",
    "robots", "exclude", "include", "depth", "scope", "action", "trap", "document", "length", "hook", "ignore",
    "products-only",
]  # fmt: skip

GONE_STATUSES = 404, 410

CATEGORY_SEPARATOR = " > "
CATEGORY_COLUMNS = [f"category_{level}" for level in range(1, 7)]
DERIVED_COLUMNS = ["url", "fetched_at", *CATEGORY_COLUMNS]  # of the products table; no selector or hook fills them


class Problem(NamedTuple):
    cause: Cause
    reason: str


VETO = Problem("hook", "the should_visit hook said no")


class Cookie(NamedTuple):
    domain: str  # with a leading dot if subdomains get it too
    path: str
    name: str
    value: str
    secure: bool = False
    expires: int | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        """A cookie replaces the one with the same key."""
        return self.domain, self.path, self.name


def cookie_domains(host: str) -> list[str]:
    """Those of the cookies that a host gets."""
    labels = host.split(".")
    return [host, *("." + ".".join(labels[start:]) for start in range(len(labels)))]


@dataclass
class Product:
    """One product or variant. Every value is text, and prices are plain decimals."""

    name: str | None = None
    price: str | None = None
    currency: str | None = None
    regular_price: str | None = None
    availability: str | None = None
    sku: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    brand: str | None = None
    variant: str | None = None
    unit_price: str | None = None
    unit: str | None = None
    category: str | None = None  # levels joined by CATEGORY_SEPARATOR
    image: str | None = None
    rating: str | None = None
    review_count: str | None = None
    description: str | None = None
    source: str | None = None
    extra: dict[str, str | None] = field(default_factory=dict)  # the user's own columns


PRODUCT_FIELDS = tuple(each.name for each in fields(Product) if each.name != "extra")


class Sighting(NamedTuple):
    """A product on one page."""

    id: int  # of these exact values, so that they are stored once
    identity: int  # shared by the product's other addresses
    product: Product


@dataclass
class Links:
    """The links of a page in document order, as parallel sequences."""

    ids: list[int] = field(default_factory=list)
    codes: bytearray = field(default_factory=bytearray)  # a kind's code, with NOFOLLOW added
    urls: list[str] = field(default_factory=list)  # empty when read back from the state
    texts: list[str] = field(default_factory=list)  # likewise
    tiles: set[int] = field(default_factory=set)  # ids that sit in a product tile
    boosts: dict[int, float] = field(default_factory=dict)  # from the `priority` hook
    vetoed: set[int] = field(default_factory=set)  # by the `should_visit` hook

    def add(self, target: int, code: int, url: str, text: str = "") -> None:
        self.ids.append(target)
        self.codes.append(code)
        self.urls.append(url)
        self.texts.append(text)

    def packed(self) -> bytes:
        return pack_ids(self.ids) + self.codes

    @classmethod
    def unpacked(cls, data: bytes) -> "Links":
        split = len(data) // 9 * 8
        return cls(unpack_ids(data[:split]), bytearray(data[split:]))

    def __reduce__(self) -> tuple[Any, ...]:
        """Two long strings cross between processes several times faster than hundreds of short ones."""
        # No URL holds a NUL, and an HTML parser lets none through.
        return _links, (
            self.packed(),
            "\0".join(self.urls),
            "\0".join(self.texts),
            self.tiles,
            self.boosts,
            self.vetoed,
        )


def _links(packed: bytes, urls: str, texts: str, *marks: Any) -> Links:
    links = Links.unpacked(packed)
    links.tiles, links.boosts, links.vetoed = marks
    if links.ids:
        links.urls, links.texts = urls.split("\0"), texts.split("\0")
    return links


def link_kind(code: int) -> LinkKind:
    return LINK_KINDS[code & ~NOFOLLOW]


@dataclass
class Content:
    """What is kept of a page that answered. An unchanged page takes it over from the run before."""

    title: str | None = None
    content_type: str | None = None
    canonical: str | None = None
    indexable: bool = False  # HTML, and neither a meta tag nor X-Robots-Tag says noindex
    shell: bool = False  # empty until scripts fill it
    etag: str | None = None
    last_modified: str | None = None
    text_hash: int | None = None  # of the visible text, or of the products if there are any
    links: int | None = None  # these three are blob ids
    body: int | None = None
    fragments: int | None = None
    products: bytes | None = None  # packed Sighting ids
    reader: int | None = None  # Settings.reader when it was read
    hook_error: str | None = None
    remark: str | None = None  # a limit that cut the reading short

    def is_reusable(self, reader: int) -> bool:
        """Would that reader make the same of the page, if it has not changed?"""
        return self.reader == reader and not self.hook_error


@dataclass
class Task:
    url_id: int
    url: str
    role: Role
    cookies: list[Cookie] = field(default_factory=list)
    sent_at: float = 0.0  # on the state's clock
    start: bool = False  # a start URL or where it redirects: it may turn out to be a sitemap
    method: str = "GET"
    validators: dict[str, str] | None = None
    suspect: bool = False  # a worker died while it held this task


@dataclass
class Result:
    url_id: int
    status: int | None = None
    problem: Problem | None = None
    requested: bool = True  # False if no request went out, so the pace owes nothing
    latency: float = 0.0
    retry_after: float | None = None
    redirect: str | None = None
    cookies: list[Cookie] = field(default_factory=list)
    robots: str | None = None
    content: Content | None = None
    links: Links | None = None
    is_sitemap: bool = False
    gist: int | None = None  # see extract.page.gist
    sightings: list[Sighting] = field(default_factory=list)
    blobs: dict[int, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Status:
    """Where a run stands."""

    state: str  # running, paused, limited, finished, or abandoned by --restart
    run: int
    site: str
    fetched: int  # pages that were asked for and are done with, the failed ones included
    queued: int
    to_fetch: int  # those of the queued that --max-pages leaves room for
    failed: int
    skipped: int
    kept: int  # pages taken over from the run before under --stale-after
    products: int
    with_price: int
    with_identifier: int
    with_category: int
    started_at: str | None
    ended_at: str | None
