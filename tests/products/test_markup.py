import json
from html import escape
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.extract.document import Document
from crawler.products import reader
from tests.support.products import URL, kettle, offer, read, scope, script, shown, tiles, values

IN_STOCK, SOLD = "https://schema.org/InStock", "https://schema.org/OutOfStock"
HOST = urlsplit(URL).hostname


def trail(*steps):
    listed = [{"position": n, "name": name, "item": href} for n, (name, href) in enumerate(steps, 1)]
    return script({"@type": "BreadcrumbList", "itemListElement": listed[::-1]})


@pytest.mark.parametrize(
    "text, name",
    [
        ('//<![CDATA[\n{"@type":"Product","name":"Tea\npot","offers":{"price":"8"},};\n//]]>', "Tea pot"),
        ('<!-- {"@type":"Product", /* c */ "name":"A // b","offers":{"price":8}} -->', "A // b"),
        ('{"@type":"Product","name":"9" mill","offers":{"price":8}}', '9" mill'),
        ('{"@type":"Product","name":"The "Best" pot","offers":{"price":8}}', 'The "Best" pot'),
        ('{"@type":"Product","name":"Bob\\\'s","sku":,"mpn":"1" "offers":{"price":8}', "Bob's"),
        ('{"@type":"WebSite"}{"@type":"Product","name":"A","offers":{"price":8}}', "A"),
        ("{&quot;@type&quot;:&quot;Product&quot;,&quot;name&quot;:&quot;A&quot;,&quot;price&quot;:8}", "A"),
        ('{"@type":["schema:Product"],"schema:name":{"@value":"A &amp;amp; B"},"Offers":{"Price":8}}', "A & B"),
        ('{"@type":"WebPage","mainEntity":{"@type":"Book","name":"A\\u0000\\ud83d","offers":{"price":8}}}', "A"),
        ('{"@type":"Offer","price":8,"itemOffered":{"@type":"Product","name":"A"}}', "A"),
    ],
)
def test_sloppy_json_ld_is_read(text, name):
    assert values(script(text), "name", "price") == [(name, "8")]


@pytest.mark.parametrize("given, sku", [("0000000", "0000000"), (417, "417"), ("0", None), ("N/A", None)])
def test_an_identifier_is_text_unless_it_says_nothing(given, sku):
    assert values(script(kettle(sku=given)), "sku") == [sku]


def test_references_are_followed():
    product = kettle(offers={"@id": "#o"}, brand={"@id": "#b"}, image={"@id": "#i"}, isRelatedTo={"@id": "#p"})
    graph = [
        product | {"@id": "#p"},
        offer(**{"@id": "#o"}),
        {"@id": "#b", "name": "Acme"},
        {"@id": "#i", "url": "/k.jpg"},
    ]
    assert values(script({"@graph": graph}), "price", "brand", "image") == [("40.00", "Acme", "http://shop.test/k.jpg")]


def test_price_specifications_are_told_apart():
    specifications = [
        {"price": "30", "validForMemberTier": {"name": "Gold"}},
        {"@type": "DeliveryChargeSpecification", "price": "5"},
        {"price": "50", "priceType": "https://schema.org/StrikethroughPrice"},
        {"price": "7", "referenceQuantity": {"value": "100", "unitCode": "GRM"}},
        {"price": "35", "priceCurrency": "EUR"},
    ]
    page = script(kettle(offers={"priceSpecification": specifications}))
    assert values(page, "price", "regular_price", "unit_price", "unit") == [("35", "50", "7", "100 g")]


