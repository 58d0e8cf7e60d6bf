"""crawl join, and what a shared database may not hand from one machine to another."""

import signal
import threading

import pytest

import crawler
from crawler.api.join import join
from tests.support.command import wait_for
from tests.support.postgres import execute
from tests.support.site import product, shop

HOOKS = "from pathlib import Path\nPath(__file__).with_suffix('.ran').touch()\ndef priority(url): return 0\n"


def begin_paused(url, state, **options):
    stop = crawler.Stop()
    stop.request()
    crawler.start(url, state=state, stop=stop, delay=0, workers=1, **options)


def test_a_second_machine_finishes_the_run_when_the_first_is_stopped(crawl, serve, postgres):
    site, release = serve(shop(60)), threading.Event()
    for number in range(60):
        site.routes[f"/item/{number}"] = lambda _, number=number: release.wait(60) and product(f"P{number}")
    crawl.env["CRAWL_STATE"] = postgres
    first = crawl.spawn("start", site.url, "--rate", 100, "--concurrency", 200, "--workers", 1, "-v")
    wait_for(lambda: "/item/0" in site.paths())
    second = crawl.spawn("join", "--workers", 1, "--csv", "products.csv")
    wait_for(lambda: execute(postgres, "SELECT count(*) FROM machines") == [(2,)])
    with pytest.raises(crawler.StateError, match="Next step: join"):
        crawler.resume(state=postgres)
    first.signal_group(signal.SIGINT)
    assert first.wait(30) == 130
    assert "goes on, on 1 other machine" in first.output()
    release.set()
    assert second.wait(60) == 0, second.output()
    assert len((crawl.folder / "products.csv").read_text().splitlines()) == 61
    assert join(state=postgres).state == "finished"


def test_only_a_crawl_in_postgresql_can_be_joined(tmp_path):
    with pytest.raises(crawler.UsageError, match="postgresql://"):
        join(state=tmp_path)


def test_a_joiner_has_the_runs_settings_but_not_its_paths_or_proxy(serve, postgres, tmp_path):
    site, proxy = serve(shop(5)), serve({})
    begin_paused(site.url, postgres, max_pages=3, user_agent="ours", csv=tmp_path / "first.csv", proxy=proxy.url)
    with pytest.raises(crawler.UsageError, match="--max-pages differs"):
        join(state=postgres, max_pages=4)
    status = join(state=postgres, workers=1, max_pages=3)
    assert (status.state, status.fetched) == ("limited", 3)
    assert {hit.headers["User-Agent"] for hit in site.log} == {"ours"}
    assert not proxy.log
    assert not (tmp_path / "first.csv").exists()


def test_hooks_run_only_from_an_identical_copy(serve, postgres, tmp_path):
    original, copy = tmp_path / "original.py", tmp_path / "copy.py"
    original.write_text(HOOKS)
    begin_paused(serve(shop(1)).url, postgres, hooks=original)
    original.with_suffix(".ran").unlink()
    with pytest.raises(crawler.UsageError, match="--hooks"):
        join(state=postgres)
    original.write_text(HOOKS + "changed = True\n")
    for attempt, options in (join, {"hooks": original}), (crawler.resume, {}), (crawler.recrawl, {}):
        with pytest.raises(crawler.UsageError, match="differ"):
            attempt(state=postgres, **options)
    copy.write_bytes(HOOKS.replace("\n", "\r\n").encode())
    assert join(state=postgres, hooks=copy, workers=1).state == "finished"
    with pytest.raises(crawler.UsageError, match="differ"):
        crawler.recrawl(state=postgres)
    assert [path.name for path in tmp_path.glob("*.ran")] == ["copy.ran"]


def test_hooks_are_refused_for_a_run_without_any(serve, postgres, tmp_path):
    (tmp_path / "hooks.py").write_text(HOOKS)
    begin_paused(serve({}).url, postgres)
    with pytest.raises(crawler.UsageError, match="has no hooks"):
        join(state=postgres, hooks=tmp_path / "hooks.py")


def test_saved_paths_are_used_only_on_the_machine_that_saved_them(serve, postgres, tmp_path, monkeypatch):
    begin_paused(serve(shop(1)).url, postgres, csv=tmp_path / "products.csv")
    crawler.resume(state=postgres)
    (tmp_path / "products.csv").unlink()
    monkeypatch.setattr("socket.gethostname", lambda: "another")
    assert crawler.recrawl(state=postgres, workers=1).run == 2
    assert not (tmp_path / "products.csv").exists()
