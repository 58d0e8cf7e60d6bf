"""Products without a trail, which take the category of a listing."""

import random

import pytest

import crawler
from tests.support.simulator import SHOP
from tests.support.site import Reply, links, product, redirect, text


def listing(path, *hrefs):
    *above, own = path.split(" > ")
    steps = "".join(f'<li><a href="/{level}">{level}</a></li>' for level in above)
    trail = f'<ul class="breadcrumbs"><li><a href="/">Home</a></li>{steps}<li><strong>{own}</strong></li></ul>'
    tiles = "".join(f'<article><a href="{href}"><img src="/x.jpg">Item {href}</a> €10.00</article>' for href in hrefs)
    return f"<title>{own}</title>{trail}<main><h1>{own}</h1><div>{tiles}</div></main>"


def shop():
    lists = {
        "/bags": listing("Gear > Bags", "/p/0", "/old/1", "/bags/p/2", "/p/3"),
        "/gear": listing("Gear", "/p/0", "/p/1", "/p/2", "/p/4"),
        "/specials": listing("Specials", "/p/0", "/p/4", "/p/5"),
    }
    pages = {f"/p/{n}": product(f"Item {n}") for n in range(6)} | {"/p/3": product("Item 3", category="Luggage")}
    return {"/": links(*lists), "/old/1": redirect("/p/1"), "/bags/p/2": pages["/p/2"], **lists, **pages}


TRUE = ["Gear > Bags", "Gear > Bags", "Gear > Bags", "Luggage", "Gear", None]


def categories(web):
    return [row["category"] for row in crawler.rows(state=web.state)]


@pytest.mark.parametrize("seed", range(3))
def test_the_deepest_listing_gives_the_category_in_any_order_of_fetching(web, seed):
    web.latency = random.Random(seed).random
    assert (web.crawl(shop()).with_category, categories(web)) == (5, TRUE)
    assert next(crawler.rows(state=web.state))["source"] == "json-ld; listing: category"


@pytest.mark.parametrize("copy", ["/bags/p/2", "/p/2?from=bags"])
def test_a_tile_that_is_not_followed_gives_its_category_to_the_page_that_it_copies(web, copy):
    routes = shop() | {"/bags": listing("Gear > Bags", "/p/0", "/p/1", copy, "/p/3")}
    web.crawl(routes | {"/robots.txt": text(f"User-agent: *\nDisallow: {copy}")})
    assert copy not in web.paths() and categories(web) == TRUE


def test_a_recrawl_that_follows_no_copy_and_no_redirect_keeps_their_categories(web):
    routes = shop() | {"/bags": listing("Gear > Bags", "/p/0", "/old/1", "/copy-of-2", "/p/3")}
    web.crawl(routes | {"/copy-of-2": routes["/p/2"]})
    for _ in range(2):
        crawler.recrawl(state=web.state, exclude="old|copy")
        assert categories(web) == TRUE


def test_a_better_listing_that_a_resume_finds_replaces_the_first(web):
    routes = shop() | {"/": links("/gear")}
    routes["/p/4"] += links("/more")
    routes["/more"] = links("/bags")
    web.crawl(routes, max_pages=6)
    assert set(categories(web)) == {"Gear"}
    web.resume(max_pages=99)
    assert categories(web) == TRUE[:5]


def test_a_category_stays_while_its_listing_cannot_be_read_and_goes_when_that_drops_the_product(web):
    routes = web.serve(shop())
    web.start(SHOP, retries=0)
    routes["/bags"] = Reply("", 500)
    for _ in range(2):
        crawler.recrawl(state=web.state)
        assert categories(web)[0] == "Gear > Bags"
    routes["/bags"] = listing("Gear > Bags", "/p/1", "/p/2", "/p/3")
    crawler.recrawl(state=web.state)
    assert categories(web) == ["Gear", *TRUE[1:]]


def test_a_listing_whose_other_products_all_name_another_category_gives_none(web):
    pages = {f"/p/{n}": product(f"Item {n}", category="Gear > Bags") for n in (1, 2, 3)}
    routes = {"/": links("/bags"), "/bags": listing("Bags", "/p/0", *pages), "/p/0": product("Item 0"), **pages}
    web.crawl(routes)
    assert categories(web) == [None, "Gear > Bags", "Gear > Bags", "Gear > Bags"]
    routes["/bags"] = listing("Gear", "/p/0", *pages)
    web.serve(routes)
    crawler.recrawl(state=web.state)
    assert categories(web)[0] == "Gear"


def test_a_product_that_is_read_only_by_way_of_its_brand_has_its_listings_category(web):
    steps = '<li><a href="/">Home</a><li><a href="/list?manufacturers_id=2">Acme</a><li>Item 5'
    trail = f'<ul class="breadcrumbs">{steps}</ul>'
    page = '<link rel="canonical" href="/item?id=5">' + trail + product("Item 5")
    by_brand, by_category = "/item?manufacturers_id=2&id=5", "/item?cPath=2&id=5"
    routes = {"/": links("/bags", by_brand), "/bags": listing("Bags", by_category, "/p/1", "/p/2"), by_brand: page}
    routes |= {"/robots.txt": text("User-agent: *\nDisallow: /item?cPath\nDisallow: /item?id")}
    web.crawl(routes | {f"/p/{n}": product(f"Item {n}") for n in (1, 2)})
    assert categories(web) == ["Bags"] * 3
