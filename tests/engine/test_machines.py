"""Several schedulers on one run, turn by turn."""

from contextlib import ExitStack, closing

import pytest

from crawler.engine import lifecycle
from crawler.engine.robots_gate import RobotsGate
from crawler.engine.scheduler import PresumedDeadError, Scheduler
from crawler.model.tasks import Content, Problem, Result
from crawler.store import machines, runs
from crawler.store.database import ConnectionLostError
from crawler.store.robots_cache import RobotsCache
from crawler.store.schema import open_database

ROOM = 64


class Cluster:
    """Its clock moves only when told to."""

    def __init__(self, state, stack):
        self._state, self._stack, self.time = state, stack, 1e9
        self.database = self._connect()

    def begin(self, pages=20, **options):
        starts = [f"http://shop.test/{number}" for number in range(pages)]
        defaults = {"url": starts, "delay": 0, "ignore_robots": True, "no_sitemaps": True}
        with self.database.transaction():
            lifecycle.begin(self.database, defaults | options, None)

    def machine(self, workers=1):
        database = self._connect()
        run, cache = runs.latest(database), self._stack.enter_context(closing(RobotsCache(None, "test")))
        scheduler = Scheduler(database, run, RobotsGate(run.settings, cache), machines.this_machine(workers))
        scheduler.turn([], room=0)
        return scheduler

    def pass_time(self, seconds, *beating):
        for _ in range(round(seconds / machines.HEARTBEAT)):
            self.time += machines.HEARTBEAT
            for machine in beating:
                machine.turn([], room=0)

    def _connect(self):
        database = self._stack.enter_context(closing(open_database(self._state, create=True)))
        database.now = lambda: self.time
        return database


@pytest.fixture
def cluster(postgres):
    with ExitStack() as stack:
        yield Cluster(postgres, stack)


def answers(tasks):
    return [(task, Result(task.url_id, 200, content=Content(), robots="")) for task in tasks]


def claim(machine, arrived=()):
    return machine.turn(list(arrived), ROOM).tasks


def test_machines_split_the_concurrency_by_their_workers(cluster):
    cluster.begin(concurrency=8)
    small, large = cluster.machine(1), cluster.machine(3)
    cluster.pass_time(2, small, large)
    assert (len(claim(small)), len(claim(large)), len(claim(cluster.machine()))) == (2, 6, 0)
    assert sorted(each.in_flight for each in machines.listed(cluster.database)) == [0, 2, 6]


def test_a_machine_that_joins_a_busy_host_gets_pages_after_its_robots_txt(cluster):
    cluster.begin(ignore_robots=False)
    first, second = cluster.machine(), cluster.machine()
    cluster.pass_time(2, first, second)
    assert [task.role for task in claim(first, answers(claim(first)))] == ["page"] * 4
    assert [task.role for task in claim(second, answers(claim(second)))] == ["page"] * 4


def test_the_delay_holds_between_machines(cluster):
    cluster.begin(delay=3)
    first, second = cluster.machine(), cluster.machine()
    (task,) = claim(first)
    cluster.pass_time(4)
    assert claim(second) == claim(first, answers([task])) == claim(second) == []
    cluster.pass_time(4)
    assert len(claim(second)) == 1


def test_retry_after_holds_every_machine(cluster):
    cluster.begin(concurrency=1)
    first, second = cluster.machine(), cluster.machine()
    (task,) = claim(first)
    claim(first, [(task, Result(task.url_id, 429, Problem("status", "429"), retry_after=7))])
    cluster.pass_time(6)
    assert claim(second) == []
    cluster.pass_time(2)
    assert claim(second)


def test_max_pages_counts_all_machines_and_the_end_stays_as_the_first_left_it(cluster):
    cluster.begin(max_pages=11, concurrency=16)
    first, second = cluster.machine(), cluster.machine()
    others, own = claim(second), claim(first)
    assert (len(others), len(own)) == (8, 3)
    assert not second.turn(answers(others), ROOM).is_over
    assert first.turn(answers(own), ROOM).is_over
    assert second.turn([], ROOM).is_over
    second.leave()
    run = runs.latest(cluster.database)
    assert (run.state, run.fetched, run.ended_at) == ("limited", 11, cluster.time)


def test_a_silent_machine_loses_its_work_and_its_late_results_are_dropped(cluster):
    cluster.begin(pages=3)
    frozen = cluster.machine()
    held, other = claim(frozen), cluster.machine()
    cluster.pass_time(machines.PRESUMED_DEAD, other)
    assert claim(other) == []
    cluster.pass_time(2, other)
    cluster.pass_time(2, other)
    taken = claim(other)
    assert [task.url for task in taken] == [task.url for task in held]
    with pytest.raises(PresumedDeadError):
        frozen.turn(answers(held), ROOM)
    frozen.hand_in(answers(held))
    assert runs.latest(cluster.database).fetched == 0
    assert other.turn(answers(taken), ROOM).is_over
    assert runs.latest(cluster.database).fetched == 3


def test_a_stall_of_all_machines_costs_none_its_work(cluster):
    cluster.begin(pages=3)
    first, second = cluster.machine(), cluster.machine()
    held = claim(second)
    cluster.pass_time(60)
    assert claim(first) == []
    assert second.turn(answers(held), ROOM).is_over


def test_a_machine_that_runs_out_of_time_leaves_the_run_to_the_others(cluster):
    cluster.begin()
    first, second = cluster.machine(), cluster.machine()
    claim(first, answers(claim(first)))
    assert first.leave(is_out_of_time=True) == 1
    assert (runs.latest(cluster.database).state, machines.listed(cluster.database)[0].in_flight) == ("open", 0)
    assert second.leave(is_out_of_time=True) == 0
    assert runs.latest(cluster.database).state == "limited"


def test_a_result_whose_page_was_claimed_again_in_a_doubtful_commit_is_not_handed_in(cluster, monkeypatch):
    cluster.begin(pages=2)
    machine = cluster.machine()
    good, bad = claim(machine)
    arrived = [*answers([good]), (bad, Result(bad.url_id, problem=Problem("crash", "died")))]

    def lose(*_):
        raise ConnectionLostError

    monkeypatch.setattr(runs, "save", lose)
    with pytest.raises(ConnectionLostError):
        machine.turn(arrived, ROOM, room_for_suspects=1)
    assert machine.unrecorded == arrived[:1]
