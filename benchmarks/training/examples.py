"""Turns labelled pages into the features that the models learn from."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from benchmarks.training.corpus import Page
from crawler.products.fitted import Features
from crawler.products.page import page_kind
from crawler.products.page.visible import VisiblePage
from crawler.products.price.cues import Amount
from crawler.products.price.features import AmountFeatures
from crawler.products.price.scene import BESIDE, Scene
from crawler.products.sources import json_ld
from crawler.products.sources.items import types


@dataclass
class Example:
    """All that training needs of one page."""

    page: Page  # without its text
    values: list[Decimal]
    amounts: list[Features]  # one for each of the values
    visible: Features
    declared: Features  # of the page as it was saved; all else is of the bare page
    is_ruled_out: bool  # as a product's page, before the model is asked
    without_price: list[Features] = field(default_factory=list)  # its amounts if the price were not there
    other_values: list[Decimal] = field(default_factory=list)  # and their values
    former: list[tuple[Features, bool]] = field(default_factory=list)


def describe(page: Page) -> Example:
    seen = VisiblePage(page.bare(), [], {})
    scene, layout = seen.scene, seen.layout
    features = AmountFeatures(scene)
    has_nothing = not page_kind.has_place_for_a_price(scene)
    example = Example(
        replace(page, html=""),
        [each.value for each in scene.own],
        [features.price_features(each) for each in scene.own],
        page_kind.visible_features(scene, seen.details | seen.product_id),
        _declared(page),
        has_nothing or page_kind.is_missing_or_cart(layout),
    )
    if right := [each for each in scene.own if each.value in (page.prices or ())]:
        rest = Scene(layout, [each for each in scene.amounts if not _goes_with(each, right)])
        example.without_price = list(map(AmountFeatures(rest).price_features, rest.own))
        example.other_values = [each.value for each in rest.own]
        if page.former is not None:
            price = min(right, key=lambda each: _remoteness(scene, each))
            example.former = [
                (features.former_features(each, price), each.value in page.former) for each in scene.above(price)
            ]
    return example


def _declared(page: Page) -> Features:
    document = page.document()
    scripts = document.tree.tags("script")
    kinds = {kind for item in json_ld.read(scripts) for kind in types(item)}
    return page_kind.declared_features(document, kinds, bool(VisiblePage(document, scripts, {}).embedded))


def _goes_with(amount: Amount, prices: list[Amount]) -> bool:
    """Would it vanish with the price, as a former price or a variant's does?"""
    is_beside = any(abs(amount.money.start - each.money.start) < BESIDE for each in prices)
    return amount in prices or amount.place.tag == "option" or (is_beside and not amount.is_in_tile)


def _remoteness(scene: Scene, amount: Amount) -> tuple[bool, bool, int]:
    layout = scene.layout
    return amount.role != "price", layout.is_elsewhere(amount.index), abs(layout.distance(amount.index))
