import csv
import shutil
import subprocess
import sys

import pytest

from tests.support.command import ROOT
from tests.support.site import links, product, shop

EXAMPLES = ROOT / "examples"


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("name", ["grocery.toml", "job_board.py", "price_list.py"])
def test_the_docs_show_the_example_as_it_is(name):
    block = f"\n{(EXAMPLES / name).read_text()}```\n"
    assert any(block in page.read_text() for page in (ROOT / "docs").glob("*.md"))


def test_the_grocery_config(crawl, serve):
    milk = product("Milk") + '<p class="country-of-origin">Norway</p><p class="allergens">Lactose</p>'
    site = serve(
        {"/": links("/products/milk", "/recipes/1", "/offer"), "/products/milk": milk, "/offer": product("Ad")}
    )
    crawl.start(site.url, "--config", shutil.copy(EXAMPLES / "grocery.toml", crawl.folder))
    (row,) = rows(crawl.folder / "groceries.csv")
    assert (row["name"], row["origin"], row["allergens"]) == ("Milk", "Norway", "Lactose")
    assert "/recipes/1" not in site.paths() and site.log[-1].headers["Cookie"] == "store=oslo"


def test_the_job_board_hooks(crawl, serve):
    site = serve(
        {
            "/": links("/archive", "/job/1", "/job/2"),
            "/job/1": '<h1>Cook</h1><p class="employer">Inn</p><p class="city">Oslo</p>',
            "/job/2": '<h1>Cook</h1><p class="employer">Ship</p>',
        }
    )
    crawl.start(site.url, "--hooks", EXAMPLES / "job_board.py", "--csv", "jobs.csv")
    jobs = [(row["name"], row["employer"], row["city"]) for row in rows(crawl.folder / "jobs.csv")]
    assert jobs == [("Cook", "Inn", "Oslo"), ("Cook", "Ship", "")]
    assert "/archive" not in site.paths()


def test_the_library_script_which_has_no_main_guard(crawl, serve):
    command = [sys.executable, EXAMPLES / "price_list.py", serve(shop(2)).url]
    done = subprocess.run(command, cwd=crawl.folder, env=crawl.env, capture_output=True, text=True, timeout=90)
    assert done.stdout.splitlines() == ["2 products on 4 pages", "P0 1.00 EUR", "P1 2.00 EUR"], done.stderr