@pytest.mark.parametrize(
    "offers, price",
    [
        ({"@type": "AggregateOffer", "lowPrice": "12", "highPrice": "20"}, "12"),
        ([offer("9", availability=SOLD), offer("11", availability=IN_STOCK)], "11"),
        ([offer("9", validForMemberTier="Gold"), offer("8", eligibleQuantity={"minValue": 5}), offer("11")], "11"),
        ([offer("9", itemCondition="https://schema.org/UsedCondition"), offer("11")], "11"),
        ({"priceSpecification": [{"price": "11"}, {"price": "9", "priceType": "https://schema.org/SalePrice"}]}, "9"),
        (offer("0.00"), None),
        (offer("-3"), None),
        (offer("on request"), None),
    ],
)
def test_offers_of_one_thing_make_one_row(offers, price):
    assert values(script(kettle(offers=offers)), "price") == [price]


@pytest.mark.parametrize(
    "marked, visible_price, price",
    [
        ("24.500", "€24.50", "24.500"),
        ("1.299", "1.299 €", "1299"),
        ("4000", "€40.00", "40.00"),
        ("50", "<del>€50</del> €40", "40"),
    ],
)
def test_the_visible_price_settles_a_doubtful_one(marked, visible_price, price):
    assert values(shown(f'<p class="price">{visible_price}</p>') + script(kettle(offers=offer(marked))), "price") == [
        price
    ]


SIZES = [
    {"@type": "Product", "sku": f"K-{size}", "size": size, "offers": offer(price, url=f"/p?size={size}")}
    for size, price in (("S", "10"), ("L", "14"))
]
GROUP = {"@type": "ProductGroup", "name": "Kettle", "productGroupID": "K", "brand": "Acme"}
SHOPIFY = {
    "title": "Kettle",
    "vendor": "Acme",
    "variants": [
        {"id": 1, "sku": "K-S", "public_title": "S", "price": 1000},
        {"id": 2, "sku": "K-L", "public_title": "L", "price": 1400},
    ],
}
WOOCOMMERCE = [
    {"attributes": {"size": size}, "sku": f"K-{size}", "display_price": price} for size, price in (("S", 10), ("L", 14))
]
RANGE = script(
    kettle(brand="Acme", offers={"lowPrice": 10, "highPrice": 14, "priceCurrency": "EUR", "availability": IN_STOCK})
)
ANALYTICS = {
    "product": {
        "vendor": "Acme",
        "variants": [each | {"name": f"Kettle - {each['public_title']}"} for each in SHOPIFY["variants"]],
    }
}


@pytest.mark.parametrize(
    "page",
    [
        script(GROUP | {"hasVariant": SIZES}),
        script([GROUP, *(size | {"inProductGroupWithID": "K"} for size in SIZES)]),
        script(kettle(brand="Acme", offers=[offer("10", sku="K-S", name="S"), offer("14", sku="K-L", name="L")])),
        RANGE + f"<script>Shopify.product = {json.dumps(SHOPIFY)};</script>",
        RANGE + f"<script>window.ShopifyAnalytics = {{}}; var meta = {json.dumps(ANALYTICS)};</script>",
        RANGE + f'<form data-product_variations="{escape(json.dumps(WOOCOMMERCE))}"></form>',
    ],
)
def test_each_variant_is_a_row(page):
    rows = [(each.name, each.variant, each.sku, float(each.price), each.currency, each.brand) for each in read(page)]
    assert rows == [("Kettle", "S", "K-S", 10, "EUR", "Acme"), ("Kettle", "L", "K-L", 14, "EUR", "Acme")]


def test_the_variant_that_the_address_names_comes_first():
    assert values(script(GROUP | {"hasVariant": SIZES}), "variant", url=f"{URL}?size=L") == ["L", "S"]


def test_microdata_keeps_related_products_and_former_prices_apart():
    page = f"""<div {scope("Product")} itemref="far"><h1 itemprop="name">Kettle</h1>
        <div itemprop="isRelatedTo" {scope("Product")}><b itemprop="name">Filter</b><i itemprop="price">3</i></div>
        </div>
        <div id="far"><div itemprop="offers" {scope("Offer")}><del itemprop="price">1.500 €</del>
        <b itemprop="price">1.450</b><link itemprop="availability" href="{SOLD}"></div></div>
        <div {scope("Product")}><a itemprop="url" href="/pot"><b itemprop="name">Pot</b></a></div>"""
    assert values(page, "name", "price", "regular_price", "availability") == [("Kettle", "1450", "1500", "OutOfStock")]


