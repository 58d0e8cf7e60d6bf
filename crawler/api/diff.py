"""`crawl diff`: what changed between two runs."""

from crawler.api.export import Percent, comparison_of, warn_of
from crawler.api.state import State, chosen_run, reading
from crawler.reports.changes import changes, earlier_run
from crawler.reports.diff import in_words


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
