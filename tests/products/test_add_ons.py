import pytest

from crawler.products.draft import Doubt
from tests.support.products import CART, kettle, offer, script, shown, values

CODE = "<p>SKU: K-100</p>"
AMOUNT = '<span class="price">€19.00</span>'
ADD_ONS = [
    f'<div><input type="checkbox"> Case {AMOUNT}</div>',
    f'<table><tr><td><input type="checkbox"></td><td>Descaler</td><td>{AMOUNT}</td></tr></table>',
    f'<ul><li><input type="checkbox"><span>{AMOUNT} Filter</span></li></ul>',
    "<select><option>No thanks</option><option>Case €19.00</option><option>Bag €25.00</option></select>",
    "<select><option>Standard</option><option>Wooden box - €19.00</option></select>",
    "<select><option>-- Ohne --</option><option>Etui 19,00 €</option></select>",
    "<label>Gift wrap</label><select><option>Red €19.00</option><option>Gold €25.00</option></select>",
    f'<label><input type="radio" name="c">None</label><label><input type="radio" name="c">Case {AMOUNT}</label>',
    f'<ul><li><a href="/descaler">Descaler</a> {AMOUNT}</li></ul>',
    f'<p><a href="/filter">Spare filter</a> {AMOUNT}</p>',
    f"<div><span>Leather case</span> {AMOUNT}</div>",
    f"<table><tr><td>Spare filter</td><td>{AMOUNT}</td></tr></table>",
    f"<p>Premium gift wrap: {AMOUNT}</p>",
    f'<div role="checkbox" aria-checked="false">Case {AMOUNT}</div>',
    f"<p>Case {AMOUNT} <button>Add</button></p>",
    f'<p>Case {AMOUNT} <input type="number" value="0"></p>',
    f"<fieldset><legend>Accessories</legend><p>Case {AMOUNT}</p><p>Lid €7.00</p></fieldset>",
    f"<h3>Extras</h3><p>Lid €7.00</p><p>Case {AMOUNT}</p>",
    f"{CART}<p>Descaler {AMOUNT}</p>",
    f"<section><h2>Frequently bought together</h2><div>Mug</div><div>{AMOUNT}</div></section>",
]


@pytest.mark.parametrize("add_on", ADD_ONS)
def test_a_product_without_a_price_does_not_get_an_add_ons(add_on):
    marked = script(kettle(offers=None))
    assert values(marked + shown(CODE + add_on), "price") == [None]
    assert values(shown(CODE + add_on), "price") in ([None], [])


@pytest.mark.parametrize("add_on", ADD_ONS)
@pytest.mark.parametrize("price", ["40.00", "19.00"])
def test_a_product_keeps_its_price_beside_an_add_on(add_on, price):
    assert values(shown(f'<p class="price">€{price}</p>{CODE}{add_on}'), "price") == [price]


@pytest.mark.parametrize("name", ["Case", "2 filters", "Oak finish", "Paperback"])
def test_an_amount_after_a_name_is_in_doubt_and_yields_to_the_products_price(name):
    named = f"{CODE}<p>{name} {AMOUNT}</p>"
    assert values(shown(named), "price", "doubt") == [("19.00", Doubt.UNCLEAR_PRICE.value)]
    assert values(shown(f'{named}<p class="price">€40.00</p>'), "price", "doubt") == [("40.00", None)]
    assert values(script(kettle()) + shown(named), "price", "doubt") == [("40.00", Doubt.PRICE_DISAGREES.value)]
    assert values(script(kettle(offers=offer("19.00"))) + shown(named), "price", "doubt") == [("19.00", None)]


def test_the_price_is_found_below_an_add_on_that_stands_out_more():
    assert values(shown(f'{CODE}<p>Leather case {AMOUNT}</p><p class="price">€40.00</p>'), "price") == ["40.00"]


def test_a_price_that_is_left_out_as_an_add_ons_leaves_a_doubt():
    assert values(shown(f"{CODE}<p>Brushed steel {AMOUNT}</p>"), "price", "doubt") == [
        (None, Doubt.UNCLEAR_PRICE.value)
    ]


@pytest.mark.parametrize(
    "html",
    [
        f"<p>Our price {AMOUNT}</p>",
        f"<p>Special offer {AMOUNT}</p>",
        f"<p>Deal of the day: {AMOUNT}</p>",
        f"<p>Paperback {AMOUNT}</p>",
        f"<p>500 g bag {AMOUNT}</p>",
        f"<p>Kettle in blue {AMOUNT}</p>",
        f"<p>In stock {AMOUNT}</p>",
        f'<p><span class="badge">Best seller</span> {AMOUNT}</p>',
        f'<p><a href="/acme">Acme</a> {AMOUNT}</p>',
        f'<p>{AMOUNT} <a href="/shipping">plus shipping</a></p>',
        f'<div>{AMOUNT}<label><input type="checkbox">Compare</label></div>',
        '<div class="price-box"><span>Harga spesial</span> <b>€19.00</b></div>',
        "<select><option>Choose a size</option><option>Small - €19.00</option><option>Large - €25.00</option></select>",
        "<select><option>Small - €19.00</option><option>Large - Not available</option></select>",
        f'<label><input type="radio" name="s">Small pot {AMOUNT}</label>',
    ],
)
def test_a_products_own_price_is_no_add_on(html):
    assert values(shown(CODE + html), "price") == ["19.00"]


def test_a_price_in_a_box_that_may_be_another_products_leaves_a_doubt():
    box = f'<div><a href="/acme"><img src="/a.png">Acme Tools</a><p>{AMOUNT}</p></div>'
    assert values(shown(CODE + box), "price", "doubt") == [(None, Doubt.UNCLEAR_PRICE.value)]


def test_what_a_packs_parts_cost_singly_is_no_former_price():
    parts = '<p class="product-pack-price"><span>Instead of €251.54</span></p>'
    assert values(shown(AMOUNT + parts), "price", "regular_price") == [("19.00", None)]
    assert values(shown(f"<del>€25.00</del>{AMOUNT}{parts}"), "price", "regular_price") == [("19.00", "25.00")]


def group(*rows):
    cells = "".join(f'<tr><td><input name="quantity[]"></td><td>Pot</td><td>{row}</td></tr>' for row in rows)
    return shown(f'<p class="price">€19.00 – €30.00</p><form class="grouped_form"><table>{cells}</table></form>')


def test_a_group_does_not_get_the_former_price_of_a_part():
    former = {"@type": "UnitPriceSpecification", "price": "21.00", "priceType": "https://schema.org/ListPrice"}
    marked = script(kettle(offers=offer("19.00", priceSpecification=former)))
    page = group("<del>€24.00</del> <ins>€19.00</ins>", "€21.00", "€30.00")
    page = page.replace("<body>", '<body class="single-product postid-7">')
    assert values(page + marked, "price", "regular_price") == [("19.00", None)]
    assert values(page.replace("grouped_form", "cart") + marked, "regular_price") == ["21.00"]


@pytest.mark.parametrize(
    ("other", "state"), [("<p>2 in stock</p>", "InStock"), ("", "InStock"), ("<p>On backorder</p>", "BackOrder")]
)
def test_a_group_is_on_backorder_only_if_all_its_parts_are(other, state):
    marked = script(kettle(offers=offer("19.00", availability="InStock")))
    assert values(group("€19.00<p>On backorder</p>", f"€30.00{other}") + marked, "availability") == [state]