def test_rdfa():
    page = """<div vocab="https://schema.org/" typeof="Product"><b property="name">Kettle</b>
        <p property="offers" typeof="Offer"><i property="price" content="40.00">forty</i></p></div>"""
    assert values(page, "name", "price", "source") == [("Kettle", "40.00", "rdfa")]


def test_sources_are_merged_field_by_field_and_named():
    microdata = f'<p {scope("Product")}><b itemprop="name">Kettle</b><meta itemprop="gtin13" content="0012345678905">'
    page = f'<meta property="product:brand" content="Acme">{script(kettle())}{shown("<p>In stock</p>")}{microdata}'
    assert values(page, "gtin", "source") == [
        ("0012345678905", "json-ld; page: availability; microdata: gtin; opengraph: brand")
    ]


@pytest.mark.parametrize(
    "given, name",
    [
        ("Kettle — Acme", "Kettle"),
        ("Kettle - 2 l | Acme", "Kettle - 2 l"),
        (f"Kettle - https://{HOST}/", "Kettle"),
        ("Kettle - Acme blue", "Kettle - Acme blue"),
        ("Acme", "Kettle"),
        (HOST, "Kettle"),
    ],
)
def test_the_shops_name_is_no_part_of_the_products(given, name):
    page = '<meta property="og:site_name" content="Acme">' + script(kettle(name=given)) + shown("<p>€40</p>")
    assert values(page, "name") == [name]


@pytest.mark.parametrize(
    "field, text, value",
    [
        ("sku", "Item # 417", "417"),
        ("sku", "AB:417", "AB:417"),
        ("sku", "K#417", "K#417"),
        ("brand", "Vendor : B. Braun", "B. Braun"),
        ("brand", "Re:Form", "Re:Form"),
    ],
)
def test_a_label_inside_microdata_is_no_part_of_the_value(field, text, value):
    marked = f'<h1 itemprop="name">Kettle</h1><i itemprop="price">40</i><p itemprop="{field}">{text}</p>'
    assert values(f"<div {scope('Product')}>{marked}</div>", field) == [value]


def test_open_graph_alone():
    tags = {
        "og:title": "A",
        "product:price:amount": "1.299,00",
        "product:sale_price:amount": "999",
        "product:price:currency": "dkk",
    }
    page = "".join(f'<meta property="{name}" content="{value}">' for name, value in tags.items())
    assert values(page, "name", "price", "regular_price", "currency") == [("A", "999", "1299.00", "DKK")]


NEXT = {
    "props": {
        "related": [{"name": "Pot", "price": 3}],
        "product": {"name": "Kettle", "sku": "K1", "price": {"amount": 40}},
    }
}
NUXT = [{"product": 1}, {"name": 2, "sku": 3, "price": 4}, "Kettle", "K1", 40]
FLIGHT = json.dumps("5:" + json.dumps(["$", "div", NEXT]))


@pytest.mark.parametrize(
    "page",
    [
        f'<script id="__NEXT_DATA__" type="application/json">{json.dumps(NEXT)}</script>',
        f'<script id="__NUXT_DATA__" type="application/json">{json.dumps(NUXT)}</script>',
        f"<script>self.__next_f.push([1,{FLIGHT}])</script>",
        f"<h1>Kettle</h1><script>window.__STATE__ = JSON.parse({json.dumps(json.dumps(NEXT))});</script>",
        "<script>window.__NUXT__={data:[{product:{name:\"Kettle\",sku:'K1',price:40,ok:!0}}]}</script>",
        '<script>window.__NUXT__=(function(a,b){return {product:{name:a,sku:"K1",price:b}}}("Kettle",40));</script>',
    ],
)
def test_data_for_scripts(page):
    assert values(page, "name", "sku", "price") == [("Kettle", "K1", "40")]


