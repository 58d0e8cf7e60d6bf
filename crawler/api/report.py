"""The HTML report."""

from crawler.api.state import State, chosen_run, reading
from crawler.log import notice
from crawler.reports.output import STANDARD_OUTPUT, output
from crawler.reports.report.page import write_report


def report(file: str, *, state: State = None, run: int | None = None) -> None:
    with output(file) as page, reading(state) as database:
        write_report(database, chosen_run(database, run), page)
    if file != STANDARD_OUTPUT:
        notice("Wrote %s. Open it in a browser.", file)
