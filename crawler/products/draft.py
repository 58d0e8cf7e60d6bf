"""A product while its fields are gathered, with the source of each."""

from decimal import Decimal

from crawler.extract.document import Document
from crawler.model.products import Product, describe_sources
from crawler.products import currencies
from crawler.products.facts import Facts, Variants, inherited

_BOUND_TO_THE_PRICE = frozenset({"currency", "sign", "regular_price", "unit_price", "unit"})


class Draft:
    def __init__(self) -> None:
        self.values: Facts = {}
        self.sources: dict[str, str] = {}
        self.extra: dict[str, str | None] = {}

    def fill(self, facts: Facts, source: str) -> None:
        """Takes what is still missing."""
        self.values = facts | self.values
        self.sources = dict.fromkeys(facts, source) | self.sources

    def overrule(self, facts: Facts, source: str) -> None:
        self.values |= facts
        self.sources |= dict.fromkeys(facts, source)

    def drop(self, *names: str) -> None:
        for name in names:
            if name in self.values:
                del self.values[name], self.sources[name]

    def reconcile(self, document: Document) -> None:
        """Makes the fields agree with the page and with one another."""
        values = self.values
        if "sign" in values and ("currency" not in values or self.sources["sign"] == "field"):
            code = currencies.code_on_page(values["sign"], document)
            if code and code != values.get("currency") and self.sources.get("currency") != "field":
                self.overrule({"currency": code}, self.sources["sign"])
        if "regular_price" in values and Decimal(values["regular_price"]) <= Decimal(values.get("price", "Infinity")):
            self.drop("regular_price")
        for shop in document.meta.get("og:site_name", ())[:1] if "name" in values else ():
            for mark in "|—–-":
                values["name"] = values["name"].removesuffix(f" {mark} {shop}")
        if "image" in values:
            if image := document.absolute(values["image"]):
                values["image"] = image
            else:
                self.drop("image")
        self.drop("url", "sign", "top_price")

    def product(self) -> Product:
        return Product(**self.values, source=describe_sources(self.sources), extra=self.extra)


class Drafts(list[Draft]):
    """A page's product: one draft, or one for each variant. Sources are added in the order of trust."""

    @property
    def first(self) -> Facts:
        return self[0].values if self else {}

    def add(self, variants: Variants, source: str) -> None:
        if not variants or not variants[0]:
            return
        if not self or (len(self) == 1 and len(variants) > 1):
            self._divide(variants, source)
        elif len(self) == 1:
            self[0].fill(self._agreeing(variants[0]), source)
        else:
            self._fill_variants(variants, source)

    def _divide(self, variants: Variants, source: str) -> None:
        """What was known of the whole product goes to each variant, and the rest to the variant that it was about."""
        whole = self.pop() if self else Draft()
        sku = whole.values.get("sku")
        twins = [variant for variant in variants if sku and variant.get("sku") == sku]
        for variant in variants:
            draft = Draft()
            draft.values = dict(whole.values) if twins == [variant] else inherited(whole.values)
            draft.sources = {name: whole.sources[name] for name in draft.values}
            draft.fill(variant, source)
            self.append(draft)
        if "availability" in whole.values and len(twins) != 1:
            self[0].fill({"availability": whole.values["availability"]}, whole.sources["availability"])

    def _fill_variants(self, variants: Variants, source: str) -> None:
        by_sku = {variant["sku"]: variant for variant in variants if "sku" in variant}
        shared = inherited(self._agreeing(variants[0]))
        if len(variants) == 1 and not any("price" in draft.values for draft in self):
            self[0].fill({name: value for name, value in variants[0].items() if name not in ("sku", "gtin")}, source)
        for draft in self:
            twin = by_sku.get(draft.values.get("sku", ""), {}) if len(by_sku) == len(variants) else {}
            draft.fill(shared | self._agreeing(twin), source)

    def _agreeing(self, facts: Facts) -> Facts:
        """A source that tells of another price tells of another currency and former price too."""
        prices = (Decimal(draft.values["price"]) for draft in self if "price" in draft.values)
        if "price" not in facts or "price" not in self.first or Decimal(facts["price"]) in prices:
            return facts
        return {name: value for name, value in facts.items() if name not in _BOUND_TO_THE_PRICE}
