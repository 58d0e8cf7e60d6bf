"""What `crawl status` shows."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

from crawler.model.status import Status
from crawler.reports.aligned import aligned
from crawler.reports.summary import overview
from crawler.store.machines import Listed
from crawler.times import iso_time

_RUNS_SHOWN = 20


class StatusReport(NamedTuple):
    runs: list[Status]  # oldest first
    machines: list[Listed] | None  # None unless the state is shared

    def as_json(self) -> dict[str, Any]:
        found = asdict(self.runs[-1]) | {"runs": [asdict(run) for run in self.runs]}
        if self.machines is not None:
            found["machines"] = [
                machine._asdict() | {"seen_at": iso_time(machine.seen_at)} for machine in self.machines
            ]
        return found

    def lines(self) -> Iterator[str]:
        yield from overview(self.runs[-1])
        if self.machines:
            yield "Machines:"
            rows = [(name, workers, in_flight, iso_time(seen)) for name, workers, seen, in_flight in self.machines]
            yield from aligned(["Name", "Workers", "In flight", "Last seen"], rows)
        if len(self.runs) > 1:
            yield "Runs:" if len(self.runs) <= _RUNS_SHOWN else f"The last {_RUNS_SHOWN} runs (--json has all):"
            yield from aligned(
                ["Run", "Started", "State", "Fetched", "Failed", "Products"],
                [
                    (run.run, run.started_at, run.state, run.fetched, run.failed, run.products)
                    for run in self.runs[-_RUNS_SHOWN:]
                ],
            )
