from decimal import Decimal

import pytest

from crawler.errors import UsageError
from crawler.model.products import Product
from crawler.products.fields import check_selectors, from_user_values
from tests.support.products import kettle, offer, read, script, tiles


def test_selectors_overrule_and_add_columns():
    page = script(kettle()) + '<p id="a">1.450</p><dl data-from="Norway"></dl><i>Tea</i><i>Pots</i>'
    (product,) = read(page, price="#a", origin="dl@data-from", category="i", sku=".none", colour=".none")
    assert (product.price, product.category, product.sku) == ("1450", "Tea > Pots", "K-100")
    assert product.extra == {"origin": "Norway", "colour": None}


def test_a_selected_price_is_that_of_the_shown_variant_alone():
    page = script(kettle(offers=[offer("10", sku="S"), offer("14", sku="L")])) + "<b>9</b><i>Acme</i>"
    assert [(each.price, each.brand) for each in read(page, price="b", brand="i")] == [("9", "Acme"), ("14", "Acme")]


def test_selected_text_is_taken_as_it_reads():
    page = script(kettle()) + "<title>Acme</title><p>&lt;b&gt;Pot&lt;/b&gt;</p>"
    assert [(each.brand, each.name) for each in read(page, brand="title", name="p")] == [("Acme", "<b>Pot</b>")]


def test_a_price_selector_makes_a_product_but_not_of_a_listing():
    assert [(each.name, each.price) for each in read("<h1>Kettle</h1><b>40</b>", price="b")] == [("Kettle", "40")]
    assert read(f"<h1>Pots</h1>{tiles()}", price=".price") == []
    assert read("<h1>About</h1>", heading="h1") == []


@pytest.mark.parametrize(
    "selectors", [{"price": "p["}, {"a": "p:contains(x)"}, {"a": "@href"}, {"a": "p@"}, {"url": "a"}]
)
def test_a_selector_that_cannot_work_is_refused(selectors):
    with pytest.raises(UsageError, match="--field"):
        check_selectors(selectors)


def test_an_at_sign_may_stand_inside_a_selector():
    page = script(kettle()) + '<a href="mailto:a@b.test">Ann</a>'
    assert read(page, seller='a[href$="@b.test"]')[0].extra == {"seller": "Ann"}


def test_a_hooks_values_get_the_usual_form():
    row = {"name": " A\0 ", "price": "1.299,00 €", "unit_price": Decimal("2.50"), "category": ["Tea", "Pots"], "n": 3}
    assert from_user_values(row) == Product(
        name="A", price="1299.00", currency="EUR", unit_price="2.50", category="Tea > Pots", extra={"n": "3"}
    )


@pytest.mark.parametrize("price", [0, -1, float("nan"), float("inf"), True, "call us", None])
def test_what_is_no_price_is_left_empty(price):
    assert from_user_values({"price": price}).price is None


def test_a_selected_price_is_not_the_former_one_beside_it():
    sale = '<del>€50</del><span class="screen-reader-text">Original price was: €50.</span><ins>€35</ins>'
    (product,) = read(f'{script(kettle())}<p class="price">{sale}</p>', price=".price", regular_price=".price del")
    assert (product.price, product.regular_price) == ("35", "50")
