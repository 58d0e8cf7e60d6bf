import pytest

from crawler.extract.document import Document
from crawler.products import reader
from tests.support.products import kettle, script, shown, values

PRICE = '<p class="price">€40.00</p>'


@pytest.mark.parametrize(
    "path, role",
    [
        ("/", (True, "/kettle?products_id=19")),
        ("/kettle/reviews/", (True, "/kettle?products_id=19")),
        ("/index.php?main_page=product_reviews&products_id=19", (True, "/kettle?products_id=19")),
        ("/kettle?view=quick-view", (True, "/kettle?products_id=19")),
        ("/print/kettle", (False, None)),
        ("/kettle", (False, None)),
        ("/?product=kettle", (False, None)),
    ],
)
def test_a_secondary_page_names_the_products_own(path, role):
    html = script(kettle()) + shown(f'{PRICE}<a href="/kettle?products_id=19">Kettle</a>')
    observation = reader.observe(Document(f"http://shop.test{path}", html.encode(), "charset=utf-8"), {})
    address = observation.address and observation.address.removeprefix("http://shop.test")
    assert (observation.is_secondary, address) == role


def test_a_listing_that_the_platform_declares_gives_no_product():
    assert values(shown(PRICE).replace("<body", '<body class="catalog-category-view"'), "name") == []


@pytest.mark.parametrize(
    "html, number",
    [
        ('<input name="product_id" value="42"><div class="related"><input name="product_id" value="7"></div>', "42"),
        ('<input name="product_id" value="42"><input name="product_id" value="7">', None),
    ],
)
def test_the_product_id_is_that_of_the_pages_own_form(html, number):
    assert values(shown(PRICE + html), "product_id") == [number]
