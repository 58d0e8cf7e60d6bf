"""Fits the three models to examples, and cross-validates them."""

import random
from collections import Counter, defaultdict
from decimal import Decimal
from typing import NamedTuple

from publicsuffixlist import PublicSuffixList

from benchmarks.training import made_up
from benchmarks.training.examples import Example
from benchmarks.training.fitting import Choice, Plan, fit
from crawler.products.fitted import Features, Model, Models
from crawler.products.page import page_kind
from crawler.products.price.cues import OTHER_CUES
from crawler.products.price.page_price import ranked

FOLDS = 5


def _names(text: str) -> frozenset[str]:
    return frozenset(name.strip() for name in text.split(","))


# The data says how much a feature counts. Which way is often known, and saying so keeps chance out of the weights.
_NO_PRICE = _names("role other, role unit, any other cue, any other hint, name other, name unit, hidden, aside") | {
    f"{kind} {cue}" for kind in ("cue", "hint") for cue in OTHER_CUES
}
PLANS = {
    "price": Plan(
        penalty=2.0,
        trees=40,
        depth=3,
        for_it=_names(
            """role price, plain, first plain, no plain rival, cue current, cue gross, name price, name current,
            name large, price named near, price names, product named near, product named above, in form, in bold,
            in inserted, in title, selected, button ahead, button close, echoes, former beside, discounted from,
            with tax, has parts"""
        ),
        against=_NO_PRICE
        | _names(
            """role former, struck, cue former, hint former, name former, name small, cue net, name net, in option,
            in small, in link, in label, in frame, in cart, in heading, in a sentence, prose, unsigned, rare sign,
            unsigned and small, like a model's name, other named above, recommended, lone tile, small tile,
            tile with twin, two tiles alike, tiles passed, buttons passed, before heading, far before heading,
            far after heading, shared text, shares only the page, plain earlier, plain nearer, plain closer, alike,
            alike earlier, echo is former, lower beside, regular with lower beside, current beside, discounted to,
            net beside plain, unit beside priced, a difference, a part, far below the highest, after a link,
            slot left empty, called current beside"""
        ),
    ),
    "former": Plan(
        penalty=0.3,
        trees=0,
        depth=0,
        for_it=_names("role former, struck, cue former, cue regular, name former, name regular, discount stated"),
        against=_NO_PRICE | _names("option, other tile, gap, amounts between, shared text, tax apart, other sign"),
    ),
    "page": Plan(
        penalty=2.0,
        trees=40,
        depth=3,
        for_it=_names(
            """price, sure price, price: name price, price: first plain, price: no plain rival, price: button close,
            price slot, code, brand, stock, describing, recommendations, own button, button near, quantity,
            framed as product, heading named product, product address, tagged as product, product in a script"""
        ),
        against=_names(
            """price: cue start, price: alike, price: lone tile, price: two tiles alike, price: far after heading,
            price: prose, price: tiles passed, price: cue instalment, price: unsigned, price: after a link,
            no amounts, no heading, tiles, tiles at once, tiles before a button, sorting, many buttons, buttons alike,
            framed as listing, framed as article, listing address, article address, home address,
            tagged as something else"""
        ),
    ),
}
WEIGHTS = {"made up": 0.25, "price taken out": 0.1, "no product": 0.3, "other kinds": 1.5}


class Answer(NamedTuple):
    """What models make of a page."""

    example: Example
    value: Decimal | None  # the likeliest price
    probability: float  # that this is the price
    without_price: float  # what the likeliest amount would get if the price were not there
    is_product: float  # the probability of that, on the bare page
    is_product_as_saved: float


def fit_all(examples: list[Example]) -> Models:
    weighted = list(zip(examples, _weights(examples), strict=True))
    price = fit([choice for each in weighted for choice in _price_choices(*each)], PLANS["price"])
    former = [Choice([one], [right], weight) for each, weight in weighted for one, right in each.former]
    kinds = [choice for each, weight in weighted for choice in _page_choices(each, weight, price)]
    return Models(price, fit(former, PLANS["former"]), fit(kinds, PLANS["page"]))


