"""What only a server needs."""

import socket
import sys
import time
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from crawler.errors import CrawlError, StateError, UsageError
from crawler.store import runs
from crawler.store.database import ConnectionLostError
from crawler.store.entry import Entry
from crawler.store.schema import open_database
from crawler.store.unit_of_work import UnitOfWork
from tests.support.command import wait_for
from tests.support.postgres import empty_schema


@pytest.fixture
def connect(postgres):
    opened = []
    yield lambda: opened.append(open_database(postgres, create=True)) or opened[-1]
    for database in opened:
        database.close()


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://me:sesame@{}/shop",
        "postgres://me@{}/shop?password=sesame",
        "postgresql://me:sesame%zz@{}/shop",
        "postgresql://me:open sesame@{}/shop",
        "postgresql://me:sesame@{}/shop?nonsense=1",
    ],
)
def test_a_server_that_cannot_be_reached_gets_one_line_without_the_password(form):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(CrawlError) as caught:
            open_database(form.format(f"127.0.0.1:{deaf.getsockname()[1]}"))
    assert "sesame" not in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("password", ["open@sesame", "sesame/open", "12/sesame"])
def test_a_password_that_spills_into_the_address_is_refused_unseen(password, monkeypatch):
    monkeypatch.setattr("psycopg.connect", lambda **_: pytest.fail("it tried to connect"))
    with pytest.raises(UsageError, match="%40") as caught:
        open_database(f"postgresql://me:{password}@127.0.0.1/shop")
    assert "sesame" not in str(caught.value)


def test_a_missing_database_is_named(postgres):
    with pytest.raises(StateError, match=r'Cannot connect to \S+: database "absent" does not exist\.$'):
        open_database(urlsplit(postgres)._replace(path="absent").geturl())


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "crawler.store.postgres.database", None)
    with pytest.raises(UsageError, match=r"pip install '\.\[postgres\]'"):
        open_database("postgresql://")


def test_machines_share_a_crawl_once_the_first_lets_them(connect):
    first, second, third = connect(), connect(), connect()
    assert first.occupy(alone=True)
    assert first.occupy(alone=False)
    assert second.occupy(alone=False)
    first.close()
    assert third.is_occupied()
    assert not third.occupy(alone=True)


def test_crawls_in_two_schemas_do_not_meet(connect, postgres):
    assert connect().occupy(alone=True)
    with empty_schema(postgres) as url, closing(open_database(url, create=True)) as other:
        assert not other.is_occupied()


def test_a_frozen_writer_loses_the_lock_while_a_slow_reader_is_left_alone(connect, monkeypatch):
    from crawler.store.postgres import database

    reader, frozen, other = connect(), connect(), connect()
    with reader.reading():
        with monkeypatch.context() as patch, pytest.raises(ConnectionLostError):
            patch.setitem(database._WHILE_WRITING, "idle_in_transaction_session_timeout", "200ms")
            with frozen.transaction():
                frozen.query("DELETE FROM format")
                patch.undo()
                with other.transaction():
                    assert other.query("SELECT count(*) FROM format") == [(1,)]
        assert reader.query("SHOW idle_in_transaction_session_timeout") == [("0",)]
    frozen.reconnect()
    assert "format" in frozen.tables()


def test_a_frozen_machine_does_not_keep_the_crawl_occupied(connect, monkeypatch):
    from crawler.store.postgres import database

    frozen, other = connect(), connect()
    monkeypatch.setitem(database._WHILE_RUNNING, "idle_session_timeout", "500ms")
    frozen.occupy(alone=False)
    wait_for(lambda: not other.is_occupied())


def test_the_clock_is_the_servers(connect, monkeypatch):
    real = time.time()
    monkeypatch.setattr(time, "time", lambda: 0.0)
    assert connect().now() > real - 60


def test_a_turn_reads_few_rows_of_a_table_that_was_small_when_it_was_planned(connect):
    database = connect()
    work = UnitOfWork(database, runs.create(database, {}))
    counted = """SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
        WHERE relnamespace = current_schema()::regnamespace"""
    for ids in range(5), range(5, 4000):
        with work.transaction():
            frontier = work.frontier
            for number in ids:
                frontier.add(Entry("", number, f"host{number % 20}"))
            frontier.flush()
            frontier.forget()
            before = database.query(counted)[0][0]
            frontier.load([1, 2, 3])
            frontier.routes({4})
            for entry in frontier.heads({"host1": 2}):
                entry.state, entry.lease = "leased", 1
            frontier.flush()
            frontier.in_flight(), frontier.done_waiting(0.0), frontier.next_retry(), frontier.with_pending_links(1)
            read = database.query(counted)[0][0] - before
    assert 0 < read < 100
