"""--catalogue and --category send only what the products need, and lose none."""

import pytest

import crawler
from crawler.log import NOTICE, log
from tests.support.simulator import SHOP
from tests.support.site import Reply, links, product, redirect, text

SHELVES = ["tea", "coffee", "cocoa", "sugar", "spice", "honey"]
PER_PAGE = 5


def word(n):
    return "w" + "".join(chr(ord("a") + int(digit)) for digit in str(n))


def tiles(paths):
    cards = (
        f'<li class="product"><a href="{path}"><img src="/i.jpg">Item {path}</a> <b>€9.50</b></li>' for path in paths
    )
    return f"<ul>{''.join(cards)}</ul>"


def listing(address, paths, show=tiles, more=""):
    """The pages of one list."""
    pages = {}
    for first in range(0, len(paths), PER_PAGE):
        n = first // PER_PAGE + 1
        following = f'<a rel="next" href="{address}?page={n + 1}">Next</a>' if paths[first + PER_PAGE :] else ""
        pages[address + (f"?page={n}" if first else "")] = show(paths[first : first + PER_PAGE]) + following + more
    return pages


def shop(size=90, show=tiles, mapped=0):
    """Shelves with sorted views, a review form and a second address for each product, and a long help section."""
    items = [f"/product/{word(n)}" for n in range(size)]
    routes = {"/": links(*(f"/shelf/{name}" for name in SHELVES), "/help/index"), "*": Reply("", 404)}
    for k, name in enumerate(SHELVES):
        views = [f"/shelf/{name}?sort={word(n)}" for n in range(8)]
        routes |= listing(f"/shelf/{name}", items[k :: len(SHELVES)], show, links(*views))
        routes |= dict.fromkeys(views, show(items[k :: len(SHELVES)][:PER_PAGE]))
    for n, path in enumerate(items):
        routes[path] = routes[f"/sale/{word(n)}"] = product(f"P{n}") + links(f"{path}/reviews", f"/sale/{word(n)}")
        routes[f"{path}/reviews"] = f"Write about {word(n + 1)}"
    routes["/help/index"] = links(*(f"/help/on-{word(n)}" for n in range(60)))
    routes |= {f"/help/on-{word(n)}": f"Read about {word(n + 1)}" for n in range(60)}
    return routes | ({"/sitemap.xml": text("\n".join(SHOP + path for path in items[:mapped]))} if mapped else {})


def names(numbers):
    return sorted(f"P{n}" for n in numbers)


def unchanging(routes):
    def answer(body):
        tag = {"ETag": f'"{hash(body)}"'}
        return lambda hit: (
            Reply("", 304) if hit.headers.get("If-None-Match") == tag["ETag"] else Reply(body, headers=tag)
        )

    return {path: answer(body) if isinstance(body, str) else body for path, body in routes.items()}


def bare(paths):
    return links(*paths)


SHOPS = {
    "no sitemap": (tiles, 0, 8),
    "no sitemap and no tiles": (bare, 0, 1),
    "a stale sitemap": (tiles, 87, 8),
    "a stale sitemap and no tiles": (bare, 87, 1),
    "a sitemap": (tiles, 90, 1),
}


@pytest.mark.parametrize(("show", "mapped", "concurrency"), SHOPS.values(), ids=SHOPS)
def test_every_product_comes_for_few_requests_week_after_week(web, show, mapped, concurrency):
    routes = shop(90, show, mapped)
    web.crawl(unchanging(routes), catalogue=True, concurrency=concurrency)
    first, requests = web.names(), len(web.paths())
    assert crawler.recrawl(state=web.state).state == "finished"
    assert first == web.names() == names(range(90))
    assert max(requests, len(web.paths()) - requests) < 90 + 19 + 30 + 3 * concurrency < len(routes) / 2
    assert "not needed for the catalogue" in web.summary()


