"""Answers of 200 that are not the shop's pages, and what a bad week may leave behind."""

import pytest

import crawler
from tests.engine.test_catalogue import tiles
from tests.engine.test_products import sitemap
from tests.support.simulator import SHOP
from tests.support.site import Reply, links, product, redirect, text

MENU = links("/", "/about", "/help", "/terms", "/new")
GOODS = [f"/p/{n}" for n in range(12)]
OTHER = "http://status.test"

WORDLESS = "<title>Uno momento</title><p>Palaamme pian, kiitos kärsivällisyydestä."
NOTICE = "<h1>Inventur</h1>" + MENU
WALLS = {
    "maintenance": "<h1>Down for maintenance</h1>",
    "unknown words": WORDLESS,
    "with an id": lambda request: f"<p>Ladataan sivua {request.path} hetki vain. Tunnus {hash(request.url)}",
    "password": '<h1>Opening</h1><form><input type="password"></form>' + links("/admin"),
    "script": "<script>location.reload()</script>",
    "empty": "",
    "plain text": text("closed"),
}


def shop(menu=MENU):
    routes = {path: f"<h1>{path}</h1>{menu}" for path in ("/about", "/help", "/terms", "/new")} if menu else {}
    return routes | {"/": menu + links(*GOODS)} | {path: product(f"P{path[3:]}") + menu for path in GOODS}


def next_week(web, routes):
    web.sites[SHOP] |= routes
    web.time += 7 * 86400
    web.log.clear()
    return crawler.recrawl(state=web.state)


def changes(web):
    return [row["change"] for row in crawler.rows("changes", state=web.state) if row["change"] != "content"]


@pytest.mark.parametrize("menu", [MENU, ""], ids=["menu", "bare"])
@pytest.mark.parametrize("wall", WALLS.values(), ids=WALLS)
def test_products_behind_a_wall_are_not_checked_and_come_back(web, wall, menu):
    web.crawl(shop(menu))
    assert next_week(web, dict.fromkeys(GOODS[:7], wall)).failed == 7
    assert changes(web) == ["not_checked"] * 7
    assert next_week(web, shop(menu)).products == 12 and changes(web) == []


def test_one_page_that_has_lost_the_menu_is_no_evidence(web):
    web.crawl(shop())
    next_week(web, {"/p/3": WORDLESS})
    assert changes(web) == ["not_checked"]


def test_nor_is_one_long_text_with_a_menu_of_its_own(web):
    web.crawl(shop())
    next_week(web, dict.fromkeys(GOODS[:3], WORDLESS * 60 + links(*(f"/hosting/{n}" for n in range(6)))))
    assert changes(web) == ["not_checked"] * 3


def test_nor_a_redirect_to_a_page_without_links(web):
    web.crawl(shop(""))
    next_week(web, dict.fromkeys(GOODS[:3], redirect("/queue")) | {"/queue": WORDLESS})
    assert changes(web) == ["not_checked"] * 3


def test_a_small_menu_is_a_template_however_many_products_the_page_linked(web):
    menu = links("/", "/about", "/help")
    web.crawl(shop() | {"/p/0": product("P0") + menu + links(*GOODS, "/new", "/terms")})
    for _ in range(2):
        next_week(web, {"/": MENU + links(*GOODS[1:]), "/p/0": "<h1>Tätä ei enää myydä</h1>" + menu})
    assert changes(web) == ["removed"]


@pytest.mark.parametrize("menu", [MENU, ""], ids=["menu", "bare"])
@pytest.mark.parametrize("wall", [*WALLS.values(), WORDLESS + MENU], ids=[*WALLS, "in the template"])
def test_a_run_that_meets_only_a_wall_leaves_last_week_alone(web, wall, menu):
    web.crawl(shop(menu))
    with pytest.raises(crawler.CrawlError, match="Nothing could be fetched"):
        next_week(web, dict.fromkeys(shop(), wall))
    assert len(web.names()) == 12
    status = next_week(web, shop(menu))
    assert (status.run, status.products, changes(web)) == (2, 12, [])


@pytest.mark.parametrize("target", ["/closed", OTHER + "/"])
@pytest.mark.parametrize("menu", [MENU, ""], ids=["menu", "bare"])
def test_so_does_one_that_is_sent_to_a_wall(web, menu, target):
    web.serve({"/": links("/plans"), "/plans": product("Hosting")}, OTHER)
    web.crawl(shop(menu))
    with pytest.raises(crawler.CrawlError, match="Nothing could be fetched"):
        next_week(web, dict.fromkeys(shop(menu), redirect(target)) | {"/closed": WORDLESS})
    del web.sites[SHOP]["/closed"]
    assert next_week(web, shop(menu)).products == 12
    assert changes(web) == [] and not web.requests(OTHER)


