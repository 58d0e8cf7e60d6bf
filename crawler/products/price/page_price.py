"""Decides which of a page's amounts is its price, and which the former one, by the fitted models."""

import math
from collections import defaultdict
from decimal import Decimal
from functools import cached_property

from crawler.notices import Notice
from crawler.products import fitted
from crawler.products.facts import Facts
from crawler.products.page import tax
from crawler.products.page.layout import Layout
from crawler.products.price import candidates, currencies
from crawler.products.price.add_ons import is_add_on, may_be_add_on
from crawler.products.price.cues import OTHER_CUES, Amount
from crawler.products.price.features import AmountFeatures
from crawler.products.price.scene import Scene

_CERTAIN = 20.0  # as a score
_LIKELY = 0.6  # as a score
_POSSIBLE = 0.1  # as a probability
_REASONS = {
    "saving": Notice("passed_over.saving"),
    "fee": Notice("passed_over.fee"),
    "threshold": Notice("passed_over.threshold"),
    "instalment": Notice("passed_over.instalment"),
    "condition": Notice("passed_over.condition"),
    "lowest": Notice("passed_over.lowest"),
    "signed": Notice("passed_over.signed"),
    "extra": Notice("passed_over.extra"),
    "top": Notice("passed_over.top"),
    "former": Notice("passed_over.former"),
    "unit": Notice("passed_over.unit"),
    "net": Notice("passed_over.net"),
    "other": Notice("passed_over.other"),
}


class Prices:
    """The amounts that a page shows, and how likely each is to be its price."""

    def __init__(self, scene: Scene, plain: Amount | None = None) -> None:
        """`plain` is the price where that is beyond doubt, so that no amount need be scored."""
        self._layout = scene.layout
        self._models = fitted.shipped()
        self.scene = scene
        self.is_plain = plain is not None
        self.amounts = scene.amounts  # in reading order
        self._described = AmountFeatures(scene)
        self._features = [] if plain else [self._described.price_features(each) for each in scene.own]
        if plain:
            scores = [_CERTAIN if each is plain else -_CERTAIN for each in scene.own]
        else:
            scores = list(map(self._score, scene.own, self._features))
        self._ranked = ranked([each.value for each in scene.own], scores)
        self.foremost = self._answer(self._ranked)  # the amount that stands out, though it may be another product's
        self.best = self.foremost
        if self._ranked and not plain:
            self._pass_over_add_ons(scores)
        if self.former:
            self.former.role = "former"

    def _score(self, amount: Amount, features: fitted.Features) -> float:
        if self.scene.is_outshown(amount):
            return -_CERTAIN
        score = self._models.price.score(features)
        # Beside a price for one way of paying, the ordinary one is often in small print.
        is_ordinary = "ordinary" in amount.cues and 0 < self._layout.distance(amount.index) < candidates.BELOW_HEADING
        return max(score, _LIKELY) if is_ordinary else score

    def _answer(self, ranking: list[tuple[int, float]]) -> Amount | None:
        if not ranking or ranking[0][1] < self._models.price.thresholds["answer"]:
            return None
        likeliest = self.scene.own[ranking[0][0]]
        return likeliest if self.is_plain or not self.scene.is_of_an_extra(likeliest) else None

    def _pass_over_add_ons(self, scores: list[float]) -> None:
        """Chooses again without an add-on that stands out. A possible one yields only to a named price."""
        scene, first = self.scene, self.scene.own[self._ranked[0][0]]
        is_certain = scene.is_only_of(first, is_add_on)
        if not is_certain and not scene.is_only_of(first, may_be_add_on):
            return
        rest = [
            -_CERTAIN if is_add_on(self._layout, each) or may_be_add_on(self._layout, each) else score
            for each, score in zip(scene.own, scores, strict=True)
        ]
        ranking = ranked([each.value for each in scene.own], rest)
        other = self._answer(ranking)
        if other and other.role == "price" and "price" in other.names and not self._layout.is_elsewhere(other.index):
            self._ranked, self.best = ranking, other
        elif is_certain:
            self.best = None

    @property
    def is_withheld(self) -> bool:
        """Is there no `best`, although an amount may well be the price?"""
        if self.best or self.likeliest[1] < _POSSIBLE:
            return False
        return not self.scene.is_of_an_extra(self.scene.own[self._ranked[0][0]])

    @cached_property
    def may_be_of_add_on(self) -> bool:
        """Does nothing but the lack of another amount say that `best` is the product's own?"""
        return self.best is not None and self.scene.is_only_of(self.best, may_be_add_on)

    @property
    def confidence(self) -> float:
        """The probability that `best` is the price; 0 without one."""
        return self._ranked[0][1] if self.best else 0.0

    @property
    def is_sure(self) -> bool:
        """Is `best` likely enough to need no doubt?"""
        return self.confidence >= self._models.price.thresholds["sure"] and not self.may_be_of_add_on

    @property
    def likeliest(self) -> tuple[fitted.Features, float]:
        """The features and the probability of the likeliest amount, however unlikely that is."""
        return (self._features[self._ranked[0][0]], self._ranked[0][1]) if self._ranked else ({}, 0.0)

    @cached_property
    def former(self) -> Amount | None:
        """The higher price that the product had before."""
        best, model = self.best, self._models.former
        if not best:
            return None
        higher = self.scene.above(best)
        rated = [(model.probability(self._described.former_features(each, best)), each) for each in higher]
        probability, amount = max(rated, key=lambda each: each[0], default=(0.0, None))
        return amount if probability >= model.thresholds["answer"] else None

    def probability(self, amount: Amount) -> float:
        """Returns the probability that the amount's value is the price."""
        return next((share for at, share in self._ranked if self.scene.own[at].value == amount.value), 0.0)

    def why_passed_over(self, amount: Amount) -> Notice | None:
        """Returns why the amount was passed over, or None if it has the price's value."""
        layout = self._layout
        if self.best and amount.value == self.best.value:
            return None
        if amount is not self.former and (amount.is_in_tile or layout.is_recommended(amount.place)):
            return Notice("passed_over.of_another")
        if amount.role == "price" and (self.scene.is_of_an_extra(amount) or is_add_on(layout, amount)):
            return _REASONS["extra"]
        if amount.role != "price":
            cues = sorted(amount.cues & OTHER_CUES) if amount.role == "other" else []
            return _REASONS[cues[0] if cues else amount.role]
        if layout.is_hidden(amount.place):
            return Notice("passed_over.hidden")
        if layout.is_aside(amount.place):
            return Notice("passed_over.aside")
        return Notice("passed_over.less_likely") if self.best else Notice("passed_over.unlikely")

    def facts(self) -> Facts:
        """Returns the price with its sign, former price and price per unit, as far as the page shows them."""
        best = self.best
        if not best:
            return {}
        found = {"price": best.money.amount}
        signs = [each.money.sign for each in (best, *self.scene.own) if each.value == best.value and each.money.sign]
        if signs:  # "$17.99" may stand again as "$17.99 USD"
            exact = (each for each in signs if currencies.plain_code(each) in currencies.possible_codes(signs[0]))
            found["sign"] = next(exact, signs[0])
        if self.former:
            found["regular_price"] = self.former.money.amount
        for other in (best, *self.scene.beside(best)):
            if other.unit and other.tile is best.tile and not self._layout.is_hidden(other.place):
                return found | {"unit_price": other.money.amount, "unit": other.unit}
        return found


