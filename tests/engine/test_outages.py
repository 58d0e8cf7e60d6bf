"""A crawl whose database goes away."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

import crawler
from crawler.engine import outage
from crawler.store.schema import open_database
from tests.support.command import wait_for
from tests.support.postgres import Server, execute
from tests.support.relay import Relay
from tests.support.site import product, shop

SIZE = 30
QUICK = {"delay": 0, "workers": 1}


@pytest.fixture(autouse=True)
def impatience(monkeypatch):
    monkeypatch.setattr(outage, "_RETRY_EVERY", 0.1)
    monkeypatch.setattr("crawler.engine.coordinator._GRACE", 0.3)


@pytest.fixture
def relay(postgres):
    with closing(Relay(postgres)) as line:
        yield line


@pytest.fixture
def site(serve):
    """A shop whose crawl cannot end before `site.release` is set."""

    def held(_):
        site.release.wait(60)
        return product("P5", "6.00")

    site = serve(shop(SIZE) | {"/item/5": held})
    site.release = threading.Event()
    yield site
    site.release.set()


@contextmanager
def crawling(site, state):
    stop = crawler.Stop()
    with ThreadPoolExecutor() as threads:
        job = threads.submit(crawler.start, site.url, state=state, stop=stop, **QUICK)
        job.stop = stop
        try:
            wait_for(lambda: "/item/5" in site.paths() or job.done())
            yield job
        finally:
            stop.request()


def cut_off(relay, postgres):
    relay.mode = "down"
    wait_for(lambda: crawler.status(state=postgres).state == "paused")


def assert_whole(status, state):
    assert (status.state, status.fetched, status.products) == ("finished", SIZE + 3, SIZE)
    assert sorted(row["name"] for row in crawler.rows(state=state)) == sorted(f"P{n}" for n in range(SIZE))
    assert execute(state, "SELECT count(*) FROM pages WHERE lease IS NOT NULL") == [(0,)]


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_commit_that_is_never_confirmed_costs_no_result_and_doubles_none(serve, relay, postgres, moment, monkeypatch):
    monkeypatch.setattr("crawler.engine.coordinator._GRACE", 60)
    site, relay.commit_to_break = serve(shop(SIZE)), moment
    assert_whole(crawler.start(site.url, state=relay.url, **QUICK), postgres)
    assert relay.commit_to_break is None
    assert len(site.pages()) == SIZE + 3


@pytest.mark.usefixtures("postgres")
def test_a_crawl_outlasts_a_crash_of_the_server(site):
    with Server() as server, crawling(site, server.url) as job:
        server.stop("immediate")
        site.release.set()
        server.start()
        assert_whole(job.result(60), server.url)


def test_a_machine_gives_up_on_a_database_that_stays_away(site, relay, postgres, monkeypatch):
    monkeypatch.setattr(outage, "PATIENCE", 0.2)
    with crawling(site, relay.url) as job:
        relay.mode = "down"
        with pytest.raises(crawler.StateError, match=r"Cannot connect.*Gave up.*join again"):
            job.result(60)


@pytest.mark.parametrize("mode", ["down", "silent"])
def test_a_machine_can_be_stopped_while_the_database_is_away(site, relay, mode, monkeypatch):
    monkeypatch.setattr(outage, "_PATIENCE_AT_STOP", 0.3)
    with crawling(site, relay.url) as job:
        relay.mode = mode
        wait_for(lambda: mode == "down" or relay.swallowed)
        job.stop.request()
        assert job.result(20).state == "paused"


def test_a_machine_that_comes_back_to_a_finished_run_ends_well(site, relay, postgres):
    with crawling(site, relay.url) as job:
        cut_off(relay, postgres)
        site.release.set()
        crawler.resume(state=postgres)
        relay.mode = "open"
        assert_whole(job.result(60), postgres)


def test_a_machine_that_comes_back_to_a_replaced_run_says_so(site, relay, postgres):
    with crawling(site, relay.url) as job:
        cut_off(relay, postgres)
        crawler.start(site.url, state=postgres, restart=True, max_pages=1, **QUICK)
        relay.mode = "open"
        with pytest.raises(crawler.CrawlError, match="Run 1 was given up"):
            job.result(60)


def change_settings(state, **options):
    stop = crawler.Stop()
    stop.request()
    crawler.resume(state=state, stop=stop, **options)


def test_a_machine_that_comes_back_takes_the_new_settings(site, relay, postgres):
    with crawling(site, relay.url) as job:
        cut_off(relay, postgres)
        change_settings(postgres, user_agent="second")
        site.release.set()
        relay.mode = "open"
        assert_whole(job.result(60), postgres)
    assert site.log[-1].headers["User-Agent"] == "second"


def test_a_machine_that_comes_back_to_other_hooks_leaves(site, relay, postgres, tmp_path):
    (tmp_path / "hooks.py").write_text("def priority(url): return 0")
    with crawling(site, relay.url) as job:
        cut_off(relay, postgres)
        change_settings(postgres, hooks=tmp_path / "hooks.py")
        relay.mode = "open"
        with pytest.raises(crawler.CrawlError, match="hooks of run 1 changed"):
            job.result(60)


def test_a_machine_that_was_presumed_dead_joins_afresh(site, postgres, monkeypatch):
    monkeypatch.setattr("crawler.store.machines.HEARTBEAT", 0.1)
    with crawling(site, postgres) as job, closing(open_database(postgres)) as database:
        with database.transaction():
            database.query("DELETE FROM machines")
        wait_for(lambda: site.paths().count("/item/5") == 2)
        site.release.set()
        assert_whole(job.result(60), postgres)
