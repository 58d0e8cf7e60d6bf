import pytest

from tests.support.products import kettle, offer, script, shown, values

TWO = '<div class="box"><p class="price a" id="first">€50.00</p><p class="price b">€40.00</p></div>'


def styled(css, html=TWO, opening="<style>"):
    return shown(html, before=f"{opening}{css}</style>")


@pytest.mark.parametrize(("css", "price"), [(".a", "40.00"), (".b", "50.00"), ("#first", "40.00")])
def test_a_price_that_a_rule_hides_is_not_taken(css, price):
    assert values(styled(css + "{display:none}"), "price", "regular_price", "doubt") == [(price, None, None)]


def test_a_price_that_a_rule_strikes_out_is_the_former_one_whatever_the_markup_says():
    page = styled(".a { color: red; text-decoration: red line-through }")
    for marked in "", script(kettle(offers=offer("50.00"))):
        assert values(marked + page, "price", "regular_price", "doubt") == [("40.00", "50.00", None)]


STOCK = '<p class="price">€40.00</p><div class="box"><p class="note md:shown"><b>Sold out</b></p></div>'


@pytest.mark.parametrize(
    "css",
    [
        ".other, .box > .note { visibility: hidden }",
        ".box p b { display: none }",
        "@charset 'utf-8'; /* .note { display: block } */ @media screen { .note { display: none } }",
        ".box .note { display: none } .note { display: block }",
        ".note { display: none !important } .box .note { display: block }",
        ".note { display: none } .gone .note, .note:hover { display: block }",
        ".note { display: none } @media print { .note { display: block } }",
        "@media (max-width: 9px) { .x { color: red } } .note:unknown { display: none } .note { display: none }",
    ],
)
def test_the_rule_that_wins_hides(css):
    assert values(styled(css, STOCK), "availability") == ["InStock"]


@pytest.mark.parametrize(
    "css",
    [
        ".gone .note { display: none }",
        ".note { display: none } .box .note { display: block }",
        r".note { display: none } @media (min-width: 768px) { .md\:shown { display: block } }",
        "@media (max-width: 600px) { .note { display: none } }",
        "@media print { .note { display: none } }",
        ".note::before, .note:empty { display: none }",
        ".gone { .note { display: none } }",
        "/* .note { display: none } */ }} .note {",
    ],
)
def test_what_some_visitor_sees_is_not_hidden(css):
    assert values(styled(css, STOCK), "availability") == ["OutOfStock"]


@pytest.mark.parametrize("opening", ['<style media="print">', "<noscript><style>"])
def test_a_sheet_for_other_visitors_hides_nothing(opening):
    page = styled(".note{display:none}", STOCK, opening).replace("</style>", "</style></noscript>")
    assert values(page, "availability") == ["OutOfStock"]


def test_an_elements_own_style_beats_a_rule():
    html = STOCK.replace('<p class="note', '<p style="display: block" class="note')
    assert values(styled(".note{display:none}", html), "availability") == ["OutOfStock"]


def test_prices_that_are_all_hidden_until_a_script_shows_one_are_read():
    both = '<p><span class="price">€48.00 incl. VAT</span><span class="price">€40.00 excl. VAT</span></p>'
    assert values(script(kettle()) + styled(".price{display:none}", both), "price") == ["48.00"]
