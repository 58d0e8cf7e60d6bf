"""`crawl project` as real processes: signals, kills, two at once, alerts and secrets."""

import csv
import io
import json
import signal
import stat
import threading
from collections import Counter

import pytest

from tests.support.command import FAST, wait_for
from tests.support.project import Shop, barcode
from tests.support.site import Handler, Reply


@pytest.fixture
def run(crawl):
    crawl.env["CRAWL_PROJECT"] = str(crawl.folder / "prices")
    return lambda *args, **options: crawl.run("project", *args, **options)


@pytest.fixture
def hook(serve, monkeypatch):
    """A site that takes alerts."""
    monkeypatch.setattr(Handler, "do_POST", Handler.do_GET, raising=False)

    def take(request):
        message = json.loads(request.rfile.read(int(request.headers["Content-Length"])))["message"]
        site.messages += [message] * (site.status == 200)
        return Reply("", site.status)

    site = serve({"*": take})
    site.messages, site.status, site.address = [], 200, f"json://127.0.0.1:{site.server_port}/hook-secret"
    return site


def table(crawl, name):
    return list(csv.DictReader(io.StringIO(crawl.stdout("project", "export", name, "--csv", "-"))))


def test_an_update_goes_on_after_each_way_of_stopping_it(crawl, run, serve):
    site = serve(Shop("north", {f"n{number}": 5 for number in range(90)}).routes)
    run("add", site.url, "--delay", 0.03, "--workers", 1)
    for stops, (number, code) in enumerate([(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)], 1):
        process = crawl.spawn("project", "update")
        wait_for(lambda stops=stops: len(site.pages()) > 12 * stops)
        process.signal_family(number) if code < 0 else process.signal_group(number)
        assert process.wait(30) == code, process.output()
    assert crawl.json("project", "status")["shops"][0]["state"] == "paused"
    run("update")
    assert len(table(crawl, "products")) == 90
    assert sum(count - 1 for count in Counter(site.pages()).values()) <= 2


def test_two_updates_at_once_ask_once_and_tell_once(crawl, run, serve, hook):
    north, south = Shop("north", {"kettle": 55}), Shop("south", {"cone": 11})
    may_answer = threading.Event()
    may_answer.set()
    sites = (
        serve({"*": lambda request: may_answer.wait(60) and north.answer(request)}),
        serve(south.routes, "127.0.0.2"),
    )
    for shop, site in zip((north, south), sites, strict=True):
        run("add", site.url, "--name", shop.name, *FAST, "--workers", 1)
    (crawl.folder / "mine.csv").write_text(f"Name,EAN,Price\nPot,{barcode('kettle')},50\nFunnel,{barcode('cone')},10\n")
    run("mine", "mine.csv")
    run("update")
    north.prices["kettle"], south.prices["cone"] = 45, 9
    may_answer.clear()
    for site in sites:
        site.log.clear()

    first = crawl.spawn("project", "update", "--notify", hook.address)
    wait_for(sites[0].pages)
    assert "north is left to another update" in run("update", "--notify", hook.address)
    may_answer.set()
    assert first.wait(60) == 0, first.output()
    assert [max(Counter(site.pages()).values()) for site in sites] == [1, 1]
    assert ["".join(hook.messages).count(name) for name in ("Pot", "Funnel")] == [1, 1]
    assert sorted(row["shop"] for row in table(crawl, "changes")) == ["north", "south"]


def test_no_secret_is_shown_or_readable_by_others(crawl, run, serve, hook):
    site, folder = serve({"*": Reply("no", 401)}), crawl.folder / "prices"
    folder.mkdir(0o755)
    url = site.url.replace("//", "//me:password-secret@")
    said = run("add", url, *FAST, "--workers", 1, "--cookie", "id=cookie-secret", "-H", "X-Api-Key: header-secret")
    hook.status = 500
    said += run("alerts", "--notify", hook.address)
    said += run("update", "-v", "--log-file", "log", code=3)
    assert "could not be checked" in said
    assert "could not be sent" in said
    said += run("status") + run("status", "--json") + (crawl.folder / "log").read_text()
    assert "-secret" not in said
    for file in folder.rglob("*"):
        if file.is_file() and b"-secret" in file.read_bytes():
            assert stat.S_IMODE(file.stat().st_mode) == 0o600, file
    assert stat.S_IMODE((folder / "project.db").stat().st_mode) == 0o600


def test_a_project_that_is_damaged_or_newer_is_refused_and_left_as_it_is(crawl, run):
    run("status")
    file = crawl.folder / "prices" / "project.db"
    whole = file.read_bytes()
    newer = whole[:60] + (99).to_bytes(4) + whole[64:]  # SQLite's user_version
    for content, cause in (newer, "from a newer crawl"), (b"junk" * 500, "damaged"):
        file.write_bytes(content)
        assert cause in run("update", code=3)
        assert file.read_bytes() == content
