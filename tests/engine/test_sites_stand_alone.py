"""A site's rows and changes in a joint crawl are those of its own crawl, whatever happens beside it."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest
from stdnum import ean

import crawler
from crawler.api.status import status_report
from tests.support import feeds
from tests.support.simulator import SHOP
from tests.support.site import Reply, links, product, redirect, text

OTHER, THIRD = "http://other.test", "http://third.test"
MENU = links("/", "/about", "/help")
NAMES = [
    "Sofa", "Candle", "Kettle", "Tray", "Lamp", "Rug", "Vase", "Chair",
    "Mirror", "Clock", "Towel", "Jug", "Stool", "Bowl", "Spoon", "Quilt",
]  # fmt: skip
OUTAGES = {
    "refused": None,
    "asks for a day": Reply("closed", 503, {"Retry-After": "86400"}),
    "maintenance": "<title>Maintenance</title><h1>Down for maintenance</h1>",
    "notice": MENU + "<h1>Inventur</h1><p>Wir zählen unser Lager.</p>",
}


class KilledError(Exception):
    pass


class Rival:
    """A shop in two markets, which shares its names, codes and addresses with every other."""

    def __init__(self, origin, chance):
        self.origin, self.chance = origin, chance
        self.home = chance.choice(["", "/de"])
        self.start = f"{origin}{self.home}/"
        self.prices = {n: chance.randint(5, 900) for n in chance.sample(range(len(NAMES)), chance.randint(5, 13))}
        self.broken = set()

    def next_week(self):
        chance, known = self.chance, sorted(self.prices)
        for n in chance.sample(known, max(1, len(known) - 1) if chance.random() < 0.25 else 1):
            del self.prices[n]
        self.prices |= {chance.randrange(len(NAMES)): chance.randint(5, 900) for _ in range(2)}
        self.broken = set(chance.sample(known, 1))

    def routes(self):
        routes = {"/about": MENU + f"<p>About {self.origin}</p>", "/help": MENU + "<p>Help</p>"}
        for folder, language, currency, rate in ("", "en", "USD", 1), ("/de", "de", "EUR", 2):
            head = f'<html lang="{language}">' + MENU
            routes[f"{folder}/"] = head + links("/de/", *(f"{folder}/p/{n}" for n in self.prices))
            for n, price in self.prices.items():
                offer = {"@type": "Offer", "price": f"{price * rate}.00", "priceCurrency": currency}
                barcode = f"400{n:09d}{ean.calc_check_digit(f'400{n:09d}')}"
                page = head + product(NAMES[n], sku=f"S-{n}", gtin13=barcode, offers=offer)
                routes[f"{folder}/p/{n}"] = Reply("oops", 500) if n in self.broken else page
        return routes


class FedRival:
    """A shop with a feed, whose ids are those of every other such shop."""

    def __init__(self, origin, chance):
        self.origin, self.chance, self.start = origin, chance, f"{origin}/"
        self.shop = chance.choice([feeds.Shopify, feeds.WooCommerce])(origin)

    def next_week(self):
        prices = self.shop.prices
        del prices[self.chance.choice(sorted(prices))]
        prices[self.chance.choice(sorted(prices))][0] = f"{self.chance.randint(5, 90)}.00"

    def routes(self):
        return dict(self.shop.routes)


def closing_after(routes, served, outage):
    """Returns routes that answer so many requests, and then show the outage."""
    left = [served]

    def answer(request):
        left[0] -= 1
        route = routes.get(request.path, routes.get("*", Reply("not found", 404))) if left[0] >= 0 else outage
        return route(request) if callable(route) else route

    return {"*": answer}


def results(state, origin):
    def table(name, columns):
        return [row for row in crawler.rows(name, state=state, columns=columns) if row["url"].startswith(origin)]

    changes = [row for row in table("changes", None) if row["change"] != "content"]
    return table("products", "url,name,variant,price,currency,sku,gtin,category,doubt"), changes


def interrupted(web, chance, step):
    def stop_or_kill():
        roll = chance.random()
        if roll < 0.03:
            raise KilledError
        return roll < 0.06

    web.stop_when = stop_or_kill
    while True:
        with suppress(KilledError):
            if (status := step()).state != "paused":
                web.stop_when = lambda: False
                return status

        def step():
            return crawler.resume(state=web.state)


@pytest.mark.parametrize("seed", range(4))
def test_each_site_has_the_results_of_its_own_crawl(web, tmp_path, seed):
    chance = random.Random(seed)
    rivals = [chance.choice([Rival, Rival, FedRival])(origin, chance) for origin in (SHOP, OTHER, THIRD)]
    options = {"delay": 0, "retries": 1, "catalogue": chance.random() < 0.5}
    for week in range(4):
        web.log.clear()
        web.time += 7 * 86400
        down = chance.choice([None, *rivals])
        for rival in rivals:
            web.serve(rival.routes(), rival.origin)
        if down:
            outage = OUTAGES[chance.choice(list(OUTAGES) if week else list(OUTAGES)[:3])]
            web.serve(closing_after(down.routes(), 0, outage), down.origin)
        starts = [rival.start for rival in rivals]
        joint = interrupted(web, chance, lambda starts=starts: crawler.start(starts, state=web.state, **options))
        assert joint.state == ("limited" if down else "finished")
        for rival in rivals:
            rows, changes = results(web.state, rival.origin)
            if rival is down:
                assert not rows and {change["change"] for change in changes} <= {"not_checked"}
                continue
            own = tmp_path / rival.origin.removeprefix("http://")
            crawler.start(rival.start, state=own, **options)
            assert (rows, changes) == results(own, rival.origin), (week, rival.origin)
            assert rows
        for rival in rivals:
            rival.next_week()


def shop_of(*names, price="10.00"):
    pages = {f"/{name}": MENU + product(name, price) for name in names}
    return {"/": MENU + links(*pages), "/about": MENU + "About", "/help": MENU + "Help", **pages}


def changes(web, **options):
    rows = crawler.rows("changes", state=web.state, **options)
    return sorted((row["change"], row["name"]) for row in rows if row["change"] != "content")


@pytest.mark.parametrize("served", [0, 4])
@pytest.mark.parametrize("outage", ["refused", "asks for a day", "maintenance"])
def test_a_site_that_is_given_up_is_named_and_can_be_resumed(web, caplog, served, outage):
    web.serve(shop_of("Mug"))
    web.serve(shop_of(*NAMES), OTHER)
    web.start([SHOP, OTHER], delay=1)
    web.serve(shop_of("Mug", price="8.00"))
    cheaper = shop_of(*NAMES, price="9.00")
    web.serve(closing_after(cheaper, served, OUTAGES[outage]), OTHER)
    status = crawler.recrawl(state=web.state)
    assert status.state == "limited" and [gap for gap in status.gaps if gap.startswith("other.test could not be")]
    assert [each for each in caplog.records if each.levelname == "ERROR" and "other.test" in each.getMessage()]
    assert ("price", "Mug") in changes(web) and {kind for kind, _ in changes(web)} == {"price", "not_checked"}
    assert "other.test could not be checked" in crawler.diff(state=web.state).warnings[0]
    web.serve(cheaper, OTHER)
    if outage == "asks for a day":
        assert crawler.resume(state=web.state).state == "limited" and web.time < 3600
        web.time += 86400
    status = web.resume()
    assert (status.state, status.run, status.gaps) == ("finished", 2, [])
    assert changes(web) == sorted(("price", name) for name in ["Mug", *NAMES])


def test_no_site_with_a_page_is_an_error_that_the_run_keeps(web):
    with pytest.raises(crawler.CrawlError, match="Nothing could be fetched"):
        web.start([SHOP, OTHER])
    report = status_report(state=web.state)
    assert report.error.code == "run.nothing_fetched"
    assert [each.notice.code for each in report.notices] == ["run.crawling"]
    web.serve(shop_of("Mug"))
    assert web.resume().state == "limited" and status_report(state=web.state).error is None


def test_a_rival_that_is_added_dropped_and_added_again_is_no_change_and_keeps_its_history(web):
    web.serve(shop_of("Mug"))
    web.start()
    for starts, price in ([SHOP, OTHER], "10.00"), ([SHOP], "9.00"), ([SHOP], "8.00"), ([SHOP, OTHER], "7.00"):
        web.serve(shop_of(*NAMES, price=price), OTHER)
        web.start(starts)
        assert changes(web, everything=True) == [] and crawler.diff(state=web.state).warnings == []
    [sofa] = crawler.history("Sofa", state=web.state)
    assert [point.price for point in sofa.runs if point.price] == ["10.00", "7.00"]
    web.serve(shop_of(*NAMES, "Bench", price="7.00"), OTHER)
    crawler.recrawl(state=web.state)
    assert changes(web) == [("new", "Bench")]


def test_a_rival_that_was_never_read_to_the_end_has_no_new_products(web):
    web.serve(shop_of("Mug"))
    web.serve(closing_after(shop_of(*NAMES), 6, None), OTHER)
    assert web.start([SHOP, OTHER], delay=1).state == "limited"
    web.serve(shop_of(*NAMES), OTHER)
    assert crawler.recrawl(state=web.state).products == 17 and changes(web) == []


def test_a_shop_that_moves_to_another_host_is_still_one_site(web):
    web.serve(shop_of("Mug", "Jug"))
    web.serve(shop_of("Mug"), OTHER)
    web.start([SHOP, OTHER])
    web.serve({"/robots.txt": text(""), "*": lambda request: redirect(THIRD + request.path, 301)})
    web.serve(shop_of("Mug", "Tray", price="8.00"), THIRD)
    assert crawler.recrawl(state=web.state).state == "finished"
    assert changes(web) == [("new", "Tray"), ("price", "Mug"), ("removed", "Jug")]


def test_a_shop_that_closes_in_the_middle_of_a_run_for_weeks_comes_back_with_its_true_changes(web):
    web.serve(shop_of("Mug"))
    web.serve(shop_of(*NAMES), OTHER)
    web.start([SHOP, OTHER], delay=1, retries=0)
    for served, price in (6, "9.00"), (0, "8.00"):
        web.serve(shop_of("Mug", price=price))
        web.serve(closing_after(shop_of(*NAMES), served, OUTAGES["maintenance"]), OTHER)
        crawler.recrawl(state=web.state)
        assert [each for each in changes(web) if each[0] != "not_checked"] == [("price", "Mug")]
    web.serve(shop_of(*NAMES) | {"/Sofa": MENU + product("Sofa", "5.00")}, OTHER)
    crawler.recrawl(state=web.state)
    assert changes(web) == [("price", "Sofa")]


@pytest.mark.parametrize("path", ["/Sofa", "/old-sofa"])
def test_an_address_that_leaves_a_list_or_joins_it_is_no_change_and_keeps_its_history(web, path):
    web.serve(shop_of("Mug", "Sofa") | {"/old-sofa": redirect("/Sofa", 301)})
    both = [SHOP + "/Mug", SHOP + path]
    web.start(both, max_depth=0)
    for listed in both[:1], both[:1], both:
        web.start(listed, max_depth=0)
        assert changes(web) == []
    [sofa] = crawler.history("Sofa", state=web.state)
    assert [point.price for point in sofa.runs if point.price] == ["10.00", "10.00"]


def test_a_shop_without_a_feed_is_apart_from_one_with_a_feed_in_the_next_folder(web):
    teas = feeds.WooCommerce(SHOP + "/teas", size=3)
    teas.head = teas.head.replace("/wp-json/", "/teas/wp-json/")

    def answer(request):
        return teas.answer(replace(request, url=request.url.replace("/teas", "", 1)))

    gifts = {"/gifts/": links("/gifts/mug"), "/gifts/mug": product("Mug"), "*": answer}
    web.serve(gifts)
    web.start([SHOP + "/teas/", SHOP + "/gifts/"], catalogue=True)
    del teas.prices[2]
    web.serve(gifts | {"/gifts/": links("/gifts/mug", "/gifts/jug"), "/gifts/jug": product("Jug", sku="T2-0")})
    crawler.recrawl(state=web.state)
    assert changes(web) == [("new", "Jug"), ("removed", "Tea 2"), ("removed", "Tea 2")]


def in_folder(folder, prices, menu=""):
    pages = {f"{folder}{name}": product(name, price) + menu for name, price in prices.items()}
    return pages | {folder: menu + links(*pages)}


@pytest.mark.parametrize("options", [{}, {"catalogue": True}], ids=["every page", "catalogue"])
def test_two_shops_without_feeds_in_folders_of_one_host_are_two(web, options):
    def serve(teas, gifts):
        web.serve({"/": links("/teas/", "/gifts/")} | in_folder("/teas/", teas) | in_folder("/gifts/", gifts))

    starts = [SHOP + "/teas/", SHOP + "/gifts"]
    serve({"Mug": "5.00", "Pot": "20.00"}, {"Mug": "5.00"})
    web.sites[SHOP]["/gifts"] = redirect("/gifts/", 301)
    web.start(starts, **options)
    assert web.names() == ["Mug", "Mug", "Pot"]
    serve({"Mug": "5.00"}, {"Mug": "5.00", "Pot": "25.00"})
    crawler.recrawl(state=web.state)
    assert changes(web) == [("new", "Pot"), ("removed", "Pot")]
    crawler.recrawl(state=web.state, url=starts[:1])
    assert (web.names(), changes(web)) == (["Mug"], [])
    serve({"Mug": "6.00"}, {})
    crawler.recrawl(state=web.state, url=SHOP)
    assert changes(web) == [("price", "Mug")]


@pytest.mark.parametrize(("one", "other", "menu"), [("/teas/", "/gifts/", MENU), ("/de/", "/at/", "")])
def test_two_categories_or_markets_are_one_shop(web, one, other, menu):
    web.serve(in_folder(one, {"Mug": "5.00"}, menu) | in_folder(other, {"Mug": "5.00"}, menu))
    web.start([SHOP + one, SHOP + other])
    assert web.names() == ["Mug"]
