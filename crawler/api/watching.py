"""Questions about the latest run, also while it runs."""

from crawler.api.opening import State, reading
from crawler.model import Status
from crawler.reports import summary
from crawler.reports.status import Standing
from crawler.reports.why import explain
from crawler.store import machines, runs
from crawler.store.database import Database
from crawler.store.runs import Run


def status(*, state: State = None) -> Status:
    """Where the latest run stands."""
    with reading(state) as database:
        return _status(database, runs.latest(database))


def standing(*, state: State = None) -> Standing:
    """Where every run stands. Reads no page's row, so it is as quick for any size of site."""
    with reading(state) as database:
        every = runs.every(database) or [runs.latest(database)]
        working = machines.listed(database) if database.is_shared else None
        return Standing([_status(database, run) for run in every], working)


def closing_summary(*, state: State = None) -> list[str]:
    with reading(state) as database:
        run = runs.latest(database)
        return summary.overview(summary.status_of(run, is_running=False)) + summary.details(database, run)


def why(url: str, *, state: State = None) -> list[str]:
    with reading(state) as database:
        run = runs.latest(database)
        return explain(database, run, run.address(url))


def _status(database: Database, run: Run) -> Status:
    return summary.status_of(run, run.state == "open" and database.is_occupied())
