"""Questions about several runs."""

from crawler.api.opening import State, chosen_run, reading
from crawler.api.tables import Percent, comparison_of, warn_of
from crawler.reports.changes import changes, earlier_run
from crawler.reports.diff import in_words
from crawler.reports.history import History, histories
from crawler.store import runs
from crawler.text import clean
from crawler.urls import MAX_LENGTH


def diff(
    *,
    state: State = None,
    run: int | None = None,
    against: int | None = None,
    threshold: Percent = None,
    everything: bool = False,
) -> list[str]:
    """The changes table in words."""
    comparison = comparison_of(against, threshold, everything)
    with reading(state) as database:
        new = chosen_run(database, run)
        table, old = changes(database, new, comparison), earlier_run(database, new, against)
        warn_of(table)
        return list(in_words(table, old, new)) if old else []


def history(product: str, *, state: State = None) -> list[History]:
    """`product` is a SKU, GTIN, MPN or URL. A page with variants has a history for each."""
    with reading(state) as database:
        ended = [run for run in runs.every(database) if run.has_ended]
        return histories(database, ended or [chosen_run(database, None)], clean(product, MAX_LENGTH))
