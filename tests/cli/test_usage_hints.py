"""A mistake on the command line gets advice."""

import subprocess
import sys
from pathlib import Path

import pytest

import crawler
from crawler.cli.running import next_steps
from crawler.config.file_names import options_for
from tests.support.site import product, shop

URL = "http://127.0.0.1:1/"


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ([URL], f"crawl start {URL}"),
        (["start", URL, "./products.csv"], "--csv ./products.csv"),
        (["start", "urls.csv"], "--input urls.csv"),
        (["start", URL, "--jsonl", "p.jsonl"], "crawl export takes --jsonl"),
        (["resume", URL], "takes no URL"),
        (["sitemap", "map.xml"], "--xml map.xml"),
        (["export", "p.xlsx"], "crawl export --xlsx p.xlsx"),
        (["export", "--csv", "pages"], "crawl export pages --csv pages.csv"),
    ],
)
def test_a_mistake_is_answered_with_what_to_type(crawl, words, advice):
    assert advice in crawl.run(*words, code=2)
    assert not (crawl.folder / "state").exists()


def test_the_advice_for_a_file_that_exists_is_to_read_it(crawl):
    (crawl.folder / "mine.xlsx").touch()
    said = crawl.run("compare", "mine.xlsx", code=2)
    assert "--mine mine.xlsx" in said and "--xlsx" not in said


def test_files_are_told_from_addresses():
    assert all(map(options_for, ["urls.txt", "P.CSV", "../a/p.csv", "/a/shop.toml", r"C:\a\p.xlsx"]))
    assert not any(map(options_for, ["shop.example", "shop.example/sitemap.xml", "https://shop.example/a.txt"]))


def test_help_is_also_a_command(crawl):
    assert "Usage: crawl export" in crawl.stdout("help", "export")


def test_a_run_at_its_page_limit_is_told_to_raise_it(serve, tmp_path):
    status = crawler.start(serve(shop(3)).url, state=tmp_path / "state", delay=0, workers=1, max_pages=1)
    assert next_steps(status)[0] == "Next: crawl resume --max-pages N"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_misleading_file_name_and_a_full_disk_are_named(crawl, serve):
    assert "despite its name" in crawl.start(serve({"/": product("A")}).url, "--csv", "p.xlsx")
    with open("/dev/full", "w") as full:
        argv = [sys.executable, "-m", "crawler", "status"]
        done = subprocess.run(argv, cwd=crawl.folder, env=crawl.env, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 3 and done.stderr.startswith("Error: Cannot write to standard output")
