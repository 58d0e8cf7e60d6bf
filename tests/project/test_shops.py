"""Shops that are stopped, changed, damaged or removed, also while they are checked."""

import shutil
import sqlite3
from contextlib import closing

import pytest

import crawler
from tests.support import site
from tests.support.project import DAY, WEEK
from tests.support.simulator import SHOP
from tests.support.site import Reply
from tests.support.weeks import tagged


def during_check(shop, action):
    """Has that done when the shop is next asked for its home page."""

    def answer(request):
        shop.routes["*"] = shop.answer
        action()
        return shop.answer(request)

    shop.routes["*"] = answer


def test_a_kill_at_any_point_loses_no_change_and_repeats_none(project, rivals):
    project.remove("south")
    north, statements, prices = rivals[0], 0, []
    while True:
        north.prices["kettle"] += 1
        prices.append(f"-> {north.prices['kettle']}.00")
        project.web.time += WEEK
        was_killed = project.killed_after(statements)
        project.later(60)
        statements += 13
        if not was_killed:
            break
    lines = [line for message in project.inbox.messages for line in message["Price rises"]]
    assert len(lines) == len(prices) > 10
    assert all(price in line for price, line in zip(prices, lines, strict=True))
    assert len(list(project.rows("changes", since="3000d"))) == len(prices)


def test_a_stopped_update_goes_on_without_asking_twice(project, rivals):
    stop = crawler.Stop()
    rivals[0].prices["kettle"] = 40
    project.web.stop_when = lambda: len(project.web.requests(rivals[1].url)) > 0 and not stop.request()
    project.later(stop=stop)
    assert project.last.is_stopped
    project.web.stop_when = lambda: False
    assert project.later(3600) == [("undercut", "kettle", "north")]
    assert project.web.requests(rivals[0].url) == []


def test_a_run_that_was_stopped_a_week_ago_does_not_pass_for_this_weeks(project, rivals):
    project.web.stop_when = lambda: "/p/kettle" in project.web.paths(rivals[0].url)
    project.later(WEEK, "north")
    assert project.shop("north").state == "paused"
    project.web.stop_when = lambda: False
    rivals[0].prices["kettle"] = 40
    assert project.later() == [("undercut", "kettle", "north")]


def test_only_shops_that_are_due_are_checked_and_one_that_failed_is_due_the_next_day(project, rivals):
    project.add(name="south", every="2d")
    rivals[0].is_down = True
    checked = []
    for days in 1, 1, 5, 1:
        project.later(days * DAY, due=True)
        checked.append(sorted(project.last.outcomes))
    assert checked == [[], ["south"], ["north", "south"], ["north"]]


def test_shops_that_were_added_hours_apart_give_one_message_a_week(project, rivals):
    west = project.rival("west", {"kettle": 70})
    project.later(DAY / 4, "west")
    checked = []
    for week in 1, 2:
        rivals[0].prices["kettle"] -= week
        west.prices["kettle"] -= week
        for seconds in WEEK - DAY, DAY * 3 / 4, DAY / 4:
            project.later(seconds, due=True)
            checked.append(sorted(project.last.outcomes))
        assert len(project.inbox.messages) == week
    assert checked == [[], ["north", "south", "west"], []] * 2


@pytest.mark.parametrize("action", ["remove", "pause"])
def test_a_shop_that_is_called_off_while_it_waits_is_not_asked(project, rivals, action):
    during_check(rivals[0], lambda: getattr(project, action)("south"))
    project.later()
    assert project.last.outcomes == {"north": "checked", "south": "stopped"}
    assert project.web.requests(rivals[1].url) == []


def test_a_shop_that_is_removed_while_it_is_checked_gives_no_news_and_cannot_be_deleted(project, rivals):
    def remove():
        with pytest.raises(crawler.StateError, match="is being checked"):
            project.remove("north", delete=True)
        project.remove("north")

    rivals[0].prices["kettle"] = 40
    during_check(rivals[0], remove)
    assert project.later() == []
    assert project.names() == ["south"]


def test_a_shop_that_is_changed_while_it_is_checked_stays_due(project, rivals):
    during_check(rivals[0], lambda: project.add(name="north", cookie=["store=oslo"]))
    project.later()
    project.later(60, due=True)
    assert {hit.headers.get("Cookie") for hit in project.web.requests(rivals[0].url)} == {"store=oslo"}


def test_an_update_that_begins_during_another_shares_its_changes(project, rivals):
    rivals[0].prices["kettle"] = 40
    rivals[1].prices["cone"] = 12
    during_check(rivals[1], lambda: project.update("north", notify="inbox://"))
    assert project.later() == [("rise", "cone", "south"), ("undercut", "kettle", "north")]
    assert sorted(row["shop"] for row in project.rows("changes")) == ["north", "south"]
    assert [list(message) for message in project.inbox.messages] == [["Newly undercut"], ["Price rises"]]
    assert len(project.positions()) == 2