def answer(example: Example, models: Models) -> Answer:
    value, features, probability = _likeliest(example, models.price)
    bare = example.visible | page_kind.price_features(features, probability)
    kinds = [0.0 if example.is_ruled_out else models.page.probability(each) for each in (bare, bare | example.declared)]
    rest = ranked(example.other_values, list(map(models.price.score, example.without_price)))
    return Answer(example, value, probability, rest[0][1] if rest else 0.0, *kinds)


def cross_validated(examples: list[Example], seed: int = 0) -> list[tuple[Models, list[Example]]]:
    """Returns, for each fold, the real pages in it and the models that have seen none of their shops."""
    folds = _folds([each for each in examples if each.page.collection != made_up.COLLECTION], seed)
    results = []
    for fold in folds:
        held_out = set(map(id, fold))
        results.append((fit_all([each for each in examples if id(each) not in held_out]), fold))
    return results


def _folds(examples: list[Example], seed: int) -> list[list[Example]]:
    """Keeps together one shop's hosts in all countries, and the shops of one origin."""
    suffixes, joined = PublicSuffixList(), dict[str, str]()

    def group(name: str) -> str:
        return group(joined[name]) if name in joined else name

    for each in examples:
        shop = (suffixes.privatesuffix(each.page.host) or each.page.host).partition(".")[0]
        if (one := group(shop)) != (other := group(each.page.origin)):
            joined[other] = one
    groups = defaultdict(list)
    for each in examples:
        groups[group(each.page.origin)].append(each)
    shuffled = random.Random(seed).sample(list(groups.values()), len(groups))
    folds: list[list[Example]] = [[] for _ in range(FOLDS)]
    for members in sorted(shuffled, key=lambda members: _hosts(members) < 5):
        min(folds, key=_hosts).extend(members)
    return folds


def _hosts(examples: list[Example]) -> int:
    return len({each.page.host for each in examples})


def _weights(examples: list[Example]) -> list[float]:
    """A shop's pages are much alike, so many of them count for little more than one."""
    counts = Counter((each.page.host, each.page.is_product) for each in examples)
    return [
        WEIGHTS["made up"] if page.collection == made_up.COLLECTION else counts[page.host, page.is_product] ** -0.6
        for page in (each.page for each in examples)
    ]


def _price_choices(example: Example, weight: float) -> list[Choice]:
    page = example.page
    is_made_up = page.collection == made_up.COLLECTION
    right = [value in (page.prices or ()) for value in example.values]
    if not page.is_product:
        # "From €19" is a price of sorts; whether it is one product's is for the model of the page to say.
        options = [each for each in example.amounts if "cue start" not in each]
        return [Choice(options, [False] * len(options), weight * (1 if is_made_up else WEIGHTS["no product"]))]
    if page.prices is None or (page.prices and not any(right)):
        return []
    rest = example.without_price
    taken_out = Choice(rest, [False] * len(rest), weight * WEIGHTS["price taken out"])
    return [Choice(example.amounts, right, weight), taken_out]


def _page_choices(example: Example, weight: float, price: Model) -> list[Choice]:
    """Each page counts half as it was saved, and half bare."""
    if example.is_ruled_out:
        return []
    bare = example.visible | page_kind.price_features(*_likeliest(example, price)[1:])
    weight *= 0.5 if example.page.is_product else 0.5 * WEIGHTS["other kinds"]
    return [Choice([each], [example.page.is_product], weight) for each in (bare, bare | example.declared)]


def _likeliest(example: Example, price: Model) -> tuple[Decimal | None, Features, float]:
    for at, probability in ranked(example.values, list(map(price.score, example.amounts)))[:1]:
        return example.values[at], example.amounts[at], probability
    return None, {}, 0.0
