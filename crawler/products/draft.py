"""A product while its fields are gathered, with the source of each."""

from collections import Counter
from decimal import Decimal
from enum import Enum
from typing import NamedTuple

from crawler.extract.document import Document
from crawler.model.products import FIELDS, Product, describe_sources, fields_of
from crawler.products.facts import WORKING_FACTS, Facts, Variants, inherited
from crawler.products.page import subject
from crawler.products.price import currencies

_BOUND_TO_THE_PRICE = frozenset({"sign", *fields_of("price")} - {"price"})
_ADDRESSES = [each.name for each in FIELDS if each.rule == "address"]


class Doubt(Enum):
    """The reasons that the `doubt` column gives. Summaries count rows by them."""

    PRICE_DISAGREES = "the markup and the page disagree on the price"
    STOCK_DISAGREES = "the markup and the page disagree on the stock"
    UNCLEAR_PRICE = "the page does not show clearly which amount is the price"
    DECIMALS = "the point in the price may mark thousands"
    RANGE = "the price is the lowest of a range"
    OPTIONS = "the price changes with the options that a buyer chooses"
    TERMS = "the price is only for members or for one way of paying"

    @property
    def column(self) -> str:
        """The column that is in doubt."""
        return "availability" if self is Doubt.STOCK_DISAGREES else "price"


class Dispute(NamedTuple):
    """What a source and the visible page each give as the price, where they differ."""

    source: str
    marked: str
    shown: str


class Draft:
    """One row's values so far, each with the name of its source."""

    def __init__(self) -> None:
        self.values: Facts = {}
        self.sources: dict[str, str] = {}
        self.extra: dict[str, str | None] = {}
        self.doubts: list[Doubt] = []
        self.dispute: Dispute | None = None

    def fill(self, facts: Facts, source: str) -> None:
        """Takes what is still missing."""
        self.values = facts | self.values
        self.sources = dict.fromkeys(facts, source) | self.sources

    def overrule(self, facts: Facts, source: str) -> None:
        """Takes the facts in place of what is known."""
        self.values |= facts
        self.sources |= dict.fromkeys(facts, source)

    def drop(self, *names: str) -> None:
        for name in names:
            if name in self.values:
                del self.values[name], self.sources[name]

    def drop_price(self) -> None:
        """Drops the price with all that holds for it alone. The currency is the page's, and stays."""
        self.drop("price", "top_price", *(_BOUND_TO_THE_PRICE - {"currency", "sign"}))

    def doubt(self, reason: Doubt) -> None:
        if reason not in self.doubts:
            self.doubts.append(reason)

    def copy(self, facts: Facts) -> "Draft":
        """Returns a draft with these of its values."""
        draft = Draft()
        draft.values, draft.sources = dict(facts), {name: self.sources[name] for name in facts}
        return draft

    def reconcile(self, document: Document) -> None:
        """Makes the fields agree with one another, and drops those that only the merging needed."""
        values = self.values
        if "sign" in values and ("currency" not in values or self.sources["sign"] == "field"):
            code = currencies.code_on_page(values["sign"], document)
            if code and code != values.get("currency") and self.sources.get("currency") != "field":
                self.overrule({"currency": code}, self.sources["sign"])
        if "regular_price" in values and Decimal(values["regular_price"]) <= Decimal(values.get("price", "Infinity")):
            self.drop("regular_price")
        if "price" not in values:
            self.drop("tax")
        if "name" in values:
            values["name"] = subject.without_shop_name(values["name"], document)
        for name in values.keys() & _ADDRESSES:
            if address := document.absolute(values[name]):
                values[name] = address
            else:
                self.drop(name)
        self._review_doubts()
        self.drop(*WORKING_FACTS)

    def product(self) -> Product:
        doubt = "; ".join(reason.value for reason in self.doubts) or None
        return Product(**self.values, source=describe_sources(self.sources), doubt=doubt, extra=self.extra)

    def _review_doubts(self) -> None:
        """What the user selected is beyond doubt."""
        if Decimal(self.values.get("top_price", 0)) > Decimal(self.values.get("price", "Infinity")):
            self.doubt(Doubt.RANGE)
        self.doubts = [each for each in self.doubts if self.sources.get(each.column) != "field"]


