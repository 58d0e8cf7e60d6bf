"""`crawl ui` as a process, and the updates that it starts."""

import re
import socket
import stat
import threading
from types import SimpleNamespace

import requests

from crawler.api.project.library import Project
from crawler.api.project.screens import launching
from tests.support.command import wait_for
from tests.support.site import links, product


def test_the_app_checks_what_is_due_and_the_check_outlives_it(crawl, serve, tmp_path):
    may_answer = threading.Event()
    site = serve({"/": links("/kettle"), "/kettle": lambda _: may_answer.wait(60) and product("Kettle")})
    project = Project(tmp_path / "project")
    project.add(site.url, delay=0)
    command = "ui", "--no-open", "--port", "0", "--project", str(project.folder.path)
    first = crawl.spawn(*command)
    wait_for(lambda: re.search(r"http://\S+\n", first.output()) and "/kettle" in site.paths())
    address = re.search(r"http://127.0.0.1:\S+", first.output())[0]
    assert stat.S_IMODE((project.folder.path / "app-address").stat().st_mode) == 0o600

    second = crawl.spawn(*command)
    assert second.wait(30) == 0 and address in second.output() and "running already" in second.output()

    with requests.Session() as browser:
        browser.trust_env = False
        home = browser.get(address)
        assert browser.get(f"{home.url}products?download=csv").text.count("\n") == 1
        assert "Checking" in home.text and "goes on by itself" in browser.post(f"{home.url}quit").text
    assert first.wait(30) == 0 and "Wrote" not in first.output()
    may_answer.set()
    wait_for(lambda: project.status()[0].state == "finished")


def test_a_port_that_is_taken_is_named(crawl, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        process = crawl.spawn("ui", "--no-open", "--port", str(taken.getsockname()[1]), "--project", str(tmp_path))
        assert process.wait(30) == 2 and "Cannot listen on port" in process.output()


def test_the_timer_starts_one_update_for_a_due_shop_and_backs_off_if_that_breaks(app, monkeypatch):
    launcher, process = app.workspaces.launcher, SimpleNamespace(poll=lambda: None)
    monkeypatch.setattr(launching.subprocess, "Popen", lambda command, **_: app.started.append(command) or process)
    launcher.start_due()
    assert not app.started

    app.project.add("north.example")
    launcher.start_due()
    launcher.start_due()
    assert len(app.started) == 1 and "--due" in app.started[0] and "Starting" in app.get("/shops").text

    process.poll = lambda: 1
    launcher.start_due()
    assert len(app.started) == 1 and "The last check broke off" in app.get("/").text
