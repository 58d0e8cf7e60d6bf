"""A shop gets the same requests in a joint crawl as in its own."""

import pytest

import crawler
from tests.engine.test_catalogue import listing, shop, tiles, word
from tests.support.simulator import SHOP
from tests.support.site import links, product

OTHER = "http://other.test"


def week(web, state, starts, **options):
    """Returns the shop's requests and rows."""
    web.log.clear()
    crawler.start(starts, state=state, delay=1, retries=0, **options)
    rows = [(row["url"], row["price"]) for row in crawler.rows(state=state) if row["url"].startswith(SHOP)]
    return [hit.path for hit in web.log if hit.url.startswith(SHOP)], rows


@pytest.mark.parametrize("mapped", [0, 30])
def test_a_rival_with_the_same_pages_and_links_to_the_shop_changes_no_request(web, tmp_path, mapped):
    routes = shop(30, mapped=mapped) | {"/secret": product("Secret")}
    rival = shop(36)
    rival["/"] += links(f"{SHOP}/secret") + tiles(f"https://www.shop.test/sale/{word(n)}" for n in range(9))
    web.serve(rival, OTHER)
    for is_down in False, False, True, False, False:
        if is_down:
            del web.sites[SHOP]
            assert week(web, web.state, [OTHER, SHOP], catalogue=True)[1] == []
            continue
        web.serve(routes)
        joint = week(web, web.state, [OTHER, SHOP], catalogue=True)
        assert joint == week(web, tmp_path / "own", [SHOP], catalogue=True) and len(joint[1]) == 30


def test_a_link_between_two_hosts_of_one_owner_is_followed(web):
    web.serve({"/": links("http://outlet.shop.test/mug")})
    web.serve({"/": "Outlet", "/mug": product("Mug")}, "http://outlet.shop.test")
    web.start([SHOP, "http://outlet.shop.test"])
    assert web.names() == ["Mug"]


def test_a_product_leaves_its_category_although_a_rival_is_down(web):
    items = [f"/product/{word(n)}" for n in range(4)]
    routes = listing("/tea", items) | {path: product(path) for path in items}
    site = web.serve(routes)
    web.serve(routes, OTHER)
    web.start([f"{SHOP}/tea", f"{OTHER}/tea"], category=True, retries=0)
    site["/tea"] = tiles(items[1:])
    del web.sites[OTHER]
    crawler.recrawl(state=web.state)
    assert web.names() == items[1:]