def test_a_scripts_number_that_may_be_cents_is_no_price():
    page = '<script type="application/json">{"product": {"name": "Kettle", "price": 4990}}</script>'
    assert values(page, "name", "price") == [("Kettle", None)]
    assert values(page + shown("<p>€49.90</p>"), "price") == ["49.90"]


@pytest.mark.parametrize(
    "crumbs, category",
    [
        (
            trail(("Shop", "/"), ("Tea &amp; coffee", "/tea"), ("Pots", "/pots"), ("Kettle", None)),
            "Tea & coffee > Pots",
        ),
        (trail(("Home", None), ("Kettle", URL)), None),
        (trail(("Home & garden", "/home-garden"), ("Kettles", "/kettles")), "Home & garden > Kettles"),
        (trail(("Pots", "/pots"), ("Over > 2 l", "/big")), "Pots > Over › 2 l"),
        ('<nav aria-label="Breadcrumb"><a href="/">⌂</a> / <a href="/pots">Pots</a> / Kettle</nav>', "Pots"),
        ('<ol class="breadcrumb"><li>Home<li><i>chevron_right</i><li>Tea <i>navigate_next</i><li>Kettle</ol>', "Tea"),
        ('<p data-hook="breadcrumbs"><a href="/">Home</a> / <a href="/t">Tea</a> / Kettle</p>', "Tea"),
        ('<p class="breadcrumbs">Home » Tea » Pots » Kettle</p>', "Tea > Pots"),
        ('<ul class="breadcrumb"><li><a href="/">Home</a><li><a href="/t">Tea</a><li>Kettle</ul>', "Tea"),
        (trail(("Home", "/"), ("Tea", "/tea"), ("Item # 417", None)), "Tea"),
        (trail(("Home", "/"), ("Tea", "/tea"), ("Kettle", URL), ("Kettle", URL)), "Tea"),
        ('<ul class="breadcrumb"><li><a href="/">Home</a><li><a href="/t">Tea</a><li>Details</ul>', "Tea"),
        ('<ul class="breadcrumb"><li>Home<li>Tea<li>Pots</ul>', "Tea > Pots"),
        (trail(("Return to the list", "/tea"), ("Home", "/"), ("Tea", "/tea")), "Tea"),
        (trail(("Gifts", "/gifts"), ("Home", "/gifts/home")), "Gifts > Home"),
        (trail(("Home", "/"), ("Tea", "/?product_cat=tea"), ("Pots", "/?product_cat=pots")), "Tea > Pots"),
        (trail(("Start", "/"), ("Alle Kategorien", "/k"), ("Tee", "/tee")), "Tee"),
        ('<p class="crumbs"><a href="#">« Back</a> <a href="/t">Tea</a></p>', "Tea"),
        ('<p class="crumbs"><a href="/t">Back to results</a> <a href="/t">Tea</a></p>', "Tea"),
        ('<p class="crumbs"><a href="/">Home</a> <a href="/back-to-school">Back to School</a></p>', "Back to School"),
    ],
)
def test_the_category_leaves_out_the_home_page_and_the_product(crumbs, category):
    assert values(script(kettle()) + crumbs, "category") == [category]


def test_a_trail_may_name_the_product_as_the_heading_does():
    crumbs = trail(("Tea", "/tea"), ("Kettle", "/p?id=1"))
    assert values(script(kettle(name="Kettle for tea, by Acme")) + shown("<p>€40</p>") + crumbs, "category") == ["Tea"]