def plain_prices(layout: Layout, marked: str) -> Prices | None:
    """Returns the prices of a page that plainly agrees with its markup.

    There the words and elements around the first amounts below the heading leave one value for the price. The markup
    names that, or the amount beside it that is called the price without tax.
    """
    block = candidates.first_block(layout)
    offered = [each for each in block if each.role == "price"] or block
    price = next((each for each in offered if layout.distance(each.index) >= 0), None)
    if not price or layout.is_elsewhere(price.index) or price.role == "former":
        return None
    if any(each.value != price.value for each in offered):
        return None
    is_net = any(each.role == "net" and each.value == Decimal(marked) for each in block)
    if price.value == Decimal(marked) or (is_net and tax.factor_between(marked, price.money.amount)):
        return Prices(Scene(layout, block), price)
    return None


def ranked(values: list[Decimal], scores: list[float]) -> list[tuple[int, float]]:
    """Returns each value's best occurrence and its probability, the likeliest first. The rest is for "no price"."""
    top = max([0.0, *scores])
    total = math.exp(-top) + sum(math.exp(score - top) for score in scores)
    shares: dict[Decimal, float] = defaultdict(float)
    best: dict[Decimal, int] = {}
    for at in sorted(range(len(scores)), key=lambda at: -scores[at]):
        shares[values[at]] += math.exp(scores[at] - top) / total
        best.setdefault(values[at], at)
    return sorted(((best[value], share) for value, share in shares.items()), key=lambda each: -each[1])
