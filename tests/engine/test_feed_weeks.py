"""A shop with a feed over several weeks: products that move, change or go, and weeks in which requests fail."""

import json
import random
from contextlib import suppress
from dataclasses import replace

import pytest

import crawler
from tests.support.feeds import Magento, Shopify, WooCommerce, next_week, prices
from tests.support.simulator import SHOP
from tests.support.site import Reply, links, product, redirect, text

OTHER = "http://other.test"
ERROR = Reply("error", 500)


def changes(web):
    rows = crawler.rows("changes", state=web.state)
    return sorted((row["change"], row["sku"]) for row in rows if row["change"] not in ("content", "not_checked"))


def barcodes(web):
    return {row["sku"]: row["gtin"] for row in crawler.rows(state=web.state) if row["shop"] == "shop.test"}


def product_pages(web):
    return [path for path in web.paths() if "/tea-" in path]


def rewritten(reply, *pairs):
    reply = reply if isinstance(reply, Reply) else Reply(reply)
    for old, new in pairs:
        reply = replace(reply, body=reply.body.replace(old, new))
    return reply


def fail(shop, is_failing):
    shop.routes["*"] = lambda request: ERROR if is_failing(request.path) else shop.answer(request)


@pytest.fixture
def shop(web):
    """A small one, of the platform whose feed gives products and their variants apart."""
    made = WooCommerce(SHOP, 10)
    made.routes = web.serve(made.routes)
    return made


@pytest.mark.parametrize("seed", range(4))
def test_no_week_has_a_false_change_whatever_fails(web, seed):
    chance = random.Random(seed)
    shop = [Shopify, WooCommerce, Magento][seed % 3](SHOP, 8)
    shop.at_once = 5
    shop.routes = web.serve(shop.routes)
    web.serve({"/": product("Pen")}, OTHER)
    web.latency = chance.random
    web.start([SHOP, OTHER], retries=0)
    told, codes = shop.truth(), barcodes(web)
    for week in range(1, 8):
        is_last = week == 7
        n = chance.choice(sorted(shop.prices))
        shop.prices[n][1] = f"{60 + week}.00"
        if chance.random() < 0.3:
            del shop.prices[n]
        parts = [shop.in_feed_address, "page=2", "Page%3A2", "type=variation", "/", "nothing", "nothing"]
        failing = [chance.choice(parts), *(f"tea-{n}" for n in chance.sample(range(8), 3))]
        fail(shop, lambda path, parts=() if is_last else failing: any(part in path for part in parts))
        with suppress(crawler.CrawlError):
            next_week(web, catalogue=chance.random() < 0.7)
        truth = shop.truth()
        for row in crawler.rows("changes", state=web.state):
            if row["change"] == "removed":
                assert row["sku"] not in truth and told.pop(row["sku"])
            elif row["change"] not in ("content", "not_checked"):
                assert (row["change"], row["old"], row["new"]) == ("price", told[row["sku"]], truth[row["sku"]])
                told[row["sku"]] = row["new"]
        assert barcodes(web).items() <= codes.items()
    assert told == truth


@pytest.mark.parametrize("gone", [Reply("", 410), redirect("/nowhere")])
def test_a_page_that_is_gone_beats_a_cached_feed_for_as_long_as_that_lists_it(web, shop, gone):
    web.start(retries=0)
    shop.routes["/products/tea-8"] = gone
    next_week(web)
    assert changes(web) == [("removed", "T8-0"), ("removed", "T8-1")]
    for answer in gone, ERROR, gone:
        shop.routes["/products/tea-8"] = answer
        next_week(web, catalogue=True)
        assert changes(web) == []
    del shop.routes["/products/tea-8"]
    next_week(web)
    assert changes(web) == [("new", "T8-0"), ("new", "T8-1")]


@pytest.mark.parametrize("catalogue", [True, False])
@pytest.mark.parametrize("failing", ["/products/tea-5", "/"])
def test_a_feed_that_errs_on_a_product_does_not_stand_in_while_its_page_fails(web, shop, catalogue, failing):
    page = shop.page
    shop.page = lambda n: page(n).replace("45.00", "39.00")
    web.serve({"/": product("Pen")}, OTHER)
    web.start([SHOP, OTHER], retries=0)
    for part in failing, failing, "nothing":
        fail(shop, lambda path, part=part: part in path)
        next_week(web, catalogue=catalogue)
        assert changes(web) == []
    assert prices(web)["T5-1"] == "39.00"


def test_a_first_week_in_which_neither_feed_nor_page_gives_a_price_invents_no_price_change(web):
    shop = WooCommerce(SHOP, 4)
    shop.routes = web.serve(shop.routes)
    fail(shop, lambda path: "type=variation" in path or "tea-2" in path)
    assert web.start(catalogue=True, retries=0).gaps
    fail(shop, lambda _: False)
    next_week(web)
    assert changes(web) == [("new", "T2-0"), ("new", "T2-1")]


@pytest.mark.parametrize(("platform", "old_address"), [(WooCommerce, redirect("/")), (Magento, ERROR)])
def test_new_permalinks_cost_no_request_for_each_product_and_no_barcode(web, platform, old_address):
    shop = platform(SHOP)
    routes = web.serve(shop.routes)
    web.start(retries=0)
    before = barcodes(web)

    def moved(request):
        if request.path.startswith("/products/"):
            return old_address
        reply = shop.answer(replace(request, url=request.url.replace("/teas/", "/products/")))
        return rewritten(reply, ("products/tea-", "teas/tea-"))

    routes["*"] = moved
    del routes["/sitemap.xml"]
    for _ in range(2):
        status = next_week(web, catalogue=True)
        assert (barcodes(web), changes(web), status.gaps) == (before, [], []) and len(product_pages(web)) <= 8