class Drafts(list[Draft]):
    """A page's product: one draft, or one for each variant. Sources are added in the order of trust."""

    @property
    def first(self) -> Facts:
        return self[0].values if self else {}

    def all_have(self, name: str) -> bool:
        """Is there a draft, and has each a value for the field?"""
        return bool(self) and all(name in draft.values for draft in self)

    def add(self, variants: Variants, source: str) -> None:
        """Fills what is missing. A source that tells of variants divides a product that had none."""
        if not variants or not variants[0]:
            return
        if not self or (len(self) == 1 and len(variants) > 1):
            self.divide(variants, source)
        elif len(self) == 1:
            self[0].fill(self._agreeing(variants[0]), source)
        else:
            self._fill_variants(variants, source)

    def divide(self, variants: Variants, source: str, trusted: frozenset[str] = frozenset()) -> None:
        """Makes a draft of each variant, with what was known of it or of the whole product.

        The variants' `trusted` fields replace what was known.
        """
        known = list(self) or [Draft()]
        twins = _twins(self, variants)
        shared = inherited(known[0].values)
        lowest = min((Decimal(each["price"]) for each in variants if "price" in each), default=None)
        self.clear()
        for variant, twin in zip(variants, twins, strict=True):
            draft = twin.copy(twin.values) if twin else known[0].copy(shared)
            if _has_the_lowest_for_its_own(draft.values, variant, lowest):
                draft.drop_price()
            draft.overrule({name: variant[name] for name in variant.keys() & trusted}, source)
            draft.fill(variant, source)
            self.append(draft)
        whole = known[0]
        if len(known) == 1 and "availability" in whole.values and not any(twins):
            self[0].fill({"availability": whole.values["availability"]}, whole.sources["availability"])

    def _fill_variants(self, variants: Variants, source: str) -> None:
        shared = inherited(self._agreeing(variants[0]))
        if len(variants) == 1 and not any("price" in draft.values for draft in self):
            self[0].fill({name: value for name, value in variants[0].items() if name not in ("sku", "gtin")}, source)
        for draft in self:
            draft.fill(shared, source)
        for variant, twin in zip(variants, _twins(self, variants), strict=True):
            if twin:
                twin.fill(variant if _has_price_of(variant, twin.values) else _unbound(variant), source)

    def _agreeing(self, facts: Facts) -> Facts:
        return facts if any(_has_price_of(facts, draft.values) for draft in self) else _unbound(facts)


def _has_price_of(one: Facts, other: Facts) -> bool:
    return "price" not in one or "price" not in other or Decimal(one["price"]) == Decimal(other["price"])


def _has_the_lowest_for_its_own(marked: Facts, variant: Facts, lowest: Decimal | None) -> bool:
    """Themes mark up the code of the variant that is chosen, or of each, with the price of the cheapest."""
    return not _has_price_of(marked, variant) and Decimal(marked["price"]) == lowest


def _unbound(facts: Facts) -> Facts:
    """A source that tells of another price tells of another currency and former price too."""
    return {name: value for name, value in facts.items() if name not in _BOUND_TO_THE_PRICE}


def _twins(drafts: list[Draft], variants: Variants) -> list[Draft | None]:
    """Returns for each variant the draft of the same one: by an id, a code or a label that no other has."""
    # A range of prices describes the whole product, although a variant may have inherited its SKU.
    drafts = [draft for draft in drafts if "top_price" not in draft.values]
    twins: list[Draft | None] = [None] * len(variants)
    if not drafts:
        return twins
    for name in "variant_id", "sku", "gtin", "variant":
        ours = Counter(draft.values.get(name) for draft in drafts)
        theirs = Counter(variant.get(name) for variant in variants)
        by_value = {draft.values[name]: draft for draft in drafts if name in draft.values}
        for number, variant in enumerate(variants):
            if not twins[number] and (value := variant.get(name)) and ours[value] == theirs[value] == 1:
                twins[number] = by_value[value]
    return twins
