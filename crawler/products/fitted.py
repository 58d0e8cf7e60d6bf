"""The fitted models, which `make train` writes to weights.json. They run in plain Python."""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

Features = dict[str, float]  # one that is left out is 0
# A leaf's value, or a feature's name, a limit, the tree for values up to the limit and the tree for those above it.
Tree = float | list[Any]


@dataclass
class Model:
    """Scores a set of features, in log-odds: a weighted sum, which small decision trees then correct."""

    bias: float
    weights: dict[str, float]
    trees: list[Tree]
    thresholds: dict[str, float]  # probabilities at which a decision changes, set by cross-validation

    def score(self, features: Features) -> float:
        weights = self.weights
        total = self.bias + sum(weights.get(name, 0.0) * value for name, value in features.items() if value)
        for node in self.trees:
            while isinstance(node, list):
                node = node[3] if features.get(node[0], 0.0) > node[1] else node[2]
            total += node
        return total

    def probability(self, features: Features) -> float:
        return (1 + math.tanh(self.score(features) / 2)) / 2


@dataclass
class Models:
    """The three questions that the visible page is asked."""

    price: Model  # which amount is the price? Its scores compete with each other, and with 0 for "none"
    former: Model  # is this higher amount the former price?
    page: Model  # is this one product's page?


@cache
def shipped() -> Models:
    """Returns the models that come with the package."""
    stored = json.loads(files(__package__).joinpath("weights.json").read_text(encoding="utf-8"))
    return Models(**{name: Model(**model) for name, model in stored.items()})


def scaled(count: float) -> float:
    """Returns a count or a length on the scale that the models take: 0 for 0, 1 for 9, 2 for 99."""
    return math.log10(1 + count)
