"""`crawl status`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from crawler.cli import options
from crawler.cli.running import next_steps
from crawler.cli.terminal import show
from crawler.times import iso_time

if TYPE_CHECKING:
    from crawler.api.status import StatusReport

_RUNS_SHOWN = 20


@click.command(cls=options.Command)
@options.state
@options.as_json
def status(state: str | None, as_json: bool) -> None:
    """Say where the crawl stands, also while it runs.

    It also lists the earlier runs.

    \b
    Example:
      crawl status --json
    """
    from crawler.api import status as api

    found = api.status_report(state=state)
    show([json.dumps(_as_json(found))] if as_json else [*_lines(found), *next_steps(found.runs[-1])])


def _as_json(report: "StatusReport") -> dict[str, Any]:
    found = asdict(report.runs[-1]) | {"runs": [asdict(run) for run in report.runs]}
    found["warnings"] = [note.text for note in report.notes if not note.is_gap]
    if report.machines is not None:
        found["machines"] = [machine._asdict() | {"seen_at": iso_time(machine.seen_at)} for machine in report.machines]
    return found


def _lines(report: "StatusReport") -> Iterator[str]:
    from crawler.cli.summary import noted, overview
    from crawler.reports.aligned import aligned

    yield from overview(report.runs[-1])
    yield from noted(report.notes)
    if report.machines:
        yield "Machines:"
        rows = [(name, workers, in_flight, iso_time(seen)) for name, workers, seen, in_flight in report.machines]
        yield from aligned(["Name", "Workers", "In flight", "Last seen"], rows)
    if len(report.runs) > 1:
        yield "Runs:" if len(report.runs) <= _RUNS_SHOWN else f"The last {_RUNS_SHOWN} runs (--json has all):"
        yield from aligned(
            ["Run", "Started", "State", "Fetched", "Failed", "Products"],
            [
                (run.run, run.started_at, run.state, run.fetched, run.failed, run.products)
                for run in report.runs[-_RUNS_SHOWN:]
            ],
        )
