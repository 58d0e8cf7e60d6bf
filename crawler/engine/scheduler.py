"""One turn of the crawl: record what came in and claim what is due, in one transaction."""

from dataclasses import dataclass, field

from crawler.engine import lifecycle
from crawler.engine.admission import Admission
from crawler.engine.discovery import Discovery
from crawler.engine.dispatcher import Dispatcher
from crawler.engine.recorder import Recorder
from crawler.engine.robots_gate import RobotsGate
from crawler.engine.troubles import Troubles
from crawler.model import Result, Task
from crawler.store import machines
from crawler.store.database import Database
from crawler.store.machines import Machine
from crawler.store.runs import Run
from crawler.store.workspace import Workspace

_LOOK_FOR_OTHERS_WORK = 0.1


@dataclass
class Turn:
    tasks: list[Task] = field(default_factory=list)
    wait: float | None = None  # until something is due, unless a result comes first
    is_over: bool = False  # nothing more can be done in this invocation


class Scheduler:
    """After a transaction fails its caches are ahead of the state: make a new one."""

    def __init__(self, database: Database, run: Run, gate: RobotsGate, machine: Machine) -> None:
        self.workspace = workspace = Workspace(database, run)
        self._machine = machine
        admission, troubles = Admission(workspace, gate), Troubles(workspace, gate)
        self._discovery = Discovery(workspace, admission)
        self._recorder = Recorder(workspace, gate, admission, self._discovery, troubles)
        self._dispatcher = Dispatcher(workspace, gate, admission, troubles)
        self._next_beat = 0.0

    def turn(self, arrived: list[tuple[Task, Result]], room: int, room_for_suspects: int = 0) -> Turn:
        workspace = self.workspace
        with workspace.transaction():
            if workspace.run.state != "open":  # another machine has ended it
                return Turn(is_over=True)
            self._dispatcher.heard(task for task, _ in arrived)
            self._recorder.record(arrived, self._machine.id)
            if workspace.now >= self._next_beat:
                self._beat()
            tasks = self._dispatcher.claim(room, room_for_suspects, self._machine.id)
            workspace.frontier.flush()
            is_idle = not tasks and not workspace.frontier.in_flight()
            # Depths matter at once only under --max-depth. Otherwise, settling late means settling each page once.
            has_settled = (is_idle or workspace.run.settings.max_depth is not None) and self._discovery.settle()
            turn = Turn(tasks, 0.0 if has_settled or self._dispatcher.has_more else self._wait())
            if is_idle and room and turn.wait != 0:
                turn.is_over = self._end_if_done(turn.wait is None)
            if workspace.database.is_shared:
                turn.wait = min(_LOOK_FOR_OTHERS_WORK, _LOOK_FOR_OTHERS_WORK if turn.wait is None else turn.wait)
            return turn

    def leave(self, is_out_of_time: bool) -> None:
        """Queues what is still in flight here again, at no cost to it."""
        workspace = self.workspace
        with workspace.transaction():
            others = machines.beat(workspace.database, self._machine, workspace.now) - {self._machine.id}
            machines.leave(workspace.database, self._machine)
            lifecycle.release_leases(workspace, others)
            if is_out_of_time and not others and workspace.run.state == "open":
                lifecycle.close(workspace)

    def _beat(self) -> None:
        self._next_beat = self.workspace.now + machines.HEARTBEAT
        lifecycle.release_leases(
            self.workspace, machines.beat(self.workspace.database, self._machine, self.workspace.now)
        )

    def _wait(self) -> float | None:
        workspace = self.workspace
        workspace.hosts.flush()
        moments = [due for due in (workspace.hosts.next_due(workspace.now), workspace.frontier.next_retry()) if due]
        return max(0.0, min(moments) - workspace.now) if moments else None

    def _end_if_done(self, is_nothing_due: bool) -> bool:
        if not self.workspace.run.unfinished or self.workspace.run.is_at_limit:
            lifecycle.close(self.workspace)
            return True
        return is_nothing_due and not self.workspace.hosts.due(self.workspace.now, 1)  # its hosts were given up
