"""What a shop's pages teach about one another.

A template puts the price in the same slot on every page, so pages whose price is known tell where to look on the
rest. Lessons are counts, by site and template, so the order of learning does not matter.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal

from crawler.catalogue.identity import Evidence
from crawler.model.products import UNSURE_PRICE, Candidate, Observation, Product, describe_sources

Template = tuple[str, int]  # with its site

_LEAST_WITNESSES = 3
_LEAST_AGREEMENT = 0.9
_LEAST_FOR_A_CONSTANT = 5  # products with other names
_SHARED_BY_MISTAKE = ("sku", "gtin", "mpn", "image", "product_id")


class Lessons:
    """Counts over a shop's products, and the corrections that follow from them."""

    def __init__(self) -> None:
        self._pages: Counter[tuple[Template, bool]] = Counter()  # by whether they are tentative
        self._votes: Counter[tuple[Template, int, bool]] = Counter()  # of a slot, by whether it had the known price
        self._prices: Counter[tuple[Template, int]] = Counter()  # sure pages whose price is in that slot
        self._names: defaultdict[tuple[Template, int | str], set[str]] = defaultdict(set)  # by slot or field
        self._values: defaultdict[tuple[Template, int | str], set[str | None]] = defaultdict(set)

    def learn(self, group: Iterable[Evidence], tile_prices: Mapping[int, set[Decimal]]) -> None:
        """Counts a group's pages. `tile_prices` are what listings show for the pages with those ids."""
        evidence = [each for each in group if not each.is_carried]
        for each in evidence:
            observation, first = each.observation, each.observation.rows[0]
            if (template := _template(each)) is None:
                continue
            self._pages[template, observation.is_tentative] += 1
            known = {price for feed in evidence if feed.is_feed and feed.place == each.place for price in feed.prices}
            if first.price and not (first.doubt or may_be_mispriced(observation)):
                known |= each.prices
            known = known or tile_prices.get(each.url_id, set())
            for candidate in observation.candidates:
                self._note(template, candidate.slot, candidate.amount, first)
                self._prices[template, candidate.slot] += not observation.is_tentative and (
                    Decimal(candidate.amount) in each.prices
                )
                if known:
                    self._votes[template, candidate.slot, Decimal(candidate.amount) in known] += 1
            for name in _SHARED_BY_MISTAKE if not observation.is_tentative else ():
                self._note(template, name, getattr(first, name), first)

    @property
    def concerns_every_page(self) -> bool:
        """Is there a lesson for pages that have no doubt of their own?"""
        return any(self._is_constant(*key) for key in self._values if isinstance(key[1], str))

    def applied(self, evidence: Evidence) -> Evidence | None:
        """Returns the evidence as the lessons correct it. None if its page is no product's."""
        observation, template = evidence.observation, _template(evidence)
        if template is None or not self._pages:
            return None if observation.is_tentative and not evidence.is_feed else evidence
        if observation.is_tentative and not self._is_product_page(template, observation):
            return None
        rows = [self._without_constants(template, row) for row in observation.rows]
        if may_be_mispriced(observation):
            rows = [self._priced(template, rows[0], observation.candidates)]
        taught = replace(observation, rows=rows, is_tentative=False)
        if taught == observation:
            return evidence
        return Evidence(taught, evidence.url_id, evidence.url, evidence.fetched_at, evidence.is_carried)

    def _is_product_page(self, template: Template, observation: Observation) -> bool:
        """Listings may share a template with products, but show no amount where those have their price."""
        has_price = any(self._prices[template, each.slot] >= _LEAST_WITNESSES for each in observation.candidates)
        return has_price and self._pages[template, False] >= self._pages[template, True]

    def _note(self, template: Template, what: int | str, value: str | None, row: Product) -> None:
        self._names[template, what].add(row.name or "")
        self._values[template, what].add(value)

    def _is_constant(self, template: Template, what: int | str) -> bool:
        values = self._values.get((template, what), {None})
        return len(values) == 1 and None not in values and len(self._names[template, what]) >= _LEAST_FOR_A_CONSTANT

    def _is_trusted(self, template: Template, slot: int) -> bool:
        right, wrong = self._votes[template, slot, True], self._votes[template, slot, False]
        return right >= _LEAST_WITNESSES and right >= _LEAST_AGREEMENT * (right + wrong)

    def _without_constants(self, template: Template, row: Product) -> Product:
        """A code or a picture that every product has is the template's, and none of theirs."""
        sources = row.sources()
        wrong = [
            name
            for name in _SHARED_BY_MISTAKE
            if self._is_constant(template, name)
            and getattr(row, name) in self._values[template, name]
            and sources.get(name) != "field"
        ]
        if not wrong:
            return row
        kept = {name: source for name, source in sources.items() if name not in wrong}
        return replace(row, **dict.fromkeys(wrong), source=describe_sources(kept))  # type: ignore[arg-type]

    def _priced(self, template: Template, row: Product, candidates: list[Candidate]) -> Product:
        chosen = [each for each in candidates if row.price and Decimal(each.amount) == Decimal(row.price)]
        trusted = [each for each in candidates if self._is_trusted(template, each.slot)]
        if any(each in trusted for each in chosen):
            return replace(row, doubt=_without(row.doubt, UNSURE_PRICE))
        if trusted and not (chosen and row.regular_price in [each.amount for each in trusted]):
            # A sale moves the price to another slot, so a page that is sure is overruled only where it is known to err.
            errs = all(self._votes[template, each.slot, False] >= _LEAST_WITNESSES for each in chosen)
            if row.doubt or errs:
                return _with_price(row, trusted[0], _without(row.doubt, UNSURE_PRICE))
        if chosen and all(self._is_constant(template, each.slot) for each in chosen):
            varying = [each for each in candidates if len(self._values.get((template, each.slot), ())) > 1]
            if varying:
                return _with_price(row, varying[0], UNSURE_PRICE)
        return row


def may_be_mispriced(observation: Observation) -> bool:
    """Does its price rest on the visible page alone? One that overruled the markup had to be sure to do so."""
    row = observation.rows[0]
    if len(observation.rows) > 1 or not observation.candidates:
        return False
    return row.price is None or (row.sources()["price"] == "page" and bool(row.doubt or not observation.marked_price))


def _template(evidence: Evidence) -> Template | None:
    observation = evidence.observation
    if observation.kind != "page" or observation.template is None or observation.is_secondary:
        return None
    return evidence.site, observation.template


def _with_price(row: Product, candidate: Candidate, doubt: str | None) -> Product:
    is_higher = row.regular_price and Decimal(row.regular_price) > Decimal(candidate.amount)
    row = replace(row, regular_price=row.regular_price if is_higher else None, doubt=doubt)
    currency = candidate.currency or row.currency
    sources = row.sources() | {"price": "page"} | ({"currency": "page"} if currency != row.currency else {})
    return replace(row, price=candidate.amount, currency=currency, source=describe_sources(sources))


def _without(doubt: str | None, reason: str) -> str | None:
    return "; ".join(each for each in (doubt or "").split("; ") if each != reason) or None
