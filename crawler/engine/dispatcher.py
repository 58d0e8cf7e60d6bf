"""Tasks out: hosts whose turn has come, then the front of each one's queue. No request bypasses this."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import cast

from crawler import urls
from crawler.engine.admission import Admission
from crawler.engine.host_health import HostHealth
from crawler.engine.robots_gate import RobotsGate
from crawler.model.tasks import Cause, Content, Problem, Task
from crawler.store.entry import Entry
from crawler.store.hosts import Host
from crawler.store.unit_of_work import UnitOfWork


class Dispatcher:
    def __init__(self, work: UnitOfWork, gate: RobotsGate, admission: Admission, host_health: HostHealth) -> None:
        self._work = work
        self._frontier = work.frontier
        self._settings = work.run.settings
        self._gate = gate
        self._admission = admission
        self._host_health = host_health
        self._on_errand: set[str] = set()  # hosts that get nothing else until their answers are in
        self._out: dict[int, str] = {}  # the host of each task that this machine has in flight
        self.share = 1.0  # of each host's --concurrency; less when other machines work too
        self.has_more = False  # the last claim dropped URLs, so those behind them are due at once

    def heard(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            self._out.pop(task.url_id, None)

    def claim(self, room: int, room_for_suspects: int, machine: int) -> list[Task]:
        work = self._work
        self._frontier.flush()
        if retries := self._frontier.done_waiting(work.now):
            work.hosts.load(entry.host for entry in retries)
            for entry in retries:
                work.queue(entry)
            self._frontier.flush()
        wanted = self._turns(room)
        heads = self._frontier.heads(wanted) if wanted else []
        self._admission.prepare(heads)
        work.jar.load(entry.url for entry in heads)
        earlier = self._frontier.visits([entry.previous for entry in heads if entry.previous])
        tasks, self.has_more = [], False
        for entry in heads:
            wanted[entry.host] -= 1
            if entry.host in self._on_errand or (entry.crashes and not room_for_suspects):
                continue
            host = work.hosts[entry.host]
            if task := self._task(host, entry, earlier[entry.previous].content if entry.previous else None):
                room_for_suspects -= task.suspect
                entry.state, entry.lease = "leased", machine
                host.pace.sent(self._host_health.limits(host), work.now)
                tasks.append(task)
                self._out[entry.url_id] = entry.host
            else:
                self.has_more = True
        passed_over = {entry.host for entry in heads if entry.state == "queued"}
        for name, unmet in wanted.items():
            if unmet and name not in passed_over:
                work.hosts[name].ready = False
                self.has_more = self.has_more or not tasks  # its share of the room is free for the next host
        return tasks

    def _turns(self, room: int) -> dict[str, int]:
        """How many requests each host may get now."""
        in_flight, now = self._frontier.in_flight(), self._work.now
        own, most = Counter(self._out.values()), math.ceil(self._settings.concurrency * self.share)
        self._on_errand.intersection_update(own)
        if self._settings.max_pages is not None:
            room = min(room, self._settings.max_pages - self._work.run.fetched - sum(in_flight.values()))
        wanted = {}
        for host in self._work.hosts.due(now, room + len(in_flight)) if room > 0 else []:
            busy = in_flight.get(host.name, 0)
            allowance = min(host.pace.allowance(self._host_health.limits(host), busy, now), most - own[host.name])
            if host.health.in_doubt or host.name in self._on_errand:
                allowance = 0 if busy else 1
            if (count := min(room, allowance)) > 0:
                wanted[host.name] = count
                if not (room := room - count):
                    break
        return wanted

    def _task(self, host: Host, entry: Entry, earlier: Content | None) -> Task | None:
        """The entry's own task or an errand that must come first. None if the entry has left the queue instead."""
        url, now = entry.address, self._work.now
        if problem := self._gate.trouble(url) or _written_off(host):
            entry.move("failed", problem)
            return None
        if errand := self._gate.errand(url, now):
            task = Task(entry.url_id, errand, "robots")
        elif problem := self._admission.late_objection(entry):
            entry.move("skipped", problem)
            return None
        elif host.health.in_doubt:
            task = Task(entry.url_id, host.health.last_good or f"{urls.origin(url)}/", "probe")
            task.url = url if self._gate.objection(task.url) else task.url
        else:
            task = Task(entry.url_id, url, entry.role, start=entry.is_start, suspect=entry.crashes > 0)
            task.validators = self._validators(earlier)
            is_only_checked = entry.role == "asset" or (entry.role == "external" and not self._settings.fragments)
            task.method = "HEAD" if is_only_checked and not entry.deferrals else "GET"
        # A recrawl has pages queued from the outset, but the start page may set the cookie that chooses their currency.
        goes_alone = task.start and self._work.run.id > 1 and host.health.last_good is None
        if goes_alone or task.role != entry.role:
            self._on_errand.add(host.name)
        task.cookies = self._work.jar.cookies(task.url) if entry.role != "external" else []
        task.sent_at = now
        return task

    def _validators(self, earlier: Content | None) -> dict[str, str] | None:
        if self._settings.check:  # stored links have no text to report
            return None
        if earlier is None or not earlier.is_reusable(self._settings.reader):
            return None
        validators = {"If-None-Match": earlier.etag, "If-Modified-Since": earlier.last_modified}
        return {name: value for name, value in validators.items() if value} or None


def _written_off(host: Host) -> Problem | None:
    if host.health.written_off is None:
        return None
    cause, reason = host.health.written_off
    return Problem(cast(Cause, cause), f"{reason} (from the host, so this URL was left alone)")