def test_a_whole_crawl_gets_the_products_first_and_says_so(web, caplog):
    routes = shop()
    caplog.set_level(NOTICE, log.name)
    web.crawl(routes, delay=1)
    assert set(web.paths()) == set(routes) - {"*"}
    assert max(n for n, path in enumerate(web.paths()) if path.startswith("/product/") and "rev" not in path) < 130
    assert caplog.text.count("The catalogue seems complete: 90 products.") == 1


def test_it_resumes_and_can_be_widened_to_the_whole_site(web):
    routes = shop()
    web.stop_when = lambda: len(web.log) > 40
    web.crawl(routes, catalogue=True)
    assert web.resume().products == 90 and len(web.paths()) < 170
    web.resume(catalogue=False)
    assert sorted(web.paths()) == sorted(set(routes) - {"*"})


def test_a_list_that_alone_shows_a_product_is_read_after_many_that_show_nothing_new(web):
    items = [f"/product/{word(n)}" for n in range(11)]
    routes = {f"/brand/{word(n)}": tiles(items[n % 5 :][:4]) for n in range(40)} | listing("/all", items[:10])
    routes[f"/brand/{word(39)}"] = tiles(items[7:])
    routes |= {"/": links(*routes)} | {path: product(f"P{n}") for n, path in enumerate(items)}
    web.crawl(routes, catalogue=True, delay=1)
    assert web.names() == names(range(11))


@pytest.mark.parametrize(("mapped", "most_lists"), [(299, 61), (300, 50)])
def test_a_list_that_states_more_products_than_the_sitemap_gave_is_read_to_its_end(web, mapped, most_lists):
    items = [f"/product/{word(n)}" for n in range(300)]
    routes = listing("/all", items, lambda paths: f"<h1>All</h1><p>Showing 5 of 300 products</p>{tiles(paths)}")
    routes |= {"/": links("/all"), "/sitemap.xml": text("\n".join(SHOP + path for path in items[:mapped]))}
    web.crawl(routes | {path: product(f"P{n}") for n, path in enumerate(items)}, catalogue=True)
    assert len(web.names()) == 300 and sum("/all" in path for path in web.paths()) <= most_lists
    assert crawler.recrawl(state=web.state).products == 300


def test_a_stated_product_whose_page_gives_none_is_not_searched_for(web):
    items = [f"/product/{word(n)}" for n in range(300)]
    routes = listing("/all", items, lambda paths: f"<h1>All</h1><p>Showing 5 of 300 products</p>{tiles(paths)}")
    routes |= {"/": links("/all"), "/sitemap.xml": text("\n".join(SHOP + path for path in items))}
    routes |= {path: product(f"P{n}") for n, path in enumerate(items)} | {items[1]: "<h1>Ask us</h1>"}
    web.crawl(routes, catalogue=True)
    assert len(web.names()) == 299 and sum("/all" in path for path in web.paths()) <= 50


def test_pages_that_lead_to_products_only_by_way_of_others_are_all_read(web):
    routes = {"/": links("/product/first", *(f"/floor/{word(n)}" for n in range(30))), "/product/first": product("P30")}
    for n in range(30):
        routes[f"/floor/{word(n)}"], routes[f"/aisle/{word(n)}"] = links(f"/aisle/{word(n)}"), links(f"/go/{n}")
        routes[f"/go/{n}"], routes[f"/ware/{word(n)}"] = redirect(f"/ware/{word(n)}"), product(f"P{n}")
    web.crawl(routes, catalogue=True, delay=1)
    assert web.names() == names(range(31))


def test_products_that_share_the_end_of_their_address_are_all_read(web):
    items = [f"/{shelf}/{word(n)}" for shelf in ("for-him", "for-her") for n in range(20)]
    web.crawl({"/": tiles(items)} | {path: product(f"P{n}") for n, path in enumerate(items)}, catalogue=True, delay=1)
    assert web.names() == names(range(40))


def markets(*prefixes):
    routes = {}
    for prefix in prefixes:
        items = [f"{prefix}/product/{word(n)}" for n in range(30)]
        routes[f"{prefix}/"] = links(*(f"{each}/" for each in prefixes)) + tiles(items)
        routes |= {path: product(f"P{n}") for n, path in enumerate(items)}
    return routes


