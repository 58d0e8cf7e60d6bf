"""Pages that show one price and one buy button, and are no product's own."""

from tests.support.products import CART, read, values

TILE = f'<div class="thumb"><h4><a href="/p/9">Steel pot</a></h4><p class="price">€39.00</p>{CART}</div>'


def test_a_brands_page_with_one_product_is_a_listing():
    count = "Showing 1 to 1 of 1 (1 Pages)"
    picture = '<a href="/p/9"><img src="/9.jpg"></a>'
    assert (
        read(f'<title>Hob</title><main><h1>Hob</h1><div class="product-layout">{picture}{TILE}</div><p>{count}</p>')
        == []
    )


def test_a_product_that_costs_what_a_related_one_does_keeps_its_row():
    own = f'<h1>Kettle</h1><p class="price">€39.00</p>{CART}'
    assert values(f"<title>Kettle</title><main>{own}<h2>Related products</h2>{TILE}</main>", "name") == ["Kettle"]


def test_a_price_without_any_name_is_no_product():
    assert read(f'<title>Welcome</title><main><p class="price">€85.99</p>{CART}</main>') == []
