"""What the digest tells, and what it does not."""

import pytest

from tests.support.project import DAY, WEEK, Inbox, barcode, page


def test_being_undercut_is_told_with_both_prices_and_the_gap(project, rivals):
    rivals[1].prices["kettle"] = 45
    project.later()
    assert project.inbox.messages == [
        {"Newly undercut": ["My kettle [kettle]: yours 50.00 EUR, south 45.00 EUR (-10.0%)"]}
    ]
    assert project.later() == []
    assert len(project.inbox.messages) == 1


def test_when_the_last_rival_sells_out_there_is_room_and_no_price_to_show(project, rivals):
    rivals[0].sold_out.add("cone")
    del rivals[1].prices["cone"]
    assert project.later() == [("sold-out", "cone", "north")]
    assert "nor has any other rival" in project.inbox.summaries[0]
    assert project.column("position")["cone"] == "alone"


def test_there_is_no_room_if_another_rival_has_gone_lower(project, rivals):
    rivals[0].sold_out.add("kettle")
    rivals[1].prices["kettle"] = 52
    assert project.later() == [("drop", "kettle", "south")]


def test_a_gap_is_told_when_it_grows_past_the_threshold(project, rivals):
    project.alerts(threshold="5%", only="undercut,no-longer-undercut")
    told = []
    for price in 49.5, 51, 49, 47, 46, 51:
        rivals[0].prices["kettle"] = price
        told.append([kind for kind, _, _ in project.later()])
    assert told == [[], [], [], ["undercut"], [], ["no-longer-undercut"]]


def test_a_new_shop_and_a_new_answer_are_no_news(project, rivals):
    project.rival("west", {"kettle": 20, "peg": 1})
    project.answer("cone", "http://north.test/p/cone", False)
    assert project.later() == []
    assert project.column("position") == {"kettle": "undercut", "cone": "cheapest"}


def test_a_product_that_i_do_not_carry_is_new_only_once(project, rivals):
    north = rivals[0]
    north.prices["peg"] = 2
    assert project.later() == [("new", "Their peg", "north")]
    del north.prices["peg"]
    project.later()
    north.prices["peg"] = 2
    north.sold_out.add("peg")
    assert project.later() == []


def test_without_a_list_every_change_is_news(project):
    north = project.rival("north", {"kettle": 55, "cone": 9, "mat": 12})
    assert project.later(0) == []
    north.prices = {"kettle": 50, "cone": 9, "peg": 2}
    north.sold_out.add("cone")
    kinds = {name: kind for kind, name, _ in project.later()}
    assert kinds == {"Their kettle": "drop", "Their cone": "sold-out", "Their mat": "removed", "Their peg": "new"}


def test_an_outage_is_news_once_and_is_named_in_every_later_message(project, rivals):
    north, south = rivals
    north.is_down = True
    assert project.later() == [("unchecked", None, "north")]
    since = project.shop("north").failing_since[:10]
    south.prices["kettle"] = 45
    assert project.later() == [("undercut", "kettle", "south")]
    assert f"north since {since}" in project.inbox.summaries[1]


def test_an_outage_that_is_over_when_it_is_delivered_says_so(project, rivals):
    rivals[0].is_down = project.inbox.is_down = True
    project.later()
    assert project.last.undelivered == ["Inbox"]
    rivals[0].is_down = project.inbox.is_down = False
    project.later(DAY)
    [summary] = project.inbox.summaries
    assert "That is over now" in summary


@pytest.mark.parametrize("is_saved", [True, False])
def test_a_service_that_is_down_has_no_other_of_its_address_told_twice(project, rivals, monkeypatch, is_saved):
    inboxes = {"json://up.test/": Inbox(), "json://down.test/": Inbox()}
    up, down = inboxes.values()
    monkeypatch.setattr("crawler.api.project.update.Notifier", lambda addresses: inboxes[addresses[0]])
    both = ", ".join(inboxes)
    project.alerts(notify=both if is_saved else [])
    rivals[1].prices["kettle"] = 45
    for down.is_down in True, False:
        project.web.time += WEEK
        project.update(notify=[] if is_saved else both)
    assert len(up.messages) == len(down.messages) == 1


def test_an_old_price_is_marked_then_left_out_and_neither_is_good_news(project, rivals):
    north, _ = rivals
    north.is_down = True
    project.later()
    assert project.column("position")["cone"] == "undercut"
    assert "could not be checked since" in project.column("doubt")["cone"]
    assert project.later(4 * WEEK) == []
    assert project.column("position")["cone"] == "cheapest"
    assert "north is left out" in project.column("doubt")["cone"]
    project.sell({"kettle": 56, "cone": 10})
    assert project.later() == []  # north's 55 is too old to undercut anyone
    assert {point.like_for_like["undercut"] for point in project.positions()} == {0}


def test_prices_grow_old_without_an_update_too(project, rivals):
    project.web.time += 3 * WEEK
    assert "could not be checked since" in project.column("doubt")["cone"]


def test_a_likely_match_is_told_once_and_so_is_the_one_that_takes_its_place(project):
    north = project.rival("north", {"mat": 12})
    north.pages["/p/a"] = page("Garden hose", 500, barcode("kettle"), sku="A")
    north.pages["/p/b"] = page("Bicycle bell", 600, barcode("kettle"), sku="B")
    project.sell({"kettle": 50})
    assert project.later(0) == [("matches", "kettle", "north")]
    assert project.later() == []
    project.answer("kettle", next(project.rows("likely"))["url"], False)
    assert project.later() == [("matches", "kettle", "north")]
    assert project.inbox.messages[0] != project.inbox.messages[1]
