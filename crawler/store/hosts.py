"""Each host's turn. The pace is enforced here, at the claim, so workers and machines need no limiter."""

import heapq
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from crawler.errors import StateError
from crawler.policy.pace import Pace
from crawler.policy.retry import Health
from crawler.store.database import Row
from crawler.store.records import Records


class _Json:
    """An object's fields as text. Every flush asks for it, so it is written again only after a change."""

    def __init__(self, text: str = "") -> None:
        self._text = text
        self._values: dict[str, Any] = {}

    def read(self) -> dict[str, Any]:
        try:
            values: dict[str, Any] = json.loads(self._text)
        except ValueError:
            raise StateError("The record of a host is damaged. Restore the state, or use another --state.") from None
        self._remember(values)
        return values

    def of(self, values: dict[str, Any]) -> str:
        if values != self._values:
            self._text = json.dumps(values)
            self._remember(values)
        return self._text

    def _remember(self, values: dict[str, Any]) -> None:
        self._values = {name: value.copy() if type(value) in (list, dict) else value for name, value in values.items()}


@dataclass
class Host:
    name: str
    ready: bool = False  # it may have queued URLs
    pace: Pace = field(default_factory=Pace)
    health: Health = field(default_factory=Health)
    texts: tuple[_Json, _Json] = field(default_factory=lambda: (_Json(), _Json()), repr=False, compare=False)


class Hosts(Records[str, Host]):
    table = "hosts"
    columns = ("name", "ready", "due", "pace", "health")

    def due(self, now: float, most: int) -> Iterator[Host]:
        """Those with work whose turn has come, the longest waiting first. Each is unpacked only when it is reached."""
        held = sorted((host for host in self._held.values() if host.ready and host.pace.due <= now), key=_due)
        rows = self._rows("ready = 1 AND due <= ? ORDER BY due LIMIT ?", now, most + len(self._held))
        others = map(self._hold, [row for row in rows if row[0] not in self._held])
        return islice(heapq.merge(others, held, key=_due), most)

    def next_due(self, now: float) -> float | None:
        self.flush()
        due: float | None = self._database.query("SELECT min(due) FROM hosts WHERE ready = 1 AND due > ?", now)[0][0]
        return due

    def every(self) -> list[Host]:
        self.flush()
        return self._select("1 = 1")

    def _blank(self, key: str) -> Host:
        return Host(key)

    def _from_row(self, row: Row) -> Host:
        pace, health = _Json(row[3]), _Json(row[4])
        return Host(row[0], bool(row[1]), Pace(**pace.read()), Health(**health.read()), (pace, health))

    def _to_row(self, host: Host) -> Row:
        pace, health = host.texts
        return host.name, int(host.ready), host.pace.due, pace.of(vars(host.pace)), health.of(vars(host.health))


def _due(host: Host) -> float:
    return host.pace.due
