"""Questions about the latest run, also while it runs."""

from crawler.api.state import State, reading
from crawler.model.status import Status
from crawler.reports import summary
from crawler.reports.status import StatusReport
from crawler.reports.why import explain
from crawler.store import machines, runs


def status(*, state: State = None) -> Status:
    """Where the latest run stands."""
    with reading(state) as database:
        return summary.current_status(database, runs.latest(database))


def status_report(*, state: State = None) -> StatusReport:
    """Where every run stands. Reads no page's row, so it is as quick for any size of site."""
    with reading(state) as database:
        every = runs.every(database) or [runs.latest(database)]
        working = machines.listed(database) if database.is_shared else None
        return StatusReport([summary.current_status(database, run) for run in every], working)


def closing_summary(*, state: State = None) -> list[str]:
    with reading(state) as database:
        run = runs.latest(database)
        return summary.overview(summary.status_of(run, is_running=False)) + summary.details(database, run)


def why(url: str, *, state: State = None) -> list[str]:
    with reading(state) as database:
        run = runs.latest(database)
        return explain(database, run, run.meant_url(url))
