"""Each host's turn. The pace is enforced here, at the claim, so workers and machines need no limiter."""

import json
from dataclasses import dataclass, field

from crawler.policy.pace import Pace
from crawler.policy.retry import Health
from crawler.store.database import Row
from crawler.store.records import Records


@dataclass
class Host:
    name: str
    ready: bool = False  # it may have queued URLs
    pace: Pace = field(default_factory=Pace)
    health: Health = field(default_factory=Health)


class Hosts(Records[str, Host]):
    table = "hosts"
    columns = ("name", "ready", "due", "pace", "health")

    def due(self, now: float, most: int) -> list[Host]:
        """Those with work whose turn has come, the longest waiting first."""
        self.flush()
        return self._select("ready = 1 AND due <= ? ORDER BY due LIMIT ?", now, most)

    def next_due(self, now: float) -> float | None:
        due: float | None = self._database.query("SELECT min(due) FROM hosts WHERE ready = 1 AND due > ?", now)[0][0]
        return due

    def every(self) -> list[Host]:
        self.flush()
        return self._select("1 = 1")

    def _blank(self, key: str) -> Host:
        return Host(key)

    def _from_row(self, row: Row) -> Host:
        return Host(row[0], bool(row[1]), Pace(**json.loads(row[3])), Health(**json.loads(row[4])))

    def _to_row(self, host: Host) -> Row:
        return host.name, int(host.ready), host.pace.due, json.dumps(vars(host.pace)), json.dumps(vars(host.health))
