"""A recrawl of a catalogue takes the route that the last run found, and --quick lets tiles speak for their pages."""

import random
import shutil
from types import SimpleNamespace

import pytest

import crawler
from tests.engine.test_sites_stand_alone import interrupted
from tests.support.grocer import Grocer
from tests.support.simulator import SHOP, Request
from tests.support.site import Reply, links, product, redirect, text

EITHER = pytest.mark.parametrize("quick", [False, True], ids=["plain", "quick"])
SHOPS = {"shelves": {}, "a list of everything": {"lists_all": True}, "a stale sitemap": {"mapped": True}}


def begun(web, **traits):
    shop = Grocer(web, **traits)
    web.start(catalogue=True)
    return shop


def next_week(web, **options):
    web.log.clear()
    web.time += 7 * 86400
    status = crawler.recrawl(state=web.state, **options)
    assert status.state == "finished"
    return status


def column(web, name):
    return {row["sku"]: row[name] for row in crawler.rows(state=web.state)}


def changes(web):
    rows = crawler.rows("changes", state=web.state)
    return sorted((row["change"], row["sku"]) for row in rows if row["change"] != "content")


def jams_read(web):
    return {int(path.rpartition("-")[2]) for path in web.paths() if "/jam-" in path}


@pytest.mark.parametrize(("traits", "listings"), [({}, 8), ({"lists_all": True}, 7)])
def test_an_unchanged_shop_costs_its_products_its_listings_and_two_retries(web, traits, listings):
    begun(web, **traits)
    first = [row | {"fetched_at": None} for row in crawler.rows(state=web.state)]
    asked = set()
    for _ in range(3):
        next_week(web)
        assert len(web.paths()) == 1 + 40 + listings + 2 and changes(web) == []
        asked.update(web.paths())
    assert [row | {"fetched_at": None} for row in crawler.rows(state=web.state)] == first
    assert len(asked) == 1 + 40 + listings + 2 * 3


@EITHER
@pytest.mark.parametrize("traits", SHOPS.values(), ids=SHOPS)
def test_each_change_is_found_wherever_it_is(web, traits, quick):
    shop = Grocer(web, **traits)
    shop.shelves["empty"] = []
    web.start(catalogue=True)
    next_week(web, quick=quick)
    for n, shelf in (101, "shelfb"), (102, "empty"), (103, "empty"), (104, "new"), (105, "new"):
        shop.add(n, shelf)
    for n in range(106, 109):
        shop.add(n, "shelfd")  # which gets a third page
    shop.prices[31][0], shop.prices[20][1] = "1.99", "35.00"
    shop.remove(5)
    next_week(web, quick=quick)
    new = [("new", f"J{n}-S") for n in range(101, 109)]
    assert changes(web) == [*new, ("price", "J20-L"), ("price", "J31-S"), ("removed", "J5-S")]
    assert column(web, "price") == shop.truth()


@EITHER
def test_a_category_is_spared_while_its_link_says_that_it_is_empty(web, quick):
    shop = Grocer(web)
    shop.shelves["empty"], shop.counts = [], True
    web.start(catalogue=True)
    next_week(web, quick=quick)
    assert "/shelf/empty" not in web.paths()
    shop.add(101, "empty")
    next_week(web, quick=quick)
    assert changes(web) == [("new", "J101-S")]


@EITHER
@pytest.mark.parametrize("moved", [{"folder": "ware"}, {"shelf_folder": "c"}, {"folder": "p", "shelf_folder": "c"}])
def test_a_redesign_loses_no_product(web, quick, moved):
    shop = begun(web)
    vars(shop).update(moved)
    shop.add(101, "shelfc")
    for expected in [("new", "J101-S")], []:
        next_week(web, quick=quick)
        assert column(web, "price") == shop.truth() and changes(web) == expected


@EITHER
def test_listings_that_were_spared_are_read_when_the_list_of_everything_goes(web, quick):
    shop = begun(web, lists_all=True)
    next_week(web, quick=quick)
    shop.lists_all = False
    for n, shelf in enumerate(shop.shelves, 101):
        shop.add(n, shelf)
    next_week(web, quick=quick)
    assert column(web, "price") == shop.truth()


