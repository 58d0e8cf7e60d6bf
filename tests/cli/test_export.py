"""Exports as a user asks for them."""

import json
import threading

import openpyxl
import pytest

import crawler
from tests.support.command import FAST, wait_for
from tests.support.site import links, product
from tests.support.weeks import Weeks


def test_one_export_writes_several_formats(crawl, serve):
    weeks = Weeks(serve({"/": product("=Blåbær", "12.05")}), crawl.folder / "state")
    files = "--csv", "-", "--excel", "--jsonl", "p.jsonl", "--xlsx", "p.xlsx"
    assert crawl.stdout("export", *files, "--columns", "name, price") == "\ufeffname;price\r\n'=Blåbær;12,05\r\n"
    assert json.loads((crawl.folder / "p.jsonl").read_text()) == {"name": "=Blåbær", "price": "12.05"}
    assert list(openpyxl.load_workbook(crawl.folder / "p.xlsx").active.values)[1] == ("=Blåbær", 12.05)
    assert "Cannot write no/p.csv" in crawl.run("export", "--csv", "no/p.csv", code=2)

    file = crawl.folder / "p.jsonl"
    before = file.read_text()
    for options, complaint in [
        ({}, "Name a file"),
        ({"jsonl": file, "table": "product"}, "no table 'product'"),
        ({"jsonl": file, "run": 2}, "no run 2"),
        ({"jsonl": file, "columns": "cost"}, "no column 'cost'"),
        ({"jsonl": file, "columns": ","}, "at least one"),
        ({"jsonl": file, "excel": True}, "--excel changes how --csv"),
        ({"jsonl": file, "csv": file}, "a file of its own"),
        ({"jsonl": file, "threshold": 5}, "for the changes table"),
        ({"jsonl": file, "table": "changes", "threshold": "-5"}, "expected a percentage"),
    ]:
        with pytest.raises(crawler.UsageError, match=complaint):
            crawler.export(state=weeks.state, **options)
    assert file.read_text() == before


def test_during_a_crawl_the_last_ended_run_is_exported_or_else_what_there_is(crawl, serve, caplog):
    release, state = threading.Event(), crawl.folder / "state"
    site = serve({"/": product("A") + links("/slow"), "/slow": lambda _: release.wait(60) and product("B")})

    def prices(**options):
        caplog.clear()
        return [row["price"] for row in crawler.rows(state=state, **options)]

    def begin(run):
        release.clear()
        site.log.clear()
        process = crawl.spawn("start", site.url, *FAST, "--workers", 1)
        wait_for(lambda: "/slow" in site.paths())
        wait_for(lambda: prices(run=run))
        return process

    process = begin(1)
    assert prices() == ["10.00"] and "Run 1 is not finished" in caplog.text
    release.set()
    assert process.wait(60) == 0
    assert prices() == ["10.00", "10.00"] and not caplog.text

    site.routes["/"] = product("A", "11.00") + links("/slow")
    begin(2)
    assert prices() == ["10.00", "10.00"] and "--run 2 gives what it has" in caplog.text
    assert prices(run=2) == ["11.00"] and "Run 2 is not finished" in caplog.text
    release.set()
