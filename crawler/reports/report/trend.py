"""How a crawl's prices have moved over its last runs."""

import math
from itertools import pairwise
from typing import NamedTuple

from crawler.reports.table import as_decimal
from crawler.store import runs
from crawler.store.database import Database
from crawler.store.queries.differences import Differences
from crawler.store.runs import Run

MOST_RUNS = 12
_WIDTH, _HEIGHT = 100, 100  # of the chart, in percent of its box


class Step(NamedTuple):
    """One run, beside the run before it."""

    run: Run
    level: float  # of prices, with the first run shown at 100
    drops: int | None = None
    rises: int | None = None


def trend(database: Database, run: Run) -> list[Step]:
    """Returns the runs up to this one, oldest first.

    The level is a chained geometric mean of the moves of the products that two runs in a row have priced (a Jevons
    index), so that products which come or go do not move it.
    """
    shown = [*runs.all_ended_before(database, run), run]
    steps = [Step(shown[-MOST_RUNS:][0], 100)]
    for old, new in pairwise(shown[-MOST_RUNS:]):
        steps.append(_step(Differences(database, old, new), new, steps[-1].level))
    return steps


def points(steps: list[Step]) -> list[tuple[float, float]]:
    """Returns where each step is drawn. The scale spans at least two percent, so that noise looks flat."""
    low, high = min(step.level for step in steps), max(step.level for step in steps)
    middle, span = (low + high) / 2, max(high - low, 2)
    return [
        (round(_WIDTH * place / (len(steps) - 1), 1), round(_HEIGHT * (0.5 - (step.level - middle) / span), 1))
        for place, step in enumerate(steps)
    ]


def _step(differences: Differences, run: Run, level: float) -> Step:
    priced, moved, drops, rises = run.tally["with price"], 0.0, 0, 0
    for each in differences:
        if each.kind not in ("both", "new") or each.new_price is None:
            continue
        old, new = as_decimal(each.old_price) or 0, as_decimal(each.new_price) or 0
        is_one_currency = len({each.old_currency, each.new_currency} - {None}) < 2
        if old > 0 and new > 0 and is_one_currency and not (each.is_reread or each.is_price_reread):
            moved += math.log(new / old)
            drops, rises = drops + (new < old), rises + (new > old)
        else:
            priced -= 1
    return Step(run, level * math.exp(moved / max(priced, drops + rises, 1)), drops, rises)
