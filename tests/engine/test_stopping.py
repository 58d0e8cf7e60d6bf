"""Stopping in any way and resuming, with real processes and signals."""

import os
import random
import signal
import threading
import time
from collections import Counter
from multiprocessing.connection import wait

import pytest

import crawler
from tests.support.command import FAST, wait_for
from tests.support.site import links, product, shop


def whole(size):
    return sorted(f"P{n}" for n in range(size))


def timeless(rows):
    return [row | {"fetched_at": None} for row in rows]


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129)])
def test_a_signal_pauses_and_no_page_is_fetched_twice(crawl, serve, number, code):
    site = serve(shop(70), latency=0.05)
    process = crawl.spawn("start", site.url, *FAST)
    wait_for(lambda: len(site.log) > 30)
    process.signal_group(number)
    assert process.wait(10) == code
    assert "crawl resume" in process.output() and "Traceback" not in process.output()
    assert crawl.json("status")["state"] == "paused"
    site.latency = 0
    crawl.resume()
    assert crawl.names() == whole(70)
    assert set(Counter(site.pages()).values()) == {1}


@pytest.mark.parametrize("presses", [1, 2])
def test_a_page_cut_off_by_a_stop_costs_no_retry(crawl, serve, presses):
    release = threading.Event()
    site = serve({"/": links("/slow"), "/slow": lambda _: release.wait(60) and product("A")})
    process = crawl.spawn("start", site.url, *FAST, "--workers", 1, "--retries", 0)
    wait_for(lambda: "/slow" in site.paths())
    for _ in range(presses):
        process.signal_group(signal.SIGINT)
        time.sleep(0.05)
    assert process.wait(10) == 130
    release.set()
    crawl.resume()
    assert crawl.names() == ["A"]


def test_kills_at_random_points_give_the_rows_of_an_unbroken_run(crawl, serve):
    site, dice = serve(shop(150)), random.Random(7)
    crawl.start(site.url, "--state", "unbroken", "--concurrency", 1)
    site.log.clear()
    site.latency = 0.02
    for workers in 2, 1, 2, 1:
        goal = len(site.log) + dice.randint(1, 25)
        process = crawl.spawn("start", site.url, "--resume", *FAST, "--workers", workers)
        wait_for(lambda goal=goal: len(site.log) >= goal)
        process.signal_family(signal.SIGKILL)
        process.wait()
    crawl.resume()
    for table in "products", "pages":
        assert timeless(crawl.table(table)) == timeless(crawl.table(table, "--state", "unbroken"))
    assert crawl.names() == whole(150)
    assert len(site.pages()) - len(set(site.pages())) <= 4 * 8  # only what was in flight


def test_workers_end_with_a_killed_coordinator_and_leave_no_lock(crawl, serve):
    site = serve(shop(80), latency=0.05)
    process = crawl.spawn("start", site.url, *FAST, "--workers", 3)
    wait_for(lambda: len(site.log) > 20)
    assert len(process.workers()) == 3
    process.kill()
    wait_for(lambda: not process.family(), 10)
    site.latency = 0
    crawl.resume()
    assert crawl.names() == whole(80)


def test_a_killed_worker_is_replaced(crawl, serve):
    site = serve(shop(150), latency=0.05)
    process = crawl.spawn("start", site.url, *FAST, "--workers", 1, "--retries", 0)
    wait_for(lambda: len(site.log) > 20)
    os.kill(process.workers()[0], signal.SIGKILL)
    assert process.wait(60) == 0
    assert crawl.names() == whole(150)


def test_a_page_that_keeps_killing_its_worker_fails_alone(crawl, serve):
    (crawl.folder / "fatal.py").write_text(
        "import os\ndef should_collect(page):\n    if page.url.endswith('/7'):\n        os._exit(9)\n    return True\n"
    )
    site = serve(shop(20), latency=0.02)
    crawl.start(site.url, "--hooks", "fatal.py")
    assert crawl.names() == [name for name in whole(20) if name != "P7"]
    assert "died" in crawl.run("why", site.url + "/item/7")


def test_a_wait_that_ctrl_c_interrupts_as_on_windows_is_a_stop_like_any_other(serve, tmp_path, monkeypatch):
    site, stop = serve(shop(5)), crawler.Stop()

    def interrupted(channels, timeout):
        if site.pages() and not stop.requests:
            stop.request()
            raise InterruptedError
        return wait(channels, timeout)

    monkeypatch.setattr("crawler.engine.pool.wait", interrupted)
    assert crawler.start(site.url, state=tmp_path, delay=0, workers=1, stop=stop).state == "paused"
    assert crawler.resume(state=tmp_path).products == 5
