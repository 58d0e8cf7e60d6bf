"""diff, history, reextract and the list of runs, as a user sees them."""

from tests.support.site import links, product
from tests.support.weeks import Weeks


def test_a_second_week_on_the_command_line(crawl, serve):
    weeks = Weeks(serve({"/": links("/a"), "/a": product("A", "10.00")}), crawl.folder / "state")
    weeks.next({"/a": product("A", "8.00") + links("/b"), "/b": product("B")})
    shown = crawl.run("diff")
    assert "1 price drop, 1 new" in shown and "10.00 -> 8.00 (-20.00%)  A  [sku-A]  at 127.0.0.1" in shown
    assert crawl.stdout("diff", "--threshold", 25, "--csv", "-", "--columns", "change").split() == ["change", "new"]
    history = crawl.run("history", "sku-A")
    assert "Lowest:  8.00 EUR in run 2" in history and "Highest: 10.00 EUR in run 1" in history
    assert [(run["run"], run["products"]) for run in crawl.json("status")["runs"]] == [(1, 1), (2, 2)]
    assert "Runs:" in crawl.run("status")
    assert "--keep-html" in crawl.run("reextract", "--field", "name=h1", code=2)
