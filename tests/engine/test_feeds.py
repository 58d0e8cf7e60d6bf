"""Feeds, from the start page that shows one to the next week's changes."""

import random

import pytest

import crawler
from crawler.api.estimate import estimate
from tests.support.feeds import Shopify, WooCommerce, next_week, prices
from tests.support.simulator import SHOP
from tests.support.site import Reply, text


def changes(web):
    return sorted((row["change"], row["sku"]) for row in crawler.rows("changes", state=web.state) if row["sku"])


def test_a_catalogue_and_its_next_week_take_a_few_requests(web, shop):
    status = web.start(catalogue=True)
    assert (prices(web), status.gaps) == (shop.truth(), []) and len(web.log) <= 16
    row = next(crawler.rows(state=web.state))
    assert (row["url"], row["variant"], row["currency"], row["product_id"]) == (
        f"{SHOP}/products/tea-0",
        "100 g",
        "EUR",
        "1000",
    )
    shop.prices[7][1] = "99.00"
    del shop.prices[8]
    next_week(web)
    assert changes(web) == [("price", "T7-1"), ("removed", "T8-0"), ("removed", "T8-1")]
    assert len(web.log) <= 17 and "/products/tea-8" in web.paths()


def test_a_product_that_only_left_the_feed_stays(web, shop):
    web.start(catalogue=True)
    shop.unlisted = {8}
    next_week(web)
    assert (changes(web), prices(web)) == ([], shop.truth())


@pytest.mark.parametrize("answer", [Reply("", 500), Reply("", 403), "<h1>Password</h1>", text('{"products": 1}')])
@pytest.mark.parametrize("page", [1, 2])
def test_a_feed_that_breaks_off_gives_way_to_the_pages(web, shop, answer, page):
    shop.broken = {page: answer}
    web.start(catalogue=True, retries=0)
    assert prices(web) == shop.truth() and "so the pages were read" in web.summary()


def test_an_answer_of_another_form_is_named_with_what_it_lacks(web):
    shop = Shopify(SHOP)
    shop.broken = {1: text('{"items": []}', "application/json")}
    web.serve(shop.routes)
    web.start(catalogue=True, retries=0)
    assert "is not a list of products (KeyError('products'))" in web.summary()


def test_a_feed_that_the_pages_contradict_leaves_no_price_behind(web, shop):
    shop.feed_factor, shop.gone = 0.8, {9}
    web.start(catalogue=True)
    assert prices(web) == {sku: price for sku, price in shop.truth().items() if not sku.startswith("T9-")}


def test_variants_that_a_feed_names_and_never_prices_come_from_their_pages(web):
    shop = WooCommerce(SHOP)
    feed = shop.feed
    shop.feed = lambda path, query: text("[]") if "type" in query else feed(path, query)
    web.serve(shop.routes)
    assert (web.start(catalogue=True).gaps, prices(web)) == ([], shop.truth())


def test_a_feed_obeys_robots_txt_and_the_users_filters(web, shop):
    shop.routes["/robots.txt"] = text("User-agent: *\nDisallow: /products/tea-2$")
    web.start(catalogue=True, exclude="tea-3$", collect=r"tea-\d$")
    assert {sku[:-2] for sku in prices(web)} == {f"T{n}" for n in (0, 1, 4, 5, 6, 7, 8, 9)}


@pytest.mark.parametrize("options", [{"no_feeds": True}, {}])
def test_a_feed_that_is_unwanted_or_forbidden_is_left_alone(web, shop, options):
    if not options:
        shop.routes["/robots.txt"] = text(f"User-agent: *\nDisallow: /*{shop.in_feed_address}")
    web.start(catalogue=True, **options)
    assert prices(web) == shop.truth() and not [path for path in web.paths() if shop.in_feed_address in path]


def test_a_whole_crawl_sees_every_page_and_lends_its_barcodes_to_quick_ones(web, shop):
    web.start()
    whole = [(row["sku"], row["gtin"]) for row in crawler.rows(state=web.state)]
    assert "/about" in web.paths() and all(gtin for _, gtin in whole)
    for _ in range(2):
        next_week(web, catalogue=True)
        assert [(row["sku"], row["gtin"]) for row in crawler.rows(state=web.state)] == whole
        assert changes(web) == [] and len(web.log) <= 16


def test_a_new_login_for_another_shop_costs_this_one_no_barcode(web, shop):
    web.serve({"/": "<h1>Other</h1>"}, "http://other.test")
    web.start([SHOP, "http://other.test"])
    next_week(web, catalogue=True, hosts={"other.test": {"cookie": "session=2"}})
    assert {bool(row["gtin"]) for row in crawler.rows(state=web.state)} == {True}


@pytest.mark.parametrize(("field", "value"), [("origin", "Assam"), ("brand", "Assam")])
def test_a_field_gets_the_pages_that_it_needs(web, shop, field, value):
    web.start(catalogue=True, field={field: "i"})
    assert {row[field] for row in crawler.rows(state=web.state)} == {value} and prices(web) == shop.truth()


def test_a_crawl_that_is_stopped_anywhere_gives_the_same_rows(web, shop):
    chance = random.Random(1)
    web.stop_when = lambda: chance.random() < 0.3
    status = web.start(catalogue=True)
    while status.state == "paused":
        status = crawler.resume(state=web.state)
    assert prices(web) == shop.truth() and len(web.paths()) == len(set(web.paths())) <= 15


@pytest.mark.parametrize("platform", [Shopify, WooCommerce])
def test_an_estimate_is_near_what_the_catalogue_takes(serve, platform, tmp_path):
    site = serve({})
    site.routes |= platform(site.url).routes
    found = estimate(site.url, delay=0)
    assert (found.platform, found.feed, found.products) == (platform.__name__, True, 30) and len(site.log) <= 15
    site.log.clear()
    crawler.start(site.url, state=tmp_path / "state", delay=0, catalogue=True, workers=1)
    assert abs(found.requests - len(site.log)) <= 3
    found = estimate(site.url, delay=0, no_feeds=True)
    assert (found.feed, found.products, found.source) == (
        False,
        30,
        "sitemap",
    ) and 30 < found.recrawl_requests < found.requests <= 40
