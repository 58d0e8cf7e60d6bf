"""Questions about the latest run, also while it runs."""

from crawler import urls
from crawler.api.state import State, reading
from crawler.model import Status
from crawler.reports import summary
from crawler.reports.why import explain
from crawler.store import runs


def status(*, state: State = None) -> Status:
    """Where the latest run stands."""
    with reading(state) as database:
        run = runs.latest(database)
        return summary.status_of(run, run.state == "open" and database.is_occupied())


def closing_summary(*, state: State = None) -> list[str]:
    with reading(state) as database:
        run = runs.latest(database)
        return summary.overview(summary.status_of(run, is_running=False)) + summary.details(database, run)


def why(url: str, *, state: State = None) -> list[str]:
    with reading(state) as database:
        run = runs.latest(database)
        is_path = url.startswith("/") and not url.startswith("//")
        return explain(database, run, urls.from_user(urls.origin(run.settings.url[0]) + url if is_path else url))