@EITHER
def test_a_product_that_is_left_only_at_its_spared_address_is_not_removed(web, quick):
    shop = begun(web, shelves=1, size=2)
    shop.folder = "sale"
    next_week(web, quick=quick)
    assert column(web, "price") == shop.truth() and changes(web) == []


def test_quick_reads_variants_and_a_rotating_audit_and_keeps_the_time_of_each_page(web):
    begun(web)
    times, audited = column(web, "fetched_at"), []
    for _ in range(3):
        status = next_week(web, quick=True)
        audited += jams_read(web) - {0, 10, 20, 30}
        assert jams_read(web) > {0, 10, 20, 30} and status.kept == 34 and changes(web) == []
    assert len(set(audited)) == len(audited) == 6
    assert sum(time == times[sku] for sku, time in column(web, "fetched_at").items()) == 30
    next_week(web)
    assert len(jams_read(web)) == 40


def test_a_tile_signals_a_change_and_supplies_no_value(web):
    shop = begun(web)
    shop.tile_prices[7] = "1.00"
    for _ in range(2):  # it goes on lacking the known price
        next_week(web, quick=True)
        assert 7 in jams_read(web) and changes(web) == []


def test_every_page_is_read_if_the_audit_finds_what_a_tile_hid(web):
    shop = begun(web)
    shop.tile_prices = {n: prices[0] for n, prices in shop.prices.items()}
    for prices in shop.prices.values():
        prices[0] = "2.00"
    assert next_week(web, quick=True).gaps == []
    assert column(web, "price") == shop.truth()


@pytest.mark.parametrize(("shows_stock", "sold_out"), [(False, {3}), (True, set()), (True, {3})])
def test_stock_counts_as_checked_only_where_tiles_were_seen_to_show_it(web, shows_stock, sold_out):
    shop = Grocer(web, shows_stock=shows_stock)
    shop.sold_out = sold_out
    web.start(catalogue=True)
    shop.sold_out = sold_out | {17} if shows_stock else sold_out
    gaps = next_week(web, quick=True).gaps
    assert changes(web) == [("availability", "J17-S")] * shows_stock
    assert any("stock" in gap for gap in gaps) != bool(shows_stock and sold_out)
    assert "products may be missing" not in web.summary()


def test_quick_serves_a_category_and_a_whole_crawl_too(web, tmp_path):
    shop = Grocer(web)
    for web.state, path, options in (tmp_path / "a", "/shelf/shelfb", {"category": True}), (tmp_path / "b", "/", {}):
        web.start(SHOP + path, **options)
        whole = len(web.paths())
        shop.prices[13][0] = f"{whole}.00"
        assert next_week(web, quick=True).kept >= 6 and changes(web) == [("price", "J13-S")]
    next_week(web)
    assert sum(path.startswith("/help/") for path in web.paths()) == 7


def test_products_only_leaves_the_route_and_the_latest_stock_to_the_next_run(web):
    shop = begun(web)
    shop.sold_out = {3}
    next_week(web, products_only=True)
    assert all("/jam/" in path for path in web.paths()) and changes(web) == [("availability", "J3-S")]
    read_at = column(web, "fetched_at")
    next_week(web, quick=True)
    assert 3 in jams_read(web) and len(jams_read(web)) == 1 + 4 + 2 and changes(web) == []  # variants, and the audit
    kept = {sku for sku, time in column(web, "fetched_at").items() if time == read_at[sku]}
    assert len(kept) == 40 - len(jams_read(web))


def test_quick_reads_a_page_whose_change_only_products_only_has_seen(web):
    shop = begun(web)
    before = shop.prices[13][0]
    shop.prices[13][0] = "99.00"
    next_week(web, products_only=True)
    shop.prices[13][0] = before
    next_week(web, quick=True)
    assert 13 in jams_read(web) and changes(web) == [("price", "J13-S")]


