"""What goes first, how deep a page is, and what a changed filter does."""

import pytest

import crawler
from crawler.api.start import start_with
from crawler.config.options import run_options
from tests.support.simulator import SHOP
from tests.support.site import links, product, text

TREE = {
    "/": links("/tea/", "/blog/", "//m.shop.test/"),
    "/tea/": links("/tea/green"),
    "/tea/green": product("Green"),
    "/blog/": links("/blog/mug"),
    "/blog/mug": product("Mug"),
}


def opaque_shop(tile):
    routes = {"/": links(*(f"/zz/{n}" for n in range(30)))}
    for n in range(30):
        routes[f"/zz/{n}"] = "".join(tile.format(f"/qq/{n}x{k}") for k in range(10))
        routes |= {f"/qq/{n}x{k}": product(f"P{n}x{k}") for k in range(10)}
    return routes


@pytest.mark.parametrize(
    ("tile", "least"),
    [('<a href="{}">See</a>', 50), ('<li><a href="{}">See</a> 9,90 kr</li>', 53)],
    ids=["shapes", "tiles"],
)
def test_products_come_first_although_no_address_says_so(web, tile, least):
    assert web.crawl(opaque_shop(tile), delay=1, max_pages=60).products >= least


def test_breadth_order(web):
    web.crawl(TREE, delay=1, order="breadth")
    assert web.paths() == ["/", "/tea/", "/blog/", "/tea/green", "/blog/mug"]


def test_depth_is_the_shortest_path_and_a_shorter_one_brings_back_what_was_cut(web):
    routes = {"/": links("/long", "/short"), "/long": links("/long2"), "/long2": links("/hub"), "/short": links("/hub")}
    routes |= {"/hub": links("/a"), "/a": product("A") + links("/b"), "/b": product("B")}
    web.crawl(routes, delay=1, max_depth=3, order="depth")
    assert web.paths() == ["/", "/long", "/long2", "/hub", "/short", "/a"]
    assert [web.pages()[path]["depth"] for path in ("/hub", "/a", "/b")] == [2, 3, 4]
    assert "deeper than --max-depth 3" in web.why("/b")
    web.resume(max_depth=4)
    assert web.names() == ["A", "B"]


def test_max_pages_counts_pages_only_and_can_be_raised(web):
    status = web.crawl(TREE | {"/sitemap.xml": text(f"{SHOP}/tea/")}, max_pages=2)
    assert (status.state, len(web.paths())) == ("limited", 2)
    assert (web.resume().state, len(web.paths())) == ("limited", 2)
    assert (web.resume(max_pages=5).state, sorted(web.paths())) == ("finished", sorted(TREE))


@pytest.mark.parametrize(
    ("options", "paths", "names"),
    [
        ({"include": "/tea/"}, ["/", "/tea/", "/tea/green"], ["Green"]),
        ({"include": ["/tea/", "/blog/"], "exclude": "green"}, ["/", "/blog/", "/blog/mug", "/tea/"], ["Mug"]),
        ({"exclude": "shop"}, ["/"], []),
        ({"collect": "/blog/"}, sorted(TREE), ["Mug"]),
        ({"max_depth": 0}, ["/"], []),
    ],
)
def test_filters(web, options, paths, names):
    web.crawl(TREE, **options)
    assert (sorted(web.paths()), web.names()) == (paths, names)


def test_a_changed_filter_judges_queued_and_skipped_urls_again(web):
    web.crawl(TREE, exclude="/tea/", max_pages=1)
    web.resume(exclude="/blog/", max_pages=9)
    assert web.paths() == ["/", "/tea/", "/tea/green"]
    assert web.resume(exclude=[]).products == 2 and len(web.paths()) == len(TREE)


@pytest.mark.parametrize("wider", [{"subdomains": True}, {"allow_host": "m.shop.test"}])
def test_a_wider_site_at_resume_follows_the_stored_links(web, wider):
    web.serve({"/": product("Mobile")}, "http://m.shop.test")
    web.crawl(TREE)
    assert "outside the site" in web.why("m.shop.test")
    web.resume(**wider)
    assert web.names() == ["Green", "Mobile", "Mug"] and len(web.paths()) == len(TREE)


def test_files_and_overlong_urls_are_skipped_unasked(web):
    web.crawl({"/": links("/manual.PDF", "/" + "x" * 3000)})
    assert web.paths() == ["/"]
    assert "a file, not a page" in web.summary() and "longer than 2048 characters" in web.summary()


@pytest.mark.parametrize(
    ("routes", "options", "reason"),
    [
        (TREE, {"collect": "nothing"}, "--collect matches no product page"),
        (TREE, {"max_pages": 1}, "reached its limit"),
        (TREE, {"include": "nothing"}, "Much of the site was not read: matches no --include"),
        ({"/": links("//m.shop.test/")}, {}, "--subdomains"),
        ({"/": links("/a"), "/a": "About us"}, {}, "crawl inspect"),
    ],
)
def test_the_summary_says_why_there_may_be_no_product(web, routes, options, reason):
    web.crawl(routes, **options)
    assert reason in web.summary().partition("No product was found.")[2]


@pytest.mark.parametrize("home", [links("/about"), "No links"], ids=["pages are left", "none is left"])
@pytest.mark.parametrize(
    ("narrow", "wide"), [({"max_depth": 0}, {"max_depth": 1}), ({"no_sitemaps": True}, {"no_sitemaps": False})]
)
def test_sitemaps_that_were_not_wanted_at_first_are_read_once_they_are(web, home, narrow, wide):
    routes = {"/robots.txt": text(f"Sitemap: {SHOP}/map.txt"), "/map.txt": text(f"{SHOP}/mug"), "/mug": product("Mug")}
    assert web.crawl(routes | {"/": home, "/about": "Us"}, **narrow).products == 0
    assert web.resume(**wide).products == 1 and web.paths().count("/") == 1


def test_a_resume_does_not_take_a_known_page_of_unknown_depth_for_too_deep(web):
    web.crawl(TREE, max_depth=5)
    web.stop_when = lambda: True
    assert crawler.recrawl(state=web.state, products_only=True).fetched == 0
    assert web.resume().products == 2


def test_an_image_that_turns_out_to_be_a_page_while_it_is_checked_is_downloaded_once(web):
    web.serve({"/": '<img src="/mug">' + links("/tea"), "/tea": links("/mug"), "/mug": product("Mug")})
    web.latency = lambda: 1.0 if web.log[-1].path == "/mug" else 0.05
    start_with(run_options({"url": SHOP, "delay": 0}) | {"check": True}, web.state, False, False, None, None)
    head, get = (request for request in web.requests() if request.path == "/mug")
    assert get.time >= head.time + 1