@pytest.mark.parametrize(
    ("edits", "is_same"),
    [
        ([("Tea 7", "Finest Tea 7")], True),
        ([("T7-", "N7-")], False),
        ([("T7-1", "N7-1")], False),
        ([("T7-", "N7-"), ("Tea 7", "Tea 7 Mk II")], False),
        ([("T7-", "N7-"), ("1007", "2007")], False),
    ],
)
@pytest.mark.parametrize("platform", [Shopify, WooCommerce])
def test_a_barcode_stays_with_its_model_and_not_with_its_address(web, platform, edits, is_same):
    shop = platform(SHOP, 10)
    shop.routes = web.serve(shop.routes)
    web.start()
    old = barcodes(web)["T7-1"]
    edits = edits if is_same else [*edits, (old, "4006381333931")]
    shop.routes["*"] = lambda request: rewritten(shop.answer(request), *edits)
    for _ in range(2):
        next_week(web, catalogue=True)
        assert (old in barcodes(web).values()) == is_same


@pytest.mark.parametrize("starts", [("/tea/", "/coffee/"), ("/", "/coffee/"), ("/coffee/", "/")])
@pytest.mark.parametrize("coffee_feed", ["good", "none", "wrong"])
def test_two_shops_in_folders_of_one_host_are_both_read(web, starts, coffee_feed):
    folder = next(each for each in starts if each != "/coffee/")
    tea, coffee = WooCommerce(SHOP + folder[:-1]), WooCommerce(f"{SHOP}/coffee", 5)
    coffee.head = "" if coffee_feed == "none" else coffee.head
    coffee.feed_factor = 0.5 if coffee_feed == "wrong" else 1

    def answer(request):
        shop, top = (coffee, "/coffee/") if request.path.startswith("/coffee/") else (tea, folder)
        reply = shop.answer(replace(request, url=request.url.replace(SHOP + top, SHOP + "/")))
        if shop is coffee:
            more = links(*(f"/products/tea-{n}" for n in range(5)))
            reply = rewritten(reply, ("Tea", "Coffee"), ('"T', '"C'), ("</ul>", f"</ul>{more}"))
        return rewritten(reply, ('href="/', f'href="{top}'))

    web.serve({"*": answer})
    web.start([SHOP + each for each in starts], catalogue=True)
    assert prices(web) == tea.truth() | {f"C{sku[1:]}": price for sku, price in coffee.truth().items()}
    assert len([path for path in product_pages(web) if "coffee" not in path]) <= 8


@pytest.mark.parametrize("catalogue", [True, False])
def test_a_clone_of_a_shop_in_a_folder_keeps_its_own_prices(web, catalogue):
    retail, trade = WooCommerce(SHOP, 4), WooCommerce(f"{SHOP}/trade", 4)
    trade.prices = {n: ["1.00", "2.00"] for n in trade.prices}

    def answer(request):
        if not request.path.startswith("/trade/"):
            return retail.answer(request)
        reply = trade.answer(replace(request, url=request.url.replace("/trade/", "/")))
        return rewritten(reply, ('href="/', 'href="/trade/'))

    web.serve({"*": answer})
    web.start([SHOP, f"{SHOP}/trade/"], catalogue=catalogue)
    rows = [(row["sku"], row["price"]) for row in crawler.rows(state=web.state)]
    assert rows == [*retail.truth().items(), *trade.truth().items()]


def test_what_a_feed_lacks_is_fetched_although_another_site_is_given_up(web, shop):
    shop.unlisted = {9}
    web.serve({"/": links("/a", "/b"), "*": Reply("closed", 503, {"Retry-After": "86400"})}, OTHER)
    web.start([SHOP, OTHER], catalogue=True)
    assert prices(web) == shop.truth()


@pytest.mark.parametrize("has_sitemap", [True, False])
def test_past_a_feeds_limit_only_the_products_that_it_lacks_cost_a_request(web, monkeypatch, has_sitemap):
    monkeypatch.setattr("crawler.products.platforms.shopify._MOST_PAGES", 2)
    shop = Shopify(SHOP, 50)
    routes = web.serve(shop.routes)
    if not has_sitemap:
        del routes["/sitemap.xml"]
        routes["/about"] = links(*(f"/products/tea-{n}" for n in range(50)))
    for crawl in lambda: web.start(catalogue=True), lambda: next_week(web):
        assert (crawl().gaps, prices(web)) == ([], shop.truth()) and len(product_pages(web)) <= 10 + 4


def test_all_sizes_that_a_shop_hides_are_sold_out_and_not_removed(web):
    shop = WooCommerce(SHOP, 6)
    web.serve(shop.routes)
    web.start(catalogue=True)
    feed = shop.feed

    def hiding(path, query):
        reply = feed(path, query)
        items = json.loads(reply.body)
        for item in items:
            if item["id"] == 1003:
                item |= {"variations": [], "type": "variable", "sku": "", "is_in_stock": False}
                item["prices"] |= {"price": "0", "regular_price": "0"}
            elif item.get("parent") == 1003:
                item |= {"is_in_stock": False, "variation": f"Size: {['100 g', '500 g'][item['id'] % 2]}"}
        return replace(text(json.dumps(items)), headers=reply.headers)

    page = shop.page
    shop.feed, shop.page = hiding, lambda n: page(n).replace("InStock", "OutOfStock") if n == 3 else page(n)
    next_week(web)
    assert changes(web) == [("availability", "T3-0"), ("availability", "T3-1")]