@pytest.mark.parametrize(
    "page",
    [
        "<h1>Pots</h1>" + script({"@type": "ItemList", "itemListElement": [{"item": kettle()}]}),
        "<h1>Pots</h1>" + script([kettle(name=f"Pot {n}", sku=f"P{n}", url=f"/p/{n}") for n in range(3)]),
        "<h1>Pots</h1>" + script([kettle(name=f"Red pots {n}", sku=f"P{n}") for n in range(3)]),
        "<h1>Red pots</h1>" + script([kettle(name=f"Red pots {n}", sku=f"P{n}") for n in range(3)]),
        f'<h1>Pots</h1><p {scope("Product")}><a href="/k" itemprop="name">Kettle</a><i itemprop="price">9</i>',
        "<h1>About us</h1>" + script(kettle(url="/kettle")),
        "<h1>Why tea costs more</h1>" + script([{"@type": "Article"}, kettle()]),
        "<h1>Pots</h1>"
        + tiles()
        + script({"@type": "Product", "name": "Pots", "offers": {"lowPrice": 1, "highPrice": 9}}),
        "<h1>Contact</h1>" + script({"@type": "Product", "name": "Our shop", "aggregateRating": {"ratingValue": 5}}),
    ],
)
def test_markup_about_other_pages_gives_no_product(page):
    assert read(page) == []


def test_reading_leaves_the_tree_as_it_is():
    document = Document(URL, shown('<p class="price">€4<sup>50</sup></p><script>price = 1</script>').encode())
    before = document.tree.html
    assert reader.find_products(document, {"extra": "p"})
    assert document.tree.html == before


KEYS = """@type @id @graph name offers price lowPrice priceSpecification hasVariant isVariantOf sku url image brand item
    itemListElement position itemOffered referenceQuantity value unitCode variants product
    centAmount mainEntity @node"""
LEAVES = ["Product", "BreadcrumbList", "Kettle", "#a", "//[", "", "1.299", 1e308, -1, 7, True, None]
JSON = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=6),
    max_leaves=12,
)


@given(st.dictionaries(st.sampled_from(KEYS.split()), JSON, max_size=6))
def test_data_of_any_shape_gives_text_or_nothing(data):
    page = shown("") + script(kettle() | data) + f"<script>price = {json.dumps({'name': 'Kettle'} | data)}</script>"
    for product in read(page):
        assert all(
            isinstance(value, str | None) and value != "" for name, value in vars(product).items() if name != "extra"
        )


@pytest.mark.parametrize(("stated", "paid"), [("40.00", "47.60"), (None, "47.60"), ("35.00", "35.00")])
def test_of_a_price_stated_with_and_without_tax_the_buyer_pays_the_first(stated, paid):
    both = [{"price": "40.00", "valueAddedTaxIncluded": False}, {"price": "47.60", "valueAddedTaxIncluded": "True"}]
    page = shown(script(kettle(offers=offer(stated, priceSpecification=both))))
    assert values(page, "price") == [paid]


@pytest.mark.parametrize("host, paid", [("co.uk", ("35", "GBP")), ("de", ("40", "EUR")), ("test", ("45", "USD"))])
def test_of_offers_in_several_currencies_the_pages_own_counts(host, paid):
    offers = [offer("45", priceCurrency="USD"), offer("40"), offer("35", priceCurrency="GBP")]
    assert values(script(kettle(offers=offers)), "price", "currency", url=f"http://shop.{host}/p") == [paid]


def test_a_barcode_without_quotes_keeps_its_zero():
    assert values(script(json.dumps(kettle(gtin12="@")).replace('"@"', "036000291452")), "gtin") == ["036000291452"]


@pytest.mark.parametrize(
    "fields, gtin",
    [
        ({"gtin": "https://id.gs1.org/01/04006381333931"}, "04006381333931"),
        ({"gtin": "N/A", "gtin13": "EAN: 4006381333931"}, "4006381333931"),
        ({"gtin13": "4006381333932"}, None),
    ],
)
def test_a_gtin_keeps_the_shops_digits_if_they_are_valid(fields, gtin):
    assert values(script(kettle(**fields)), "gtin") == [gtin]


MARKUP = json.dumps(kettle(**{"@type": "DietarySupplement"}))
TAG = {"type": "application/ld+json"}


