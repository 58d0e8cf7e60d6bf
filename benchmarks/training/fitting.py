"""Fits a model to choices: of several options, or none of them, which is right?

A yes-or-no question is a choice with one option. The weighted sum is a conditional logit, and the trees are boosted on
the same loss.
"""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.tree import DecisionTreeRegressor

from crawler.products.fitted import Features, Model, Tree

Vector = NDArray[np.float64]
_LEAST_PAGES = 5  # that must have a feature for it to be used
_LEAF_PENALTY = 1.0
_RATE = 0.1


class Choice(NamedTuple):
    options: list[Features]
    right: list[bool]  # any of these will do; where none is true, "none" is right
    weight: float


class Plan(NamedTuple):
    penalty: float  # on the squares of the weights
    trees: int
    depth: int
    for_it: frozenset[str]  # features that can only speak for an option
    against: frozenset[str]  # and those that can only speak against it

    def direction(self, name: str) -> int:
        return (name in self.for_it) - (name in self.against)


class _Loss:
    """The negative log-likelihood of the right options, where "none" has the score 0."""

    def __init__(self, choices: list[Choice]) -> None:
        self._choice = np.repeat(np.arange(len(choices)), [len(each.options) for each in choices])
        self._right = np.array([right for each in choices for right in each.right], dtype=float)
        self._is_none = np.array([not any(each.right) for each in choices], dtype=float)
        self._weights = np.array([each.weight for each in choices])

    def __call__(self, scores: Vector) -> tuple[float, Vector, Vector]:
        """Returns the loss, and its first and second derivative by each score."""
        odds = np.exp(np.clip(scores, -40, 40))
        every = 1 + np.bincount(self._choice, odds)
        right = self._is_none + np.bincount(self._choice, odds * self._right)
        share, weights = odds / every[self._choice], self._weights[self._choice]
        slope = weights * (share - odds * self._right / right[self._choice])
        return float(self._weights @ np.log(every / right)), slope, weights * share * (1 - share) + 1e-6


def fit(choices: list[Choice], plan: Plan) -> Model:
    choices = [each for each in choices if each.options]
    counts = Counter(name for each in choices for name in {name for one in each.options for name in one if one[name]})
    names = sorted(name for name, count in counts.items() if count >= _LEAST_PAGES)
    table = np.array([[option.get(name, 0.0) for name in names] for each in choices for option in each.options], float)
    loss = _Loss(choices)
    bias, weights = _weighted_sum(table, loss, plan.penalty, list(map(plan.direction, names)))
    trees = _boosted(table, loss, bias + table @ weights, names, plan)
    named = zip(names, np.round(weights, 3).tolist(), strict=True)
    return Model(round(bias, 3), {name: weight for name, weight in named if weight}, trees, {})


def _weighted_sum(table: Vector, loss: _Loss, penalty: float, directions: list[int]) -> tuple[float, Vector]:
    def objective(terms: Vector) -> tuple[float, Vector]:
        weights = terms[1:]
        value, slope, _ = loss(terms[0] + table @ weights)
        return value + penalty / 2 * weights @ weights, np.r_[slope.sum(), slope @ table + penalty * weights]

    bounds = [(0 if each > 0 else None, 0 if each < 0 else None) for each in (0, *directions)]
    terms = minimize(objective, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7).x
    return float(terms[0]), terms[1:]


def _boosted(table: Vector, loss: _Loss, scores: Vector, names: list[str], plan: Plan) -> list[Tree]:
    trees, narrow = [], table.astype(np.float32)
    for seed in range(plan.trees):
        _, slope, curve = loss(scores)
        grown = DecisionTreeRegressor(
            max_depth=plan.depth,
            max_features=0.25,
            min_weight_fraction_leaf=0.02,
            monotonic_cst=list(map(plan.direction, names)),
            random_state=seed,
        ).fit(narrow, -slope / (curve + 1e-3), sample_weight=curve + 1e-3)
        leaves = grown.apply(narrow)
        values = np.round(-_RATE * np.bincount(leaves, slope) / (np.bincount(leaves, curve) + _LEAF_PENALTY), 3)
        scores = scores + values[leaves]
        trees.append(_as_lists(grown.tree_, 0, names, values))
    return trees


def _as_lists(tree: Any, node: int, names: list[str], values: Vector) -> Tree:
    if tree.children_left[node] < 0:
        return float(values[node])
    below, above = (_as_lists(tree, child[node], names, values) for child in (tree.children_left, tree.children_right))
    return [names[tree.feature[node]], round(float(tree.threshold[node]), 4), below, above]
