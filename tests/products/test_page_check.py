import pytest

from crawler.extract.document import Document
from crawler.products import reader
from crawler.products.draft import Doubt
from crawler.products.page import stock, visible
from crawler.products.page.layout import Layout
from crawler.products.price.features import AmountFeatures
from crawler.products.price.page_price import plain_prices
from tests.support.products import CART, URL, kettle, offer, read, script, shown, tiles, values

IN_STOCK, SOLD = "https://schema.org/InStock", "https://schema.org/OutOfStock"


def page(price, offers=None, rest=""):
    return script(kettle(offers=offers or offer(availability=IN_STOCK))) + shown(f'<p class="price">{price}</p>{rest}')


@pytest.mark.parametrize(
    "html, row",
    [
        (page("€48.00 incl. VAT (€40.00 ex. VAT)"), ("48.00", "EUR", None)),
        (page("€49.20"), ("49.20", "EUR", None)),
        (page("<del>€40.00</del> <ins>€28.00</ins>"), ("28.00", "EUR", "40.00")),
        (page("<del>€55.00</del> <ins>€40.00</ins>"), ("40.00", "EUR", "55.00")),
        (page("171,00 zł", offer(priceCurrency="PLN")), ("171.00", "PLN", None)),
        (page("£34.50"), ("34.50", "GBP", None)),
        (page("£40.00"), ("40.00", "GBP", None)),
        (page("€40", offer("39.99")), ("39.99", "EUR", None)),
        (page("€3.50", {"lowPrice": "2.10", "highPrice": "3.50", "priceCurrency": "EUR"}), ("3.50", "EUR", None)),
        (page("€31.00", [offer(), offer("31.00")]), ("31.00", "EUR", None)),
        (page("", rest=tiles()), ("40.00", "EUR", None)),
    ],
    ids=lambda value: value[-110:-45] if isinstance(value, str) else "",
)
def test_the_price_is_the_one_that_a_visitor_pays(html, row):
    assert values(html, "price", "currency", "regular_price", "doubt") == [(*row, None)]


def test_a_unit_price_that_only_the_page_shows_is_read():
    assert values(page("€40.00", rest="<p>€80.00 per kg</p>"), "unit_price", "unit") == [("80.00", "kg")]


@pytest.mark.parametrize("confidence, price", [(0.7, "33.00"), (0.4, "40.00")])
def test_where_neither_is_sure_the_likelier_price_gets_a_doubt(monkeypatch, confidence, price):
    monkeypatch.setattr(visible.Prices, "confidence", confidence)
    monkeypatch.setattr(visible.Prices, "is_sure", False)
    assert values(page("€33.00"), "price", "doubt") == [(price, Doubt.PRICE_DISAGREES.value)]
    assert [row.doubt for row in read(page("€33.00"), price=".price")] == [None]


def test_the_lowest_of_a_range_is_marked_as_that():
    html = page("€10.00 – €14.00", {"lowPrice": "10.00", "highPrice": "14.00", "priceCurrency": "EUR"})
    assert values(html, "price", "doubt") == [("10.00", Doubt.RANGE.value)]


def test_tax_that_the_markup_leaves_out_is_added_to_every_variant():
    html = page("€12.10", [offer("10.00", sku="S"), offer("20.00", sku="L")])
    assert values(html, "sku", "price", "tax") == [("S", "12.10", "included"), ("L", "24.20", "included")]


def test_the_variant_whose_price_is_shown_comes_first():
    assert values(page("€12.00", [offer("10.00", sku="S"), offer("12.00", sku="L")]), "sku") == ["L", "S"]


def test_the_overruled_price_is_kept_with_the_observation():
    observation = reader.observe(Document(URL, page("€48.00").encode(), "charset=utf-8"), {})
    assert (observation.marked_price, observation.rows[0].price) == ("40.00", "48.00")


def test_where_markup_and_page_plainly_agree_no_amount_is_scored(monkeypatch):
    monkeypatch.delattr(visible, "Prices")
    monkeypatch.delattr(visible, "Embedded")
    assert values(page("€40.00", rest=tiles()), "price", "source") == [("40.00", "json-ld")]


@pytest.mark.parametrize(
    "price, rest, kind",
    [
        ("€40.00 <small>inkl. 19 % MwSt.</small>", "", "included"),
        ("€40.00 + VAT", "", "excluded"),
        ("€40.00", "<p>Ex Tax: €32.00</p>", "included"),
        ("€40.00", "<p>Ex Tax: €40.00</p>", None),
        ("€40.00 <del>€50.00</del> Tax included", "", "included"),
        ("€40.00", f"<p>{'Boils water. ' * 9}</p><footer>* All prices excl. VAT</footer>", "excluded"),
        ("€40.00", "<p>Taxes calculated at checkout</p>", None),
    ],
)
def test_tax_is_what_the_shop_says(price, rest, kind):
    assert values(page(price, rest=rest), "price", "tax") == [("40.00", kind)]


