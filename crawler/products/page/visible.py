"""The fallbacks: all that a page tells without markup. Nothing is read until it is asked for."""

import re
from decimal import Decimal
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from crawler.extract.document import Document
from crawler.products import fitted
from crawler.products.facts import Facts, Variants
from crawler.products.page import details, page_kind, subject
from crawler.products.page.layout import Layout
from crawler.products.price import candidates, currencies
from crawler.products.price.page_price import Prices
from crawler.products.price.scene import Scene
from crawler.products.sources import open_graph
from crawler.products.sources.scripts import Embedded

_PRICES = {"price", "regular_price"}
_SHELL_TEXT = 2000
_ID_IN_URL = re.compile(r"(?<![A-Za-z0-9])(?:[A-Z0-9]{8,14}|\d{4,14})(?![A-Za-z0-9])|(?<=[a-z])\d{5,14}\b")
_ID_NAME = re.compile(r"(?:prod(?:uct)?|item|article|goods|offer|deal)[_-]?(?:id|no|code|number)|sku|\bpid", re.I)
_LEADS_TO_VALUE = re.compile(r"""(?:["'\\\s:=[]|%3D|&quot;|value|content)+""")


class VisiblePage:
    """A page as a visitor sees it: its kind, its prices and its details."""

    def __init__(self, document: Document, scripts: list[LexborNode], known: Facts) -> None:
        """`known` is what the markup says."""
        self._document = document
        self._scripts = scripts
        self._known = known
        self._probability: float | None = None

    @cached_property
    def layout(self) -> Layout:
        return Layout(self._document, self._known.get("name"))

    @cached_property
    def embedded(self) -> Variants:
        data = Embedded(self._scripts)
        names = [self._known["name"]] if "name" in self._known else []
        found = data.product(names + subject.titles(self._document))
        return found or ([] if names or self.layout.heading else data.subject())

    @cached_property
    def scene(self) -> Scene:
        return Scene(self.layout, candidates.find(self.layout))

    @cached_property
    def prices(self) -> Prices:
        return Prices(self.scene)

    @property
    def from_scripts(self) -> Variants:
        """A script's whole number may count cents. The visible page decides, or else a large one is left out."""
        shown = {amount.value for amount in self.scene.amounts}
        first = self.embedded[0] if self.embedded else {}
        price = first.get("price", "")
        if not price.isdecimal() or int(price) in shown:
            return self.embedded
        if Decimal(price).scaleb(-2) in shown:
            return [
                each | {name: f"{Decimal(each[name]).scaleb(-2):f}" for name in each.keys() & _PRICES}
                for each in self.embedded
            ]
        if int(price) >= 1000 and first.get("currency") not in currencies.NO_DECIMALS:
            return [{name: each[name] for name in each.keys() - _PRICES} for each in self.embedded]
        return self.embedded

    @cached_property
    def codes(self) -> Facts:
        return details.codes(self.layout)

    @cached_property
    def availability(self) -> Facts:
        return details.availability(self.layout)

    @cached_property
    def details(self) -> Facts:
        layout = self.layout
        return details.name(layout) | self.codes | details.brand(layout) | self.availability

    @property
    def is_listing(self) -> bool:
        """Do tiles with prices follow the heading, while no price stands out as the page's own?"""
        return page_kind.is_a_grid(self.scene) and not self.prices.foremost

    def offers_a_product(self, types: set[str]) -> bool:
        """Is this one product's page? `types` are those of its schema.org items."""
        return self.product_probability(types) >= fitted.shipped().page.thresholds["answer"]

    def product_probability(self, types: set[str]) -> float:
        """Returns the probability that this is one product's page."""
        if self._probability is None:
            self._probability = self._judged(types)
        return self._probability

    def _judged(self, types: set[str]) -> float:
        document = self._document
        if not page_kind.may_offer_something(document):
            return 0.0
        if page_kind.is_missing_or_cart(self.layout) or self.is_listing:
            return 0.0
        is_tagged = open_graph.page_type(document) == "product" and "name" in self._known
        if not self.layout.heading and (is_tagged or self.embedded):
            return 1.0  # a script draws the page, and only what it tells programs is left
        if not page_kind.has_place_for_a_price(self.scene):
            is_a_shell = len(self.layout.text) < _SHELL_TEXT
            return 1.0 if is_a_shell and self.embedded else 0.0
        features = page_kind.declared_features(document, types, bool(self.embedded))
        features |= page_kind.visible_features(self.scene, self.details | self.product_id)
        return fitted.shipped().page.probability(features | page_kind.price_features(*self.prices.likeliest))

    @cached_property
    def product_id(self) -> Facts:
        """A code in the address that the page itself calls the product's id."""
        text = self._document.text
        for code in reversed(_ID_IN_URL.findall(self._document.url.split("/", 3)[3])[-4:]):
            if re.search(rf"[:#]\s?{code}$", self.layout.text, re.MULTILINE):
                return {"sku": code}
            for found in islice(re.finditer(rf"{code}\b", text), 200):
                lead = text[max(0, found.start() - 40) : found.start()]
                named = [*_ID_NAME.finditer(lead)]
                if named and _LEADS_TO_VALUE.fullmatch(lead, named[-1].end()):
                    return {"sku": code}
        return {}
