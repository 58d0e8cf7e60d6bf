"""The two databases keep the same promises."""

import threading
import time
from contextlib import closing

import pytest

from crawler.errors import StateError, UsageError
from crawler.store.schema import open_database
from tests.support.command import wait_for

AWKWARD = ['a "b"', "back\\slash\\", "{x,y}", "NULL", "null", "", " ", "it's ?", "$1 %s", "línea\n\t日本 🍵", "true"]


def add_urls(database, urls):
    database.insert("urls", ["id", "url"], list(enumerate(urls)))


def urls_in(database):
    return [url for (url,) in database.query("SELECT url FROM urls ORDER BY id")]


def test_text_comes_back_as_it_went_in(database):
    add_urls(database, AWKWARD)
    assert urls_in(database) == AWKWARD
    assert len(database.query("SELECT id FROM urls WHERE url IN (?)", AWKWARD)) == len(AWKWARD)


def test_numbers_truth_values_and_bytes_come_back_as_they_went_in(database):
    rows = [(-(2**63), True, 0.1, None), (2**63 - 1, False, 1798188664.123456, 7)]
    database.query("CREATE TABLE sample (id BIGINT, flag INTEGER, moment DOUBLE PRECISION, rank INTEGER)")
    database.insert("sample", ["id", "flag", "moment", "rank"], rows)
    database.insert("blobs", ["id", "data"], [(1, bytes(range(256))), (2, b"")])
    assert database.query("SELECT id, flag, moment, rank FROM sample ORDER BY id") == rows
    assert database.query("SELECT rank FROM sample WHERE flag = ?", False) == [(7,)]
    assert database.query("SELECT data FROM blobs ORDER BY id") == [(bytes(range(256)),), (b"",)]
    assert type(database.query("SELECT sum(flag) FROM sample")[0][0]) is int


def test_a_list_stands_for_its_values_and_a_quoted_question_mark_for_itself(database):
    add_urls(database, ["?", "b", "c"])
    assert database.query("SELECT id FROM urls WHERE url = '?' AND id IN (?)", [0, 1]) == [(0,)]
    assert database.query("SELECT id FROM urls WHERE id NOT IN (?)", [0, 1]) == [(2,)]
    assert database.query("SELECT id FROM urls WHERE id IN (?)", []) == []


def test_of_rows_with_one_key_the_first_stays_unless_it_is_to_be_replaced(database):
    database.insert("urls", ["id", "url"], [(1, "first"), (1, "second"), (2, "first")])
    database.insert("urls", ["id", "url"], [(2, "second"), (2, "third")], replace_on=["id"])
    assert urls_in(database) == ["first", "third"]


def test_an_update_changes_only_the_rows_it_names(database):
    add_urls(database, "abc")
    database.update("urls", ["id"], ["url"], [("x", 0), ("y", 2), ("z", 2), ("nobody", 9)])
    assert urls_in(database) == ["x", "b", "z"]


def test_each_set_of_parameters_gets_its_own_rows_in_order(database):
    add_urls(database, "ababab")
    sql = "SELECT id FROM urls WHERE url = ? ORDER BY id DESC LIMIT ?"
    assert database.query_each(sql, [("b", 2), ("none", 5), ("a", 1)]) == [(5,), (3,), (4,)]
    assert database.query_each(sql, []) == []


def test_urls_sort_by_code_point(database):
    add_urls(database, urls := ["b", "B", "é", "a-c", "ab", "_"])
    assert database.query("SELECT url FROM urls ORDER BY url") == [(url,) for url in sorted(urls)]


def test_other_queries_can_run_during_a_stream(database):
    add_urls(database, ["x"] * 1200)
    with database.reading():
        left_open = database.stream("SELECT id FROM urls")
        next(left_open)
        seen = []
        for (number,) in database.stream("SELECT id FROM urls WHERE id >= ? ORDER BY id", 100):
            seen.append(number if number % 100 else database.query("SELECT id FROM urls WHERE id = ?", number)[0][0])
    assert seen == list(range(100, 1200))
    with database.transaction():
        left_open.close()
        assert len(urls_in(database)) == 1200


def test_a_transaction_that_fails_leaves_nothing(database):
    with pytest.raises(StateError), database.transaction():
        add_urls(database, "a")
        database.query("SELECT nothing FROM nowhere")
    assert urls_in(database) == []


def test_a_reader_keeps_its_view_and_holds_up_no_writer(database, state):
    with closing(open_database(state)) as reader, reader.reading():
        assert urls_in(reader) == []
        with database.transaction():
            add_urls(database, "a")
        reader.query("CREATE TEMPORARY TABLE notes (id BIGINT)")
        reader.insert("notes", ["id"], [(1,)])
        assert (urls_in(reader), reader.query("SELECT id FROM notes")) == ([], [(1,)])


def test_writers_take_turns(database, state):
    def append():
        with closing(open_database(state)) as writer:
            for _ in range(15):
                with writer.transaction():
                    size = len(urls_in(writer))
                    time.sleep(0.001)
                    writer.insert("urls", ["id", "url"], [(size, "x")])

    threads = [threading.Thread(target=append) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(urls_in(database)) == 45


def test_the_clock_tells_unix_time(database):
    before = time.time()
    with database.transaction():
        assert before - 60 < database.now() < time.time() + 60


def test_a_crawl_is_occupied_until_its_process_lets_go(database, state):
    with closing(open_database(state)) as first:
        assert not database.is_occupied()
        assert first.occupy(alone=True)
        assert database.is_occupied()
        assert not database.occupy(alone=True)
    wait_for(lambda: not database.is_occupied())


def test_a_place_without_a_crawl_says_so(state):
    with pytest.raises(UsageError, match="There is no crawl"):
        open_database(state)


def test_a_newer_format_is_refused(database, state):
    database.query("UPDATE format SET version = 99")
    with pytest.raises(StateError, match="Upgrade crawl"):
        open_database(state)


def test_tables_that_are_not_ours_are_left_alone(database, state):
    database.query("DROP TABLE format")
    with pytest.raises(UsageError, match="not a crawl's"):
        open_database(state, create=True)
