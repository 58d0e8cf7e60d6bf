"""A product while its fields are gathered, with the source of each."""

from decimal import Decimal

from crawler.extract.document import Document
from crawler.extract.products import currencies
from crawler.extract.products.facts import Facts
from crawler.model import PRODUCT_FIELDS, Product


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

    def settle(self, document: Document) -> None:
        """Makes the fields agree with the page and with one another."""
        values = self.values
        if "sign" in values and ("currency" not in values or self.sources["sign"] == "field"):
            code = currencies.code_on_page(values["sign"], document)
            if code and code != values.get("currency") and self.sources.get("currency") != "field":
                self.overrule({"currency": code}, self.sources["sign"])
        if "regular_price" in values and Decimal(values["regular_price"]) <= Decimal(values.get("price", "Infinity")):
            self.drop("regular_price")
        if "image" in values:
            if image := document.absolute(values["image"]):
                values["image"] = image
            else:
                self.drop("image")
        self.drop("url", "sign")

    def product(self) -> Product:
        return Product(**self.values, source=self._source(), extra=self.extra)

    def _source(self) -> str:
        """Such as "json-ld; page: category, unit": the first source gave every field that is not named."""
        main = self.sources.get("name") or next(iter(self.sources.values()), "field")
        others: dict[str, list[str]] = {}
        for name in PRODUCT_FIELDS:
            if self.sources.get(name, main) != main:
                others.setdefault(self.sources[name], []).append(name)
        return "; ".join([main, *(f"{source}: {', '.join(names)}" for source, names in others.items())])