@pytest.mark.parametrize(("home", "most"), [("/en", 0), ("", 6)])
def test_only_the_market_of_the_start_url_is_read(web, home, most):
    web.crawl(markets("/de", home), f"{home}/", catalogue=True, delay=1)
    assert {row["url"] for row in crawler.rows(state=web.state)} == {
        f"{SHOP}{home}/product/{word(n)}" for n in range(30)
    }
    assert len([path for path in web.paths() if path.startswith("/de/")]) <= most


def test_a_section_that_only_looks_like_a_market_is_read(web):
    items = [f"/tv/{word(n)}" for n in range(30)]
    routes = {"/": links("/tv/", "/product/radio"), "/product/radio": product("P30"), "/tv/": tiles(items)}
    web.crawl(routes | {path: product(f"P{n}") for n, path in enumerate(items)}, catalogue=True, delay=1)
    assert web.names() == names(range(31))


def test_of_an_index_only_the_sitemaps_that_may_hold_products_are_read(web):
    parts = ["/post-sitemap.xml", "/product-sitemap.xml", "/product_tag-sitemap.xml", "/sitemap-2.xml"]
    index = "".join(f"<sitemap><loc>{SHOP}{part}</loc></sitemap>" for part in parts)
    routes = {"/": "Welcome", "/sitemap.xml": text(f"<sitemapindex>{index}</sitemapindex>"), "/mug": product("Mug")}
    web.crawl(routes | dict.fromkeys(parts, text(f"{SHOP}/mug")), catalogue=True)
    assert sorted(web.paths()) == ["/", "/mug", "/product-sitemap.xml", "/sitemap-2.xml"]


def category_shop():
    routes = shop(mapped=90)
    green = [f"/product/{word(n)}" for n in (1, 2, 3)]
    routes["/shelf/tea"] += links("/shelf/tea/green", "/shelf/coffee")
    routes["/shelf/tea/green"] = tiles(green)
    routes[f"/product/{word(0)}"] += "<h2>You may also like</h2>" + tiles(f"/product/{word(n)}" for n in range(2, 12))
    return routes


IN_TEA = [1, 2, 3, *range(0, 90, 6)]


def test_a_category_is_its_pages_and_subcategories_without_related_products(web):
    web.crawl(unchanging(category_shop()), "/shelf/tea", category=True)
    for _ in range(2):
        assert web.names() == names(IN_TEA) and len(web.paths()) == len(IN_TEA) + 4
        web.log.clear()
        crawler.recrawl(state=web.state)


def test_the_pages_of_an_earlier_whole_crawl_do_not_widen_a_category(web):
    web.crawl(unchanging(category_shop()))
    web.start(f"{SHOP}/shelf/tea", category=True)
    assert web.names() == names(IN_TEA)


def test_a_product_that_is_gone_from_its_category_is_removed(web):
    site = web.serve(category_shop())
    web.start(f"{SHOP}/shelf/tea", category=True)
    site["/shelf/tea/green"] = tiles(f"/product/{word(n)}" for n in (1, 6, 12))
    del site[f"/product/{word(2)}"]
    crawler.recrawl(state=web.state)
    changes = {row["name"]: row["change"] for row in crawler.rows("changes", state=web.state) if row["name"]}
    assert changes["P2"] == "removed"
    assert web.names() == names(set(IN_TEA) - {2, 3})


@pytest.mark.parametrize("choice", ["___store=default", "___store=en&___from_store=de", "lang=en"])
def test_products_whose_only_links_name_the_store_view_are_all_read(web, choice):
    items = [f"/{word(n)}.html?{choice}" for n in range(30)]
    routes = {"/": links("/tea.html")} | listing("/tea.html", items)
    pages = {path.partition("?")[0]: product(f"P{n}") for n, path in enumerate(items)}
    routes["*"] = lambda hit: pages.get(hit.path.partition("?")[0], Reply("", 404))
    web.crawl(routes, catalogue=True, delay=1)
    assert web.names() == names(range(30))