@pytest.mark.parametrize("seed", range(4))
def test_a_recrawl_that_is_killed_at_random_points_gives_the_rows_of_an_unbroken_one(web, tmp_path, seed):
    chance = random.Random(seed)
    shop = begun(web, shelves=3, size=8, shows_stock=seed < 2, **chance.choice(list(SHOPS.values())))
    web.latency = lambda: chance.uniform(0.01, 0.2)
    broken, unbroken = web.state, tmp_path / "unbroken"
    shutil.copytree(broken, unbroken)
    for week, quick in enumerate(chance.sample([False, True, True], 3)):
        shop.add(100 + week, chance.choice([*shop.shelves]))
        shop.prices[chance.choice(sorted(shop.prices))][0] = f"{50 + week}.00"
        shop.remove(chance.choice(sorted(shop.prices)))
        shop.sold_out = set(chance.sample(sorted(shop.prices), 3))
        options = {"quick": quick, "concurrency": 1}
        status = interrupted(web, chance, lambda options=options: crawler.recrawl(state=broken, **options))
        assert (status.state, status.gaps) == ("finished", crawler.recrawl(state=unbroken, **options).gaps)
        for table in "products", "changes":
            one, other = (
                [
                    row | {"fetched_at": None}
                    for row in crawler.rows(table, state=each)
                    if row.get("change") != "content"
                ]
                for each in (broken, unbroken)
            )
            assert one == other
        assert column(web, "price") == shop.truth()


def test_the_time_left_goes_by_the_route_and_the_known_crawl_delay(web):
    Grocer(web)
    web.sites[SHOP]["/robots.txt"] = text("User-agent: *\nCrawl-delay: 5")
    web.start(catalogue=True)
    web.log.clear()
    web.stop_when = lambda: len(web.paths()) == 3
    paused = crawler.recrawl(state=web.state, quick=True)
    web.resume()
    assert (paused.requests_left, paused.seconds_left) == (len(web.paths()) - 3, 5 * (len(web.paths()) - 3))


def test_an_estimate_goes_by_the_last_crawl(web):
    begun(web, lists_all=True)
    first = len(web.log)
    found = crawler.estimate(SHOP, state=web.state, delay=0)
    assert (found.source, found.products, found.requests) == ("crawl", 40, first)
    for quick in False, True:
        found = crawler.estimate(SHOP, state=web.state, delay=0)
        next_week(web, quick=quick)
        assert 0 <= (found.quick_requests if quick else found.recrawl_requests) - len(web.log) <= 3


def test_plans_work_in_either_database(serve, state):
    shop = Grocer(SimpleNamespace(serve=lambda routes, origin: None), shelves=2, size=8, shows_stock=True)
    shop.sold_out = {3}
    site = serve({"*": lambda hit: shop.answer(Request(SHOP + hit.path, {}, 0))})
    crawler.start(site.url, state=state, catalogue=True, delay=0, workers=1)
    assert crawler.estimate(site.url, state=state, delay=0).source == "crawl"
    shop.prices[7][0] = "1.00"
    assert crawler.recrawl(state=state, quick=True).kept >= 11
    assert {row["sku"]: row["price"] for row in crawler.rows(state=state)} == shop.truth()


def test_a_new_product_gets_its_category_where_only_listings_name_one(web):
    shop = Grocer(web, lists_all=True)
    shop.names_category = False
    web.start(catalogue=True)
    for n, shelf in enumerate(shop.shelves, 101):
        shop.add(n, shelf)
    next_week(web)
    assert [column(web, "category")[f"J{n}-S"] for n in range(101, 105)] == list(shop.shelves)


@EITHER
def test_products_that_return_after_weeks_are_found_although_the_sitemap_never_dropped_them(web, quick):
    shop = begun(web, lists_all=True, mapped=True, shelves=8)
    prices, shelves = dict(shop.prices), shop.shelves
    for n in range(1, 8):
        shop.remove(n)
    for _ in range(3):
        next_week(web, quick=quick)
    shop.prices, shop.shelves = prices, shelves
    next_week(web, quick=quick)
    assert column(web, "price") == shop.truth()


@pytest.mark.parametrize("meanwhile", [Reply("not found", 404), redirect("/")])
def test_a_product_that_returns_is_found_although_the_link_to_it_never_went(web, meanwhile):
    pages = {f"/{name}": product(name) for name in ("Sofa", "Candle", "Kettle", "Tray")}
    others = {"/about": "About", "/help": "Help"}
    routes = {"/": links(*pages, *others), **pages, **others}
    web.crawl(routes, catalogue=True)
    web.serve(routes | {"/Sofa": meanwhile})
    for _ in range(3):
        crawler.recrawl(state=web.state)
    web.serve(routes)
    crawler.recrawl(state=web.state)
    assert [row["name"] for row in crawler.rows("changes", state=web.state, only="restock")] == ["Sofa"]