@pytest.mark.parametrize(
    "call",
    [
        f"(self.__next_s=self.__next_s||[]).push([0,{json.dumps(TAG | {'children': MARKUP})}])",
        f"self.__next_f.push({json.dumps([1, json.dumps(TAG | {'dangerouslySetInnerHTML': {'__html': MARKUP}})])})",
        f"self.__next_f.push({json.dumps([1, f'{json.dumps(TAG)} 1a:T9f,{MARKUP}2:[]'])})",
    ],
)
def test_json_ld_that_next_js_has_yet_to_insert(call):
    assert values(f"<script>{call}</script>", "price", "source") == [("40.00", "json-ld")]


@pytest.mark.parametrize(
    "offers",
    [
        [offer("9", priceValidUntil="2020-01-31"), offer("11")],
        [offer("9", eligibleCustomerType="gr:Reseller"), offer("11", eligibleCustomerType="gr:Enduser")],
        {"priceSpecification": [{"price": "11"}, {"price": "9", "priceType": "SalePrice", "validFrom": "2999-01-01"}]},
    ],
)
def test_an_offer_that_a_visitor_cannot_take_today_is_passed_over(offers):
    assert values(script(kettle(offers=offers)), "price") == ["11"]


def test_a_packs_price_gives_the_price_per_unit():
    pack = {"value": "250", "unitCode": "MLT", "valueReference": {"value": "1", "unitCode": "LTR"}}
    page = script(kettle(offers={"priceSpecification": {"price": "20.00", "referenceQuantity": pack}}))
    assert values(page, "price", "unit_price", "unit") == [("20.00", "80.00", "l")]


@pytest.mark.parametrize("marked, code, price", [("15.000", "XOF", "15000"), ("12,500", "KWD", "12.500")])
def test_the_currency_says_how_many_decimals_a_price_has(marked, code, price):
    assert values(script(kettle(offers=offer(marked, priceCurrency=code))), "price") == [price]


def test_bulgaria_pays_in_euros():
    page = script(kettle(offers=[offer("78.23", priceCurrency="BGN"), offer()]))
    assert values(page, "currency", url="http://shop.bg/p") == ["EUR"]


def test_a_menu_of_currencies_says_which_dollar_it_is():
    menu = '<nav><a href="?currency=EUR">€</a><a href="?currency=NZD">$</a></nav>'
    assert values(shown('<p class="price">$40.00</p>', before=menu), "currency") == ["NZD"]


@pytest.mark.parametrize(
    "html, category",
    [
        (trail(("Home", "/"), ("Shop", "/shop")) + '<p class="breadcrumbs">Home » Tea » Kettle</p>', "Tea"),
        ('<p class="breadcrumbs">Home » Brand » Acme » Kettle</p>', None),
        ('<ul class="breadcrumb"><li>Wo bin ich?<li><a href="/">Home</a><li><a href="/t">Tea</a></ul>', "Tea"),
        ('<ul class="breadcrumb"><li><a href="/">Home</a> » <a href="/t">Tea</a></ul>', "Tea"),
        ('<p class="title__crumbs"><a href="/t">Tea</a> › Kettle</p>', "Tea"),
        ('<p>Category: <a href="/t">Tea</a></p>', "Tea"),
    ],
)
def test_a_trail_that_names_no_category_gives_way(html, category):
    assert values(script(kettle()) + shown(html), "category") == [category]


@pytest.mark.parametrize(
    "html, details",
    [
        ("<li>Model: GolfClub<li>Manufactured by: Acme", ("GolfClub", "Acme")),
        ("<li>Product Code: Product 15<li>Model: X-1", ("Product 15", None)),
        ('<li class="product-vendor"><a href="/acme">Acme</a>', (None, "Acme")),
        ("<li>SKU:<li>Brand:", (None, None)),
    ],
)
def test_details_that_only_the_page_shows(html, details):
    assert values(script(kettle(sku=None)) + shown(f"<ul>{html}</ul>"), "sku", "brand") == [details]
