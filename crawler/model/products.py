"""Products: one row's values, and what one source said of a product."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypedDict

CATEGORY_SEPARATOR = " > "
CATEGORY_COLUMNS = [f"category_{level}" for level in range(1, 7)]
DERIVED_COLUMNS = ["url", "fetched_at", *CATEGORY_COLUMNS]  # of the products table; no selector or hook fills them
# The columns that selectors and hooks may fill, in the order of the products table.
PRODUCT_FIELDS = (
    "name", "price", "currency", "regular_price", "availability", "sku", "gtin", "mpn", "brand", "variant",
    "unit_price", "unit", "category", "image", "rating", "review_count", "description", "source",
)  # fmt: skip
# These follow the user's own columns. One of the user's that has such a name keeps its place and its values.
LAST_COLUMNS = ("shop", "product_id", "tax", "doubt")
UNSURE_PRICE = "the page does not show clearly which amount is the price"  # a doubt that other pages may lift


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
    source: str | None = None  # see `describe_sources`
    product_id: str | None = None  # the shop's own id, which a product's variants share
    variant_id: str | None = None  # the shop's own id of this variant; no column shows it
    tax: str | None = None  # "included" or "excluded", where the shop says so
    doubt: str | None = None  # why a person should check the row; several reasons are joined by "; "
    extra: dict[str, str | None] = field(default_factory=dict)  # the user's own columns

    def sources(self) -> dict[str, str]:
        """Returns the source of each field that has a value."""
        main, *others = (self.source or "").split("; ")
        found = {name: main for name in PRODUCT_FIELDS[:-1] if getattr(self, name) is not None}
        for other in others:
            source, _, names = other.partition(": ")
            found |= {name: source for name in names.split(", ") if name in found}
        return found


def describe_sources(sources: dict[str, str]) -> str:
    """Returns the `source` column, such as "json-ld; page: category, unit". The first gave every field not named."""
    main = sources.get("name") or next(iter(sources.values()), "field")
    others: dict[str, list[str]] = {}
    for name in PRODUCT_FIELDS:
        if sources.get(name, main) != main:
            others.setdefault(sources[name], []).append(name)
    return "; ".join([main, *(f"{source}: {', '.join(names)}" for source, names in others.items())])


class Candidate(NamedTuple):
    """An amount that a page shows and that may be its price."""

    amount: str
    currency: str | None
    slot: int  # its place in the template: the same on every page that the template made
    probability: float  # that it is the price, by this page alone


@dataclass
class Observation:
    """What one source said about one product. It depends on that page or answer alone."""

    kind: Literal["page", "hook", "feed"]
    rows: list[Product]  # the product, or each of its variants with the one that is shown first
    address: str | None = None  # the product's own page, where the source names one, as a canonical link does
    alternates: list[str] = field(default_factory=list)  # the same page in other markets, by hreflang
    language: str | None = None
    template: int | None = None  # the same for pages that are built alike
    candidates: list[Candidate] = field(default_factory=list)  # the few best, the likeliest first
    marked_price: str | None = None  # what the markup states for the first row, whether or not it was believed
    is_tentative: bool = False  # the page alone does not prove a product; it counts if its template yields them
    is_secondary: bool = False  # a review page, a quick view, a home page or a listing that shows one product
    missing_variants: int = 0  # how many the page offers without giving their prices

    @classmethod
    def of_rows(cls, rows: list[Product], are_from_a_hook: bool) -> list["Observation"]:
        """Returns the observations that a page's rows make. A hook may give many products, told apart by name."""
        by_name: dict[str | None, list[Product]] = {}
        for row in rows:
            by_name.setdefault(row.name if are_from_a_hook else None, []).append(row)
        return [cls("hook" if are_from_a_hook else "page", some) for some in by_name.values()]


@dataclass
class Listing:
    """What a page that lists products says of them. Pages are named by their ids."""

    tiles: list[int]  # its own products, without those in side boxes
    prices: list[str | None] = field(default_factory=list)  # of those tiles
    stated: int | None = None  # how many it says that the whole list has
    pages: list[int] = field(default_factory=list)  # the list's other pages
    subcategories: list[int] = field(default_factory=list)
    loads_more: bool = False  # it has a control that only scripts can work


@dataclass
class Feed:
    """A shop's feed, with what is needed to read its answers."""

    platform: str
    root: str  # the address that its requests begin with
    notes: dict[str, Any] = field(default_factory=dict)  # the platform's own, such as the currency; JSON can hold them


@dataclass
class FeedAnswer:
    """How a feed goes on."""

    feed: Feed
    following: str | None  # the next request; None after the last
    total: int | None = None  # of products, where the shop states it
    shortfall: str | None = None  # why it ends before its last product
    given: int = 0  # products in this answer, before the user's filters
    gives_rows: bool = True  # False if the user's code or selectors must see each product's page


class FeedProgress(TypedDict):
    """How far one site's feed has come in a run. The keys are stored."""

    platform: str
    state: Literal["reading", "believed", "failed"]
    problem: str | None  # why it is not believed
    request: int | None  # the URL id of the one under way
    notes: int  # the blob with that request's Feed
    samples: list[int]  # the pages that it is tested against
    confirmed: int  # how many of them agreed
    given: int  # products so far
    total: int | None
    has_rows: bool  # in the catalogue; else it only names pages
