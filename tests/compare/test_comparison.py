"""Gaps, the cheapest, and prices that must not be compared."""

import pytest

from crawler.compare.answers import AnswerFile
from crawler.compare.comparison import compare
from crawler.compare.items import Item, PriceList
from crawler.reports import comparison as tables


def compared(mine, answers=(), **shops):
    return compare(PriceList(mine), shops.items(), AnswerFile(rows=list(answers)))


def pot(price, currency="EUR", **more):
    return Item("Iron pot", price=price, currency=currency, **more)


def verdicts(result):
    return [tuple(row) for row in tables.by_shop(result).narrowed(["shop", "gap_percent", "cheapest"]).rows]


def test_what_is_sold_out_or_has_no_price_does_not_compete():
    result = compared(
        [pot("10")],
        a=[pot("9")],
        b=[pot("9.00")],
        c=[pot("5", availability="OutOfStock")],
        d=[pot("0")],
        e=[],
        f=[pot("12")],
    )
    assert verdicts(result) == [
        ("c", "-50.00", "no"), ("a", "-10.00", "yes"), ("b", "-10.00", "yes"), ("f", "20.00", "no"), ("d", None, None),
        ("e", None, None),
    ]  # fmt: skip
    (row,) = tables.wide(result).rows
    assert row[3:] == ["10", "9", "-10.00", "a", "9", "9.00", "5 EUR (sold out)", "0 EUR (no price)", None, "12"]


def test_the_products_on_which_the_user_is_dearest_come_first():
    mine = [Item(name, price="10") for name in ("Sieve", "Cup", "Pot", "Pan")]
    result = compared(mine, a=[Item("Cup", price="11"), Item("Pot", price="9"), Item("Pan", price="5")])
    assert [line.item.name for line in result.lines] == ["Pan", "Pot", "Cup", "Sieve"]
    assert result.standing() == {"dearer": 2, "cheapest": 1}


@pytest.mark.parametrize(
    ("mine", "theirs", "gap", "warning"),
    [
        (pot("10"), pot("5", "USD"), None, "1 price in USD cannot be compared with yours in EUR"),
        (pot("10", "$"), pot("5"), None, "in EUR cannot be compared with yours in $"),
        (pot("10"), pot("5", None), "-50.00", "as if in EUR"),
        (pot("10", tax="included"), pot("5", tax="excluded"), None, "without tax cannot be compared"),
        (pot("10", tax="excluded"), pot("5", tax="included"), None, "with tax cannot be compared"),
        (pot("10", tax="excluded"), pot("5"), "-50.00", "the shop may include it"),
        (pot("10"), pot("5", tax="excluded"), "-50.00", "yours are taken to be so too"),
        (pot("10"), pot("5", tax="included"), "-50.00", "taken to include tax"),
        (pot("10", None), pot("5"), "-50.00", "taken to be in EUR"),
        (pot("10", "$"), pot("5", "CAD"), "-50.00", "taken to be in CAD"),
        (pot("10"), pot("5", doubt="two prices"), "-50.00", "asks you to check"),
    ],
)
def test_unlike_prices_are_never_compared_in_silence(mine, theirs, gap, warning):
    result = compared([mine], a=[theirs])
    assert verdicts(result)[0][1] == gap and any(warning in each for each in result.warnings)


def test_a_list_without_a_currency_is_compared_in_one_only():
    result = compared([pot("10", None)], a=[pot("9")], b=[pot("1", "GBP")])
    assert (
        verdicts(result) == [("a", "-10.00", "yes"), ("b", None, None)] and "taken to be in EUR" in result.warnings[0]
    )


def test_a_list_that_states_its_terms_gets_no_warning():
    assert compared([pot("10", tax="included")], a=[pot("5")]).warnings == []


def test_a_list_is_not_taken_to_be_in_a_currency_whose_amounts_are_unlike_its_own():
    abroad = {shop: [pot("110", "SEK")] for shop in "abc"}
    result = compared([pot("10", None)], **abroad)
    assert not result.standing() and "a: 1 price in SEK not compared" in result.warnings[0]
    assert compared([pot("10", None)], **abroad, d=[pot("9")]).lines[0].gap == -10
    assert compared([pot("10", "SEK")], **abroad).lines[0].gap == 1000
    assert compared([pot(None, None)], **abroad).lines[0].best


def test_an_answer_outlasts_a_new_name_or_a_new_address():
    answer = {"same": "Ja", "name": "Kettle", "sku": "7", "their_name": "Boiler", "url": "http://a/old"}
    mine = [Item("Kettle, steel", sku="007"), Item("Pot", sku="8")]
    for theirs in Item("Boiler", url="http://a/new"), Item("Water boiler", url="http://a/old"):
        first = compared(mine, [answer], a=[theirs]).lines[0]
        assert (first.item, first.offers["a"].matched_by) == (mine[0], "user")


def test_a_yes_does_not_pass_to_another_variant_and_is_named_when_it_fits_nothing():
    answer = {"same": "yes", "name": "Tea", "their_name": "Assam (100 g)", "url": "http://a/1"}
    result = compared([Item("Tea")], [answer], a=[Item("Assam", "1 kg", url="http://a/1")])
    assert (result.lines[0].offers, result.warnings) == ({}, ["No products were found for 1 confirmed pair, as Tea."])


def test_a_no_beats_a_barcode():
    mine, theirs = pot("1", gtin="4006381333931"), pot("2", gtin="4006381333931", url="http://a/1")
    result = compared([mine], [{"same": "no", "name": "Iron pot", "url": "http://a/1"}], a=[theirs])
    assert (result.lines[0].offers, result.likely) == ({}, [])


def test_another_size_gets_a_price_for_a_kilogram_and_no_gap():
    bag = Item("Assam 1 kg", price="19.90", currency="EUR")
    result = compared([Item("Assam 300 g", price="6.50")], a=[bag], b=[Item("Assam 2 kg", price="9", tax="excluded")])
    rows = tables.other_sizes(result).narrowed(["shop", "unit", "unit_price", "their_unit_price"]).rows
    assert list(rows) == [["a", "kg", "21.67", "19.90"]]
    assert result.lines[0].gap is None and not result.standing()


def test_the_reason_follows_the_users_columns_which_keep_their_types_under_a_new_name():
    mine = PriceList([pot("10", others=("3", "2030-01-31"))], ["shop", "url"], ["shop"], date_columns=["url"])
    table = tables.by_shop(compare(mine, [("a", [pot("9")])], AnswerFile()))
    assert table.columns[-3:] == ["my_shop", "my_url", "match_reason"]
    assert next(iter(table.rows))[-3:] == ["3", "2030-01-31", "the same name"]
    assert "my_shop" in table.decimals and "shop" not in table.decimals and table.dates == {"my_url"}