@pytest.mark.parametrize("wall", [WORDLESS, WALLS["maintenance"]], ids=["unknown words", "maintenance"])
@pytest.mark.parametrize("until", [30, 1000])
def test_a_wall_that_goes_up_during_a_first_run_is_an_outage(web, wall, until):
    def walled(page):
        return lambda request: wall if 8 < request.time < until else page

    routes = {path: walled(page) for path, page in shop().items()}
    if until < 60:
        status = web.crawl(routes, delay=1)
    else:
        with pytest.raises(crawler.CrawlError, match=r"Gave up on shop\.test"):
            web.crawl(routes, delay=1)
        web.time = until
        status = web.resume()
    assert (status.products, status.failed) == (12, 0)


@pytest.mark.parametrize(
    "page",
    ["<h1>Teas</h1>" + MENU + tiles(GOODS[7:]), shop()["/"]],
    ids=["a listing", "the home page"],
)
@pytest.mark.parametrize(("stays", "told"), [(True, ["removed"] * 6), (False, [])])
def test_a_page_that_merely_shows_no_product_waits_for_the_next_run(web, page, stays, told):
    web.crawl(shop())
    assert next_week(web, dict.fromkeys(GOODS[:6], page)).products == 6
    assert changes(web) == ["not_checked"] * 6
    next_week(web, dict.fromkeys(GOODS[:6], page) if stays else shop())
    assert changes(web) == told


@pytest.mark.parametrize("options", [{}, {"catalogue": True}], ids=["every page", "catalogue"])
@pytest.mark.parametrize("page", [NOTICE, redirect("/pause")], ids=["in its place", "by a redirect"])
@pytest.mark.parametrize("by_sitemap", [False, True], ids=["linked", "in the sitemap"])
def test_a_notice_in_the_template_removes_nothing_that_the_shop_still_lists(web, by_sitemap, page, options):
    def listing(paths):
        if by_sitemap:
            return {"/": MENU, "/sitemap.xml": sitemap(paths)}
        return {"/": MENU + tiles(paths)}

    web.crawl(shop() | listing(GOODS) | {"/pause": NOTICE}, **options)
    for _ in range(3):
        next_week(web, dict.fromkeys(GOODS[:3], page))
        assert changes(web) == ["not_checked"] * 3
    next_week(web, listing(GOODS[1:]) | {"/p/1": product("P1") + MENU})
    assert changes(web) == ["removed", "not_checked"]


def test_nor_what_the_user_has_listed(web):
    web.serve(shop())
    web.start([SHOP + path for path in GOODS], max_depth=0)
    for _ in range(2):
        next_week(web, dict.fromkeys(GOODS[:3], NOTICE))
    assert changes(web) == ["not_checked"] * 3


@pytest.mark.parametrize(
    "page",
    [
        "<h1>This product has been discontinued</h1>",
        redirect("/"),
        redirect("/new"),
        '<title>Page not found</title><h1>Page not found</h1><p class="price">€50.00</p><button>Add to cart</button>',
    ],
    ids=["in words", "to the home page", "to a page of the menu", "soft 404"],
)
def test_the_shops_own_word_is_still_a_removal(web, page):
    web.crawl(shop())
    assert next_week(web, dict.fromkeys(GOODS[:6], page)).products == 6
    assert changes(web) == ["removed"] * 6


def test_honest_short_and_identical_pages_are_pages(web):
    popups = dict.fromkeys([f"/size/{n}" for n in range(30)], "<p>Measure twice around the waist.")
    notes = {"/a": "Hi", "/oil": "<h1>Maintenance</h1>", "/news": "<h1>We were down for maintenance</h1>" + MENU}
    assert web.crawl(shop() | popups | notes | {"/new": links(*popups, *notes)}).failed == 0
    assert next_week(web, dict.fromkeys(popups, "<p>Measure once around the waist.")).failed == 0


def test_a_wall_leaves_no_validator(web):
    web.crawl(shop())
    next_week(web, {"/p/1": Reply(WORDLESS, headers={"Last-Modified": "Mon, 07 Dec 2026 03:00:00 GMT"})})
    next_week(web, shop())
    assert not any("If-Modified-Since" in hit.headers for hit in web.log)


def test_a_site_stays_moved_only_while_its_start_url_says_so(web):
    web.serve({"/": links("/plans"), "/plans": product("Hosting")}, OTHER)
    web.crawl({"/": redirect(OTHER + "/", 301)})
    assert next_week(web, {}).products == 1
    next_week(web, shop())
    assert len(web.names()) == 12 and not any(hit.url.startswith(OTHER) for hit in web.log)


def test_a_start_page_gives_its_cookies_though_it_is_unchanged(web):
    def home(request):
        fresh = Reply(links("/a"), headers={"ETag": '"1"', "Set-Cookie": "store=oslo"})
        return Reply(status=304) if "If-None-Match" in request.headers else fresh

    web.crawl({"/": home, "/a": lambda request: product("A", "10.00" if "Cookie" in request.headers else "99.00")})
    next_week(web, {})
    assert changes(web) == []
