import pytest

from crawler.products.draft import Doubt
from tests.support.products import kettle, offer, script, shown, values


def read(html, marked=None):
    markup = script(kettle(offers=offer(marked))) if marked else ""
    return values(markup + shown(f"<p>SKU: K-100</p>{html}"), "price", "doubt")


@pytest.mark.parametrize("marked", [None, "90.00", "99.00"])
@pytest.mark.parametrize(
    "html",
    [
        '<p class="price big">€ 90,00 no Pix</p><p>ou € 99,00 em 10x de € 9,90 sem juros</p>',
        '<p class="price"><b>€ 90,00</b></p><p>9% de desconto no PIX</p><p>€ 99,00</p>',
        '<del>€ 120,00</del><p class="price">€ 90,00 à vista</p><p>ou € 99,00 a prazo</p>',
        '<p class="price">€ 99,00</p><p>no Pix: € 90,00</p>',
        '<p class="price">Cash price €90.00</p><p>Card price €99.00</p>',
        '<p class="price">€90.00 by bank transfer</p><p>€99.00</p>',
        '<p class="price">90,00 € bei Vorkasse</p><p>99,00 €</p>',
        '<p class="price">Members €90.00</p><p>Non-members €99.00</p>',
    ],
)
def test_the_price_for_any_buyer_beats_a_lower_one_on_terms(html, marked):
    assert [price for price, _ in read(html, marked)] == ["99.00"]


def test_the_ordinary_price_is_not_taken_for_the_lower_one_with_tax():
    html = shown('<p class="price">€90.00 by bank transfer</p><p>€99.00</p>')
    assert values(script(kettle(offers=offer("90.00"))) + html, "price", "tax") == [("99.00", None)]


def test_a_lone_price_on_terms_has_a_doubt_unless_the_markup_gives_the_ordinary_one():
    pix = '<p class="price">€ 90,00 no Pix</p><p>ou 10x de € 9,90</p>'
    assert read(pix) == read(pix, "90.00") == [("90.00", Doubt.TERMS.value)]
    assert read(pix, "99.00") == [("99.00", None)]
    assert read('<p class="price">Member price €90.00</p>', "90.00") == [("90.00", Doubt.TERMS.value)]


@pytest.mark.parametrize(
    "html",
    [
        '<p class="price">€ 90,00 à vista</p><p>ou 10x de € 9,00</p>',
        '<p class="price">€90.00</p><p>By bank transfer or card</p>',
        '<p class="price">€90.00</p><p>Cash on delivery</p>',
    ],
)
def test_a_way_of_paying_that_saves_nothing_sets_no_terms(html):
    assert read(html) == [("90.00", None)]


def select(*options, name="option[7]"):
    listed = "".join(f'<option value="{number}">{each}</option>' for number, each in enumerate(options, 1))
    return f'<p class="price">€90.00</p><select name="{name}"><option value="">Choose</option>{listed}</select>'


@pytest.mark.parametrize("marked", [None, "90.00"])
@pytest.mark.parametrize(
    ("html", "doubt"),
    [
        (select("Medium (+€14.00)", "Large (+€20.00)"), Doubt.OPTIONS.value),
        (select("Small ( -€5.00 )", "Large"), Doubt.OPTIONS.value),
        (select("L", "XL ( Add €2.00 )"), Doubt.OPTIONS.value),
        (select() + '<label><input type="radio" name="o">Large <b>(+14,00 €)</b></label>', Doubt.OPTIONS.value),
        (select("No gift wrap", "Gift wrap (+€3.00)"), None),
        (select("Post", "Express (+€9.00)", name="shipping"), None),
        (select("Age 3+", "Glasses +2.50"), None),
        ('<p class="price">From €90.00</p>', Doubt.RANGE.value),
        ('<p class="price">€90.00 – €120.00</p>', Doubt.RANGE.value),
    ],
)
def test_one_row_that_stands_for_several_prices_says_so(html, doubt, marked):
    assert read(html, marked) == [("90.00", doubt)]
