import logging
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import crawler
from crawler.stop import STOP_SIGNALS
from tests.support.command import ROOT
from tests.support.site import shop

FAST = {"delay": 0, "workers": 1}


def surroundings():
    loggers = [logging.getLogger(name) for name in ("", "crawler")]
    return (
        [signal.getsignal(number) for number in STOP_SIGNALS],
        signal.pthread_sigmask(signal.SIG_BLOCK, ()),
        [(logger.level, list(logger.handlers), logger.propagate) for logger in loggers],
        sys.modules["__main__"],
        dict(os.environ),
    )


def test_a_thread_stops_resumes_and_recrawls(serve, tmp_path):
    site, stop, seen = serve(shop(10)), crawler.Stop(), []

    def stop_soon(status):
        seen.append(status)
        if status.fetched:
            stop.request()

    with ThreadPoolExecutor(1) as thread:
        options = {"state": tmp_path, "delay": 0.5, "workers": 1, "progress": stop_soon, "stop": stop}
        paused = thread.submit(crawler.start, site.url, **options).result()
        assert (seen[0].state, paused.state) == ("running", "paused") and seen[-1] == paused
        assert thread.submit(crawler.resume, state=tmp_path, delay=0).result().products == 10
        assert thread.submit(crawler.recrawl, state=tmp_path).result().run == 2
    assert crawler.status(state=tmp_path).state == "finished"
    assert sorted(row["name"] for row in crawler.rows(state=tmp_path)) == [f"P{n}" for n in range(10)]
    assert {row["outcome"] for row in crawler.rows("pages", state=tmp_path)} == {"ok"}


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_or_ctrl_c_reaches_the_caller_and_leaves_all_as_it_was(serve, tmp_path, capfd, error):
    def interfere(status):
        if status.fetched and status.state == "running":
            signal.raise_signal(signal.SIGINT) if error is KeyboardInterrupt else 1 / 0

    signal.signal(signal.SIGINT, signal.default_int_handler)
    site, before = serve(shop(10)), surroundings()
    with pytest.raises(error):
        crawler.start(site.url, state=tmp_path, delay=0.5, workers=1, progress=interfere)
    assert crawler.status(state=tmp_path).state == "paused"
    assert crawler.resume(state=tmp_path, **FAST).products == 10
    assert surroundings() == before
    assert capfd.readouterr() == ("", "")


def test_a_wrong_option_is_a_usage_error(serve, tmp_path):
    with pytest.raises(crawler.UsageError, match="max-pages"):
        crawler.start(serve({}).url, state=tmp_path, max_page=5)


def test_every_public_name_exists_and_is_documented():
    manual = (ROOT / "docs/library.md").read_text()
    for name in crawler.__all__:
        assert getattr(crawler, name).__name__ == name
        assert f"`{name}" in manual


def test_a_type_checker_sees_the_types(tmp_path):
    script = "import crawler\nname: str = crawler.start('shop.example').products\ncrawler.begin()\n"
    script += "crawler.resume(max_page=5)\ncrawler.recrawl(max_time='90m', exclude=['/a'], catalogue=True)\n"
    command = [sys.executable, "-m", "mypy", "--config-file=", "--follow-imports=silent", "-c", script]
    # On PYTHONPATH it counts as an installed package, whose types are seen only if it has py.typed.
    environment = os.environ | {"PYTHONPATH": str(ROOT), "MYPY_CACHE_DIR": str(ROOT / ".mypy_cache/library")}
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    assert 'expression has type "int"' in output and 'no attribute "begin"' in output
    assert 'keyword argument "max_page"' in output and "Found 3 errors" in output
