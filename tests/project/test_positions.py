"""Where the user stands, now and over time."""

import pytest

from crawler.api.project import message


def test_only_prices_bend_the_trend(project, rivals):
    north, _ = rivals
    project.rival("west", {"kettle": 40})  # a new shop
    north.is_down = True
    project.later()
    north.is_down = False
    north.prices |= {"cone": 12}
    project.later()
    points = project.positions()
    assert [point.found["undercut"] for point in points] == [1, 2, 1]
    assert [point.like_for_like["undercut"] for point in points] == [2, 2, 1]
    of_north = [(point.indexes["north"].like_for_like, point.indexes["north"].is_stale) for point in points]
    assert of_north == [(99.5, False), (99.5, True), (114.9, False)]  # the roots of 1.1 x 0.9 and 1.1 x 1.2


def test_the_app_shows_a_shops_new_prices_while_the_next_is_still_checked(project, rivals):
    north, south = rivals
    north.prices["kettle"] = 40
    seen = []

    def answer(request):
        seen.append(project.digest().positions["undercut"])
        return south.answer(request)

    south.routes["*"] = answer
    project.later()
    assert set(seen) == {2}


def test_a_new_match_does_not_move_the_index(project, rivals):
    project.sell({"kettle": 50, "cone": 10, "mat": 6})
    project.later()
    first, second = (point.indexes["north"] for point in project.positions())
    assert first.found < second.found
    assert first.like_for_like == second.like_for_like


def test_past_positions_stay_true_when_i_change_my_prices(project, rivals):
    project.sell({"kettle": 70, "cone": 10})
    assert project.later() == [("undercut", "kettle", "north")]
    assert [(row["undercut"], row["undercut_like_for_like"]) for row in project.rows("positions")] == [(1, 1), (2, 2)]


def test_shops_abroad_that_are_added_later_do_not_change_my_currency(project, rivals):
    for name in "east", "west", "far":
        project.rival(name, {"kettle": 45, "cone": 8}, currency="GBP")
    assert project.later() == []
    assert project.column("lowest_shop") == {"kettle": "north", "cone": "north"}
    assert "west is left out, as its price is in GBP" in project.column("doubt")["kettle"]
    assert project.digest().guessed_currency == "EUR"


def test_my_currency_is_the_one_whose_amounts_are_like_mine(project):
    for name in "east", "far":
        project.rival(name, {"kettle": 550, "cone": 95}, currency="SEK")
    project.sell({"kettle": 50, "cone": 10})
    project.later(0)
    project.rival("north", {"kettle": 45})
    project.later()
    assert project.column("position") == {"kettle": "undercut", "cone": "alone"}


def test_my_list_is_not_compared_in_a_currency_whose_amounts_are_unlike_mine(project):
    for name in "east", "far":
        project.rival(name, {"kettle": 550, "cone": 95}, currency="SEK")
    project.sell({"kettle": 50, "cone": 10})
    project.later(0)
    assert set(project.column("position").values()) == {"alone"}
    assert "too unlike the rivals'" in message.of(project.digest())[1]
    project.mine(project.list_file, currency="SEK")
    assert set(project.column("position").values()) == {"cheapest"} and not project.digest().lacks_currency


def test_the_tax_that_my_list_is_taken_to_have_is_told_until_i_state_it(project, rivals):
    assert "taken to include it" in str(*message.about_tax(project.digest()))
    project.mine(project.list_file, tax="included")
    assert message.about_tax(project.digest()) == []


def test_a_currency_that_i_name_holds_for_the_next_list_too(project, rivals):
    project.mine(project.list_file, currency="GBP")
    project.sell({"kettle": 50})
    assert project.column("position") == {"kettle": "alone"}


@pytest.mark.parametrize("has_tax", [True, None])
def test_a_shop_that_is_added_later_does_not_add_tax_to_my_list(project, has_tax):
    project.rival("trade", {"kettle": 45}, has_tax=False)
    project.sell({"kettle": 50})
    project.later(0)
    project.rival("retail", {"kettle": 54}, has_tax=has_tax)
    project.later()
    assert project.column("lowest_shop") == {"kettle": "trade"}