def test_removing_keeps_the_history_and_deleting_does_not(project, rivals):
    project.later()
    project.remove("north")
    project.add(name="north")
    assert {row["run"] for row in project.rows("history") if row["shop"] == "north"} == {1, 2}
    project.reset("north")
    project.remove("north", delete=True)
    assert [path.name for path in project.folder.state("north").parent.iterdir()] == ["south"]
    assert project.column("lowest_shop")["cone"] == "south"


@pytest.mark.parametrize("harm", ["garbage", "truncated", "deleted", "restored"])
def test_a_shop_whose_state_is_lost_keeps_its_matches_its_history_and_its_news(project, rivals, tmp_path, harm):
    north, south = rivals
    state = project.folder.state("north")
    project.answer("kettle", "http://north.test/p/mat", True)
    shutil.copytree(state, tmp_path / "backup")
    north.prices["cone"] = 8
    project.later()
    if harm in ("deleted", "restored"):
        shutil.rmtree(state)
        if harm == "restored":
            shutil.copytree(tmp_path / "backup", state)
    else:
        whole = (state / "crawl.db").read_bytes()
        (state / "crawl.db").write_bytes(b"junk" * 5000 if harm == "garbage" else whole[: len(whole) // 2])
        south.prices["cone"] = 12
        assert project.later() == [("rise", "cone", "south"), ("unchecked", None, "north")]
        assert str(project.shop("north").problem.action) == "project reset north"
        assert {row["shop"] for row in project.rows("products")} == {"south"}
        project.reset("north")
    north.prices["mat"] = 70
    assert project.later() == [("no-longer-undercut", "kettle", "south"), ("rise", "kettle", "north")]
    prices = [row["price"] for row in project.rows("history") if row["name"] == "Their mat"]
    assert (prices[0], prices[-1]) == ("12.00", "70.00")


def test_a_page_that_fails_in_the_first_run_of_a_new_state_is_not_removed(project, rivals):
    north = rivals[0]
    project.reset("north")
    north.pages["/p/cone"] = Reply("busy", 500)
    project.later()
    assert project.column("position")["cone"] == "undercut"
    north.pages.clear()
    north.prices["cone"] = 8
    assert project.later() == [("drop", "cone", "north")]


def test_a_shop_that_shows_no_products_any_more_has_a_problem_and_is_no_good_news(project, rivals):
    rivals[0].pages |= {f"/p/{name}": Reply("busy", 500) for name in rivals[0].prices}
    assert project.later() == [("unchecked", None, "north")]
    assert project.column("position")["cone"] == "undercut"


def test_old_runs_lose_their_pages_and_keep_their_prices(project, rivals):
    project.remove("south")
    for _ in range(4):
        rivals[0].prices["kettle"] += 1
        project.later()
    history = [row["price"] for row in project.rows("history") if row["name"] == "Their kettle"]
    assert (len(history), history[0], history[-1]) == (5, "55.00", "59.00")
    with closing(sqlite3.connect(project.folder.state("north") / "crawl.db")) as state:
        assert state.execute("SELECT min(run) FROM pages").fetchall() == [(4,)]
        lost = "SELECT count(*) FROM pages WHERE links NOT IN (SELECT id FROM blobs)"
        assert state.execute(lost).fetchall() == [(0,)]


def test_an_old_description_is_dropped_and_is_whole_when_its_price_returns(project):
    routes = project.web.serve({"/": site.links("/a", "/b"), "/b": tagged(site.product("B", description="Stays"))})
    project.add(SHOP, delay=0)
    prices = ["1.00", "2.00", "3.00", "4.00", "5.00", "1.00"]
    for price in prices:
        routes["/a"] = tagged(site.product("A", price, description="Long"))
        project.later()
    assert project.column("description", "products", "name") == {"A": "Long", "B": "Stays"}
    assert [row["price"] for row in project.rows("history") if row["name"] == "A"] == prices
    with closing(sqlite3.connect(project.folder.state("shop-test") / "crawl.db")) as state:
        described = state.execute("SELECT DISTINCT price FROM products WHERE description = 'Long' ORDER BY 1")
        assert described.fetchall() == [("1.00",), ("5.00",)]


def test_quick_updates_find_a_change_after_old_pages_are_dropped(project):
    routes = project.web.serve(site.shop(40))
    project.add(SHOP, delay=0)
    for _ in range(3):
        project.later()
    whole = len(project.web.requests())
    for _ in range(2):
        assert project.later(quick=True) == []
    routes["/list?page=0"] = routes["/list?page=0"].replace("€4.00", "€3.50")
    routes["/item/3"] = routes["/item/3"].replace("4.00", "3.50")
    assert project.later(quick=True) == [("drop", "P3", "shop.test")]
    assert len(project.web.requests()) < whole / 2
    assert project.shop("shop.test").products == 40
