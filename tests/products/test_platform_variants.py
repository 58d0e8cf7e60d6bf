import json
from html import escape

import pytest

from crawler.extract.document import Document
from crawler.products import reader
from tests.support.products import URL, kettle, offer, script, shown, values

IN_STOCK = "https://schema.org/InStock"
RANGE = script(
    kettle(offers={"lowPrice": 9, "highPrice": 31, "offerCount": 36, "priceCurrency": "EUR", "availability": IN_STOCK})
)


def reading(html, url=URL):
    return reader.read_page(Document(url, html.encode(), "charset=utf-8"), {})


def woo_form(entries, owner=7):
    options = '<option value="">Choose<option value="s">Small - €9.00<option value="l" selected>Large'
    data = escape(json.dumps(entries))
    return f'<form data-product_id="{owner}" data-product_variations="{data}"><select name="attribute_size">{options}</select></form>'  # noqa: E501


def variation(number, size, price, **more):
    return {"variation_id": number, "attributes": {"attribute_size": size}, "display_price": price} | more


def test_woocommerce_variations_have_their_own_label_price_and_stock():
    entries = [
        variation(8, "s", 9, sku="K-100", is_in_stock=False),
        variation(9, "l", 31, is_in_stock=True, availability_html='<p class="stock available-on-backorder">'),
    ]
    rows = values(RANGE + shown(woo_form(entries)), "variant", "price", "availability", "product_id", "variant_id")
    assert rows == [("Large", "31", "BackOrder", "7", "9"), ("Small", "9", "OutOfStock", "7", "8")]


@pytest.mark.parametrize("body, wrapper", [("single-product postid-5", "more"), ("", "related")])
def test_a_related_products_variations_are_not_this_ones(body, wrapper):
    form = woo_form([variation(8, "s", 9), variation(9, "l", 31)])
    html = script(kettle()) + shown(f'<p class="price">€40.00</p><div class="{wrapper}">{form}</div>').replace(
        "<body", f'<body class="{body}"'
    )
    assert values(html, "variant", "price") == [(None, "40.00")]


def test_variations_that_woocommerce_holds_back_are_counted():
    observation = reading(RANGE + shown(woo_form(False))).observation
    assert (len(observation.rows), observation.missing_variants) == (1, 36)


def test_shopify_labels_join_the_markups_offers():
    variants = [
        {"id": 1, "name": "Steel pot - S", "public_title": "S", "price": 1000},
        {"id": 2, "name": "Steel pot - L", "public_title": "L", "price": 1400},
    ]
    offers = [offer("14.00", url="/p?variant=2", availability="OutOfStock"), offer("10.00", url="/p?variant=1")]
    data = f"<script>Shopify.meta = {json.dumps({'product': {'id': 5, 'variants': variants}})}</script>"
    rows = values(script(kettle(offers=offers)) + data + shown(""), "variant", "price", "availability", "product_id")
    assert rows == [("S", "10.00", "InStock", "5"), ("L", "14.00", "OutOfStock", "5")]


COLOURS = {
    "93": {
        "options": [{"id": "5", "label": "Red", "products": ["11"]}, {"id": "6", "label": "Blue", "products": ["12"]}]
    }
}


@pytest.mark.parametrize(
    "config",
    [
        {
            "attributes": COLOURS,
            "optionPrices": {
                "11": {"finalPrice": {"amount": 40}, "oldPrice": {"amount": 40}},
                "12": {"finalPrice": {"amount": 45}, "oldPrice": {"amount": 45}},
            },
        },
        {
            "attributes": {
                "93": {"options": [COLOURS["93"]["options"][0], COLOURS["93"]["options"][1] | {"price": 5}]}
            },
            "basePrice": "40",
            "oldPrice": "40",
        },
    ],
    ids=["Magento 2", "Magento 1"],
)
@pytest.mark.parametrize("owner", ["10", "99"])
def test_magento_options_are_variants_of_their_own_product(config, owner):
    data = json.dumps(config | {"productId": owner, "chooseText": "Choose"})
    html = shown(f'<p class="price">€40.00</p><input name="product" value="10"><script>start({data})</script>')
    rows = [(label, float(price)) for label, price in values(script(kettle()) + html, "variant", "price")]
    assert rows == ([("Red", 40), ("Blue", 45)] if owner == "10" else [(None, 40)])


ADDRESS = "http://shop.test/pots/3-kettle.html"


def prestashop(size):
    data = {
        "id_product": 3,
        "id_product_attribute": 20 + size,
        "cache_default_attribute": 21,
        "link": ADDRESS,
        "availability": "available",
        "quantity": 4,
        "attributes": {"1": {"id_attribute": size, "name": "SML"[size - 1], "reference": f"K-{size}"}},
    }
    form = '<select data-product-attribute="1" name="group[1]"><option value="1"><option value="2"><option value="3">'
    details = f'<div id="product-details" data-product="{escape(json.dumps(data))}"></div>'
    return script(kettle()) + shown(f"{details}{form}</select>")


def test_a_prestashop_page_gives_its_combination_and_counts_the_others():
    observation = reading(prestashop(2), ADDRESS).observation
    rows = [(row.variant, row.sku, row.product_id, row.variant_id) for row in observation.rows]
    assert (rows, observation.missing_variants) == ([("M", "K-2", "3", "22")], 2)


