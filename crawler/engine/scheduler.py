"""One turn of the crawl: record what came in and claim what is due, in one transaction."""

from dataclasses import dataclass, field

from crawler.engine import feeds, lifecycle, shortfall, unreached
from crawler.engine.admission import Admission
from crawler.engine.discovery import Discovery
from crawler.engine.dispatcher import Claim, Dispatcher
from crawler.engine.host_health import HostHealth
from crawler.engine.markets.guard import Markets
from crawler.engine.plan.review import review
from crawler.engine.recorder import Recorder
from crawler.engine.redirects import release_moved_sites
from crawler.engine.robots_gate import RobotsGate
from crawler.model.tasks import Result, Task
from crawler.store import machines
from crawler.store.database import Database
from crawler.store.machines import Machine
from crawler.store.runs import Run
from crawler.store.unit_of_work import UnitOfWork

Arrived = list[tuple[Task, Result]]

# What kept this machine from the database may have kept the others too, so they get this long to show themselves.
_BENEFIT_OF_DOUBT = 2 * machines.HEARTBEAT


class PresumedDeadError(Exception):
    """This machine was silent for so long that the others have taken over its work."""


@dataclass
class Turn:
    """What the coordinator is to do next."""

    tasks: list[Task] = field(default_factory=list)
    wait: float | None = None  # until something is due, unless a result comes first
    is_over: bool = False  # nothing more can be done in this invocation


class Scheduler:
    """Owns this machine's turns, and its standing among the other machines.

    After a transaction fails its caches are ahead of the state: make a new one.
    """

    def __init__(self, database: Database, run: Run, gate: RobotsGate, machine: Machine) -> None:
        self.work = work = UnitOfWork(database, run)
        self._machine = machine
        admission, host_health = Admission(work, gate), HostHealth(work)
        self._admission = admission
        self._discovery = Discovery(work, admission)
        self._markets = markets = Markets(work, gate, admission, self._discovery)
        self._recorder = Recorder(work, gate, admission, self._discovery, host_health, markets)
        self._dispatcher = Dispatcher(work, gate, admission, host_health, markets)
        self._beaten_at: float | None = None
        self._present_since = 0.0
        self._share = 1.0  # of all machines' workers
        self._is_full = False  # its last claim used all its room
        self.unrecorded: Arrived = []  # after a turn has failed: results that are safe to hand in again

    def turn(self, arrived: Arrived, room: int, room_for_suspects: int = 0) -> Turn:
        self.unrecorded = arrived
        turn = self._turn(arrived, room, room_for_suspects)
        self.unrecorded = []
        return turn

    def hand_in(self, arrived: Arrived) -> None:
        """Records what an earlier scheduler of this machine could not, as far as its leases still hold."""
        with self.work.transaction():
            known = self.work.frontier.load(task.url_id for task, _ in arrived)  # a crash may have undone rows
            self._recorder.record([each for each in arrived if each[0].url_id in known], self._machine.id)

    def leave(self, is_out_of_time: bool = False) -> int:
        """Queues what is still in flight here again, at no cost to it. Returns how many machines carry on."""
        work, database = self.work, self.work.database
        with work.transaction():
            machines.leave(database, self._machine)
            others = len(machines.listed(database))
            if is_out_of_time and not others:
                machines.forget_all(database)
            lifecycle.release_leases(work, machines.workers_by_id(database))
            if is_out_of_time and not others and work.run.state == "open":
                lifecycle.close(work)
        return others

    def _turn(self, arrived: Arrived, room: int, room_for_suspects: int) -> Turn:
        work = self.work
        with work.transaction():
            if work.run.state != "open":  # another machine has ended it
                return Turn(is_over=True)
            if self._beaten_at is None or not 0 <= work.now - self._beaten_at < machines.HEARTBEAT:
                self._beat()
            self._dispatcher.heard(task for task, _ in arrived)
            self._recorder.record(arrived, self._machine.id)
            tasks, has_more = self._claim(room, room_for_suspects)
            has_more = feeds.advance(work, self._admission) or has_more
            # If this commits without our hearing of it, a new lease would let an old result count twice.
            claimed = {task.url_id for task in tasks}
            self.unrecorded = [each for each in arrived if each[0].url_id not in claimed]
            work.frontier.flush()
            is_idle = not tasks and not work.frontier.in_flight()
            if not work.run.unfinished or (is_idle and not has_more and self._wait() is None):
                has_more = review(work, self._admission) or shortfall.search_listings(work, self._admission) or has_more
            # Depths matter at once only under --max-depth. Otherwise, the later it is done, the fewer need it twice.
            is_time = is_idle or work.run.settings.max_depth is not None
            has_followed = is_time and self._discovery.follow_stored_links()
            turn = Turn(tasks, 0.0 if has_followed or has_more else self._wait())
            return self._end_if_done(turn) if is_idle and room and turn.wait != 0 else turn

    def _claim(self, room: int, room_for_suspects: int) -> Claim:
        """If work is scarce, a machine leaves the others their share of each host. If not, it keeps to few hosts."""
        share = 1.0 if self._is_full else self._share
        claim = self._dispatcher.claim(room, room_for_suspects, self._machine.id, share)
        self._is_full = len(claim.tasks) == room if room else self._is_full
        return claim

    def _beat(self) -> None:
        database, now = self.work.database, self.work.now
        workers = machines.workers_by_id(database)
        if self._beaten_at is not None and self._machine.id not in workers:
            raise PresumedDeadError
        if self._beaten_at is not None and now < self._beaten_at:
            lifecycle.correct_clock(self.work)
        if self._beaten_at is None or now - self._beaten_at > machines.PRESUMED_DEAD / 2:
            self._present_since = now
        self._beaten_at = now
        machines.beat(database, self._machine, now)
        workers[self._machine.id] = self._machine.workers
        self._share = self._machine.workers / sum(workers.values())
        if now - self._present_since >= _BENEFIT_OF_DOUBT and machines.forget_silent(database, now):
            lifecycle.release_leases(self.work, machines.workers_by_id(database))

    def _wait(self) -> float | None:
        work = self.work
        moments = [due for due in (work.hosts.next_due(work.now), work.frontier.next_retry()) if due]
        return max(0.0, min(moments) - work.now) if moments else None

    def _end_if_done(self, turn: Turn) -> Turn:
        """Takes a turn that has left nothing in flight."""
        work, run = self.work, self.work.run
        if turn.wait is None and release_moved_sites(work):
            return Turn(wait=0.0)
        is_done = not run.unfinished or run.is_at_limit
        if (is_done or turn.wait is None) and self._markets.queue_last_checks():
            return Turn(wait=0.0 if any(work.hosts.due(work.now, 1)) and not turn.wait else self._wait())
        is_stuck = turn.wait is None and not any(work.hosts.due(work.now, 1))  # only hosts that are given up have work
        if is_done or (is_stuck and unreached.may_end_without_some(work)):
            lifecycle.close(work)
        turn.is_over = is_done or is_stuck
        return turn