@pytest.mark.parametrize(
    "marked, words, button, row",
    [
        (IN_STOCK, "Out of stock", "<button disabled>Add to cart</button>", ("OutOfStock", None)),
        (IN_STOCK, "0 units in stock", "", ("OutOfStock", None)),
        (IN_STOCK, "Out of stock", CART, ("InStock", Doubt.STOCK_DISAGREES.value)),
        (IN_STOCK, "Available on backorder", CART, ("BackOrder", None)),
        (SOLD, "12 in stock", CART, ("InStock", None)),
        (SOLD, "", CART, ("OutOfStock", None)),
        (None, "", CART, ("InStock", None)),
        (None, "", "<button disabled>Add to cart</button>", (None, None)),
        (None, "Availability: 2-3 Days", CART, ("BackOrder", None)),
        (None, "<b>Stock:</b> 0", CART, ("OutOfStock", None)),
    ],
)
def test_stock_is_checked_against_words_and_button(marked, words, button, row):
    html = page("€40.00", offer(availability=marked), f'<p class="stock">{words}</p>').replace(CART, button)
    assert values(html, "availability", "doubt") == [row]


@pytest.mark.parametrize(
    "words, state",
    [
        ("10 Units in Stock", "InStock"),
        ("-2 Units in Stock", "OutOfStock"),
        ("Skladem 0 ks", "OutOfStock"),
        ("0 available", "OutOfStock"),
        ("Mサイズ在庫あり", "InStock"),
    ],
)
def test_a_count_of_none_is_sold_out(words, state):
    assert stock.from_words(words) == state


@pytest.mark.parametrize(
    "other", [offer("50.00", name="Regular price"), offer("2.10", name="100+", eligibleQuantity={"minValue": 100})]
)
def test_a_named_offer_that_a_visitor_cannot_take_is_no_variant(other):
    assert values(page("<del>€50.00</del> €40.00", [other, offer(name="Now")]), "price") == ["40.00"]


def test_a_converted_price_gets_the_pages_currency():
    assert values(page("$54.00", offer(priceCurrency="USD")), "price", "currency", url="http://shop.ca/p") == [
        ("54.00", "CAD")
    ]


def test_a_stray_amount_does_not_overrule_the_markup():
    assert values(script(kettle()) + "<b>€1.00</b>", "price") == ["40.00"]


@pytest.mark.parametrize(
    "price, row",
    [
        ("€40.00", ("40.00", None, None)),
        ("€48.00 incl. VAT (€40.00 ex. VAT)", ("48.00", None, "included")),
        ("<del>€55.00</del> <ins>€40.00</ins> You save €15.00", ("40.00", "55.00", None)),
        ("<del>€60.00</del> <ins>€48.00</ins> incl. VAT (€40.00 ex. VAT)", ("48.00", "60.00", "included")),
    ],
)
def test_a_page_that_plainly_agrees_with_its_markup_has_no_amount_scored(monkeypatch, price, row):
    monkeypatch.setattr(AmountFeatures, "price_features", None)
    assert values(page(price, rest=tiles()), "price", "regular_price", "tax") == [row]


@pytest.mark.parametrize("price", ["€40.00 €35.00", "<del>€40.00</del> €35.00", "€49.20", "€47.10 (€40.00 ex. VAT)"])
def test_a_page_with_a_rival_to_the_marked_up_price_is_not_plain(price):
    assert plain_prices(Layout(Document(URL, page(price).encode(), "charset=utf-8"), None), "40.00") is None


def test_a_currency_code_beside_the_same_amount_says_what_its_sign_means():
    html = shown('<p class="price">$17.99</p><select><option>Black - $17.99 CAD</option></select>')
    assert values(html, "price", "currency") == [("17.99", "CAD")]


def test_microdata_is_read_in_the_case_that_react_writes():
    offer = '<p itemProp="offers" itemScope><meta itemProp="price" content="40.00"></p>'
    html = f'<div itemScope itemType="https://schema.org/Product"><h1 itemProp="name">Kettle</h1>{offer}</div>'
    assert values(html, "name", "price") == [("Kettle", "40.00")]


def test_a_stated_discount_settles_an_unclear_price(monkeypatch):
    monkeypatch.setattr(visible.Prices, "is_sure", False)
    html = shown('<p><del>€120.00</del> <b class="price">€90.00</b><br>Sale: €108.00<br>Save: 10% off</p>')
    assert values(html, "price", "regular_price", "doubt") == [("108.00", "120.00", None)]


def test_a_product_whose_last_price_is_struck_out_has_none():
    assert values(shown('<p class="price"><b>€100.00</b> <s>€75.00</s></p><p>SKU: K-1</p>'), "price") == [None]