@pytest.mark.parametrize("takes_query", [True, False])
def test_all_of_prestashops_combinations_are_reached(takes_query):
    queue, labels = [ADDRESS], set()
    for url in queue:
        numbered = url.removeprefix("http://shop.test/pots/3-2")[0]
        size = int(numbered) if numbered.isdigit() else int(url[-1]) if "?" in url and takes_query else 1
        found = reading(prestashop(size), url)
        labels.add(found.observation.rows[0].variant)
        queue += [each for each in found.variant_urls if each not in queue]
    assert (labels, len(queue)) == (set("SML"), 4)


def test_prestashop_16_prices_are_worked_out_with_tax_and_discount():
    combinations = {
        "1": {"attributes_values": {"1": "S"}, "price": 0, "quantity": 3, "specific_price": []},
        "2": {"attributes_values": {"1": "L"}, "price": 10, "quantity": 0, "specific_price": []},
    }
    variables = (
        "var id_product = 3; var productBasePriceTaxExcluded = 40; var taxRate = 25; var reduction_percent = 20;"
    )
    html = script(kettle()) + shown(f"<script>var combinations = {json.dumps(combinations)}; {variables}</script>")
    rows = values(html, "variant", "price", "regular_price", "availability")
    assert rows == [("S", "40.00", "50.00", "InStock"), ("L", "50.00", "62.50", "OutOfStock")]


def group(members, **more):
    return {"@type": "ProductGroup", "name": "Kettle", "hasVariant": members} | more


def test_variants_named_by_reference_take_the_offer_of_their_group():
    members = [{"@id": f"#{size}", "@type": "Product", "name": f"Kettle - {size}", "sku": size} for size in "SL"]
    html = script({"@graph": [group(["#S", {"@id": "#L"}], offers=offer()), *members]})
    assert values(html, "variant", "price") == [("S", "40.00"), ("L", "40.00")]


def test_variants_on_pages_of_their_own_are_asked_for_and_labelled():
    found = reading(script(group([{"url": "/p/large"}, kettle(size="S")])))
    assert found.variant_urls == ["http://shop.test/p/large"]
    assert values(script(kettle(size="150 ml")), "variant", url=f"{URL}/150-ml") == ["150 ml"]
    assert values(script(kettle(size="150 ml")), "variant") == [None]


def test_a_limit_on_variants_is_named_and_keeps_the_same_ones(monkeypatch):
    monkeypatch.setattr(reader, "MOST_VARIANTS", 3)
    members = [kettle(sku=f"K-{n}", size=str(n)) for n in range(1, 6)]
    one, other = (reading(script(group(each))) for each in (members, members[::-1]))
    assert (one.limit, one.observation.missing_variants) == ("only 3 of its 5 variants were read", 2)
    assert {row.sku for row in one.observation.rows} == {row.sku for row in other.observation.rows}


def data_variants(*entries):
    return f'<div data-variants="{escape(json.dumps(entries))}"></div>'


def squarespace(label, price, count):
    money = {"value": price, "currency": "EUR"}
    return {"id": label, "optionValues": [{"value": label}], "priceMoney": money, "qtyInStock": count}


def spree(label, price, in_stock):
    return {"id": label, "option_values": [{"presentation": label}], "display_price": price, "in_stock": in_stock}


@pytest.mark.parametrize(
    "form",
    [
        '<select><option value="">Choose<option>1 l - €40.00<option>2 l - €55.00 (sold out)</select>',
        '<label><input type="radio" name="v" data-price="40.00">1 l</label>'
        '<input type="radio" name="v" data-price="55.00" disabled><label>2 l</label>',
        data_variants(squarespace("1 l", "40.00", 3), squarespace("2 l", "55.00", 0)),
        data_variants(spree("1 l", "€40.00", True), spree("2 l", "€55.00", False)),
    ],
    ids=["list", "radio buttons", "Squarespace", "Spree"],
)
def test_choices_with_whole_prices_are_variants(form):
    html = script(kettle(offers=offer(availability=IN_STOCK))) + shown(f'<p class="price">€40.00</p>{form}')
    assert values(html, "variant", "price", "availability") == [
        ("1 l", "40.00", "InStock"),
        ("2 l", "55.00", "OutOfStock"),
    ]


@pytest.mark.parametrize(
    "form",
    [
        "<select><option>Lid (+€40.00)<option>Stand (+€55.00)</select>",
        "<select><option>Gift box - €4.00<option>Card - €2.00</select>",
        '<div class="related"><select><option>1 l - €40.00<option>2 l - €55.00</select></div>',
    ],
)
def test_extras_and_other_products_choices_are_no_variants(form):
    assert values(script(kettle()) + shown(f'<p class="price">€40.00</p>{form}'), "variant") == [None]


def test_a_shopware_variant_is_labelled_by_its_chosen_options():
    form = '<div class="product-detail-configurator"><input><label>S</label><input checked><label>M</label></div>'
    assert values(script(kettle()) + shown(form), "variant", "sku") == [("M", "K-100")]


@pytest.mark.parametrize(
    "data",
    [
        [kettle(size=size) for size in "SL"],
        kettle(offers=[offer(url=f"/p?size={size}") for size in "SL"]),
        [
            {"@type": "ProductGroup", "@id": "#g", "name": "Kettle", "offers": offer()},
            *({"@type": "Product", "isVariantOf": {"@id": "#g"}, "sku": size, "size": size} for size in "SL"),
        ],
    ],
    ids=["one name and SKU", "addresses", "they name their group"],
)
def test_variants_that_no_group_lists(data):
    assert values(script(data) + shown(""), "variant", "price") == [("S", "40.00"), ("L", "40.00")]
