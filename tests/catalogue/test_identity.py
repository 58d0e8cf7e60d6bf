from dataclasses import replace

import pytest

from crawler.catalogue.identity import sightings
from crawler.model.products import Product

KETTLE = Product(name="Kettle", price="40", sku="K-100")
BARE = replace(KETTLE, sku=None)


def rows(*pages):
    """Each page is its products, its path and the path of its canonical link."""
    site = "http://shop.test"
    seen = [sightings(products, site + path, canonical and site + canonical) for products, path, canonical in pages]
    return len({each.identity for page in seen for each in page})


def test_one_product_under_several_addresses_is_one_row():
    assert rows(([KETTLE], "/a", None), ([replace(KETTLE, category="Sale")], "/sale/a", None)) == 1
    assert rows(([BARE], "/a", "/a"), ([BARE], "/sale/a", "/a")) == 1


@pytest.mark.parametrize("sku", [None, "1", "SKU", "12345", "XXXX", "default"])
def test_a_placeholder_or_a_shared_canonical_link_merges_nothing(sku):
    one = replace(KETTLE, sku=sku)
    assert rows(([one], "/a", "/all"), ([replace(one, price="50")], "/b", "/all")) == 2
    assert rows(([one], "/a", "/"), ([one], "/b", "/")) == 2


def test_products_with_other_names_never_merge():
    assert rows(([KETTLE], "/a", "/a"), ([replace(KETTLE, name="Pot")], "/b", "/a")) == 2


@pytest.mark.parametrize(
    "variants",
    [
        [replace(KETTLE, sku="K-S"), replace(KETTLE, sku="K-L")],
        [replace(BARE, variant="S"), replace(BARE, variant="L")],
        [KETTLE, replace(KETTLE, price="50")],
    ],
)
def test_variants_are_the_same_rows_whichever_the_page_shows_first(variants):
    assert rows((variants, "/a?v=1", None), (variants[::-1], "/a?v=2", None)) == 2


def test_a_barcode_given_only_for_the_shown_variant_makes_no_new_row():
    small, large = replace(KETTLE, sku="K-S"), replace(KETTLE, sku="K-L")
    pages = [replace(small, gtin="40123455"), large], [replace(large, gtin="40123462"), small]
    assert rows((pages[0], "/a?v=1", None), (pages[1], "/a?v=2", None)) == 2
