"""Later runs: what they ask for, what they take over, and what they store."""

import random
import signal
from contextlib import closing

import pytest

import crawler
from crawler.store.schema import open_database
from tests.support.command import wait_for
from tests.support.simulator import SHOP
from tests.support.site import Reply, links, product, redirect, shop, text
from tests.support.weeks import Weeks, tagged

LAST_WEEK = "Mon, 01 Jan 2024 00:00:00 GMT"


def dated(request):
    is_known = request.headers.get("If-Modified-Since") == LAST_WEEK
    return Reply(status=304) if is_known else Reply(product("B"), headers={"Last-Modified": LAST_WEEK})


def small_shop():
    return {"/": tagged(links("/list")), "/list": tagged(links("/a", "/b")), "/a": tagged(product("A")), "/b": dated}


def timeless(rows):
    return [row | {"fetched_at": None} for row in rows]


def stored(state):
    with closing(open_database(state)) as database:
        return [database.query(f"SELECT count(*) FROM {table}")[0][0] for table in ("products", "blobs", "urls")]


def test_unchanged_pages_keep_all_they_had_and_are_not_stored_again(serve, state):
    weeks = Weeks(serve(small_shop()), state, keep_html=True)
    before = stored(state)
    weeks.next()
    assert weeks.validated() == ["/a", "/b", "/list"]
    for table in "products", "pages", "links":
        assert timeless(weeks.rows(table)) == timeless(weeks.rows(table, run=1))
    assert weeks.rows("changes") == []
    assert stored(state) == before
    weeks.next(field="heading=h1")
    assert weeks.validated() == []
    assert [row["heading"] for row in weeks.rows()] == ["A", "B"]


def test_recent_pages_are_kept_and_only_product_pages_can_be_revisited(serve, tmp_path):
    weeks = Weeks(serve(small_shop()), tmp_path)
    first = weeks.rows(), weeks.rows("pages")
    dearer = {"/a": redirect("/a2", 301), "/a2": product("A", "12.00") + links("/c"), "/c": product("C")}
    status = weeks.next(dearer, stale_after="7d")
    assert (status.state, status.kept, weeks.site.pages()) == ("finished", 4, [])
    assert (weeks.rows(), weeks.rows("pages")) == first

    weeks.next(products_only=True)
    assert sorted(weeks.site.pages()) == ["/a", "/a2", "/b"]
    assert weeks.changes() == [("price", "A", "10.00", "12.00")]

    weeks.next(stale_after="1ms")
    assert weeks.validated() == ["/b", "/list"]
    assert weeks.changes() == [("new", "C", None, "10.00")]


def test_products_only_is_refused_where_no_product_is_known(serve, tmp_path):
    weeks = Weeks(serve({"/": "Hello"}), tmp_path)
    with pytest.raises(crawler.UsageError, match="no product page is known"):
        weeks.next(products_only=True)
    assert crawler.status(state=tmp_path).run == 1


def test_a_run_without_a_page_leaves_the_last_in_place(serve, tmp_path):
    weeks = Weeks(serve(small_shop()), tmp_path)
    with pytest.raises(crawler.CrawlError, match="403"):
        weeks.next(dict.fromkeys(small_shop(), Reply("blocked", 403)))
    assert weeks.prices() == {"A": "10.00", "B": "10.00"}
    assert weeks.next(small_shop() | {"/a": product("A", "9.00")}).run == 2
    assert weeks.changes() == [("price", "A", "10.00", "9.00")]


def test_a_recrawl_killed_at_random_points_gives_the_changes_of_an_unbroken_one(crawl, serve):
    routes, dice = shop(150), random.Random(3)
    site = serve({path: tagged(html) for path, html in routes.items()})
    unbroken, broken = (Weeks(site, crawl.folder / name) for name in ("unbroken", "state"))
    later = {f"/item/{n}": product(f"P{n}", "0.50") + links(f"/new/{n}") for n in range(0, 150, 10)}
    later |= {f"/new/{n}": product(f"N{n}") for n in range(0, 150, 10)}
    later |= {f"/item/{n}": Reply("", 410) for n in range(1, 150, 30)}
    later |= {f"/item/{n}": redirect(f"/moved/{n}", 301) for n in range(2, 150, 30)}
    later |= {f"/moved/{n}": routes[f"/item/{n}"] for n in range(2, 150, 30)}
    unbroken.next(later)
    site.latency = 0.03
    for _ in range(3):
        goal = len(site.log) + dice.randint(5, 35)
        process = crawl.spawn("recrawl")
        wait_for(lambda goal=goal: len(site.log) >= goal)
        process.signal_family(signal.SIGKILL)
        process.wait()
    site.latency = 0
    if crawler.status(state=broken.state).state == "paused":
        so_far = {row for row in broken.changes(run=2) if row[0] != "not_checked"}
        assert so_far <= set(unbroken.changes())
    crawler.resume(state=broken.state)
    assert len(unbroken.changes()) == 15 + 15 + 5
    assert broken.rows("changes") == unbroken.rows("changes")
    assert timeless(broken.rows()) == timeless(unbroken.rows())


@pytest.mark.parametrize("options", [{}, {"products_only": True}], ids=["whole", "products only"])
def test_known_pages_get_the_cookie_that_the_start_page_sets(serve, tmp_path, options):
    def priced(request):
        return product(request.path[1:], "10.00" if "store=oslo" in request.headers.get("Cookie", "") else "99.00")

    site = serve({"/": Reply(links("/a", "/b", "/c"), headers={"Set-Cookie": "store=oslo"}), "*": priced})
    crawler.start(site.url, state=tmp_path, delay=0, workers=1)
    crawler.recrawl(state=tmp_path, **options)
    assert [row["price"] for row in crawler.rows(state=tmp_path)] == ["10.00"] * 3


def member_shop():
    """Its start page sets the store, without which it adds a cent. Members pay less, under the same ETag."""

    def priced(request):
        cookies = request.headers.get("Cookie", "")
        price = f"{8 if 'member=1' in cookies else 10}.{'00' if 'store=oslo' in cookies else '01'}"
        is_known = "If-None-Match" in request.headers
        return Reply(status=304) if is_known else Reply(product("A", price), headers={"ETag": '"a"'})

    return {"/": Reply(links("/a"), headers={"Set-Cookie": "store=oslo"}), "/a": priced}


@pytest.mark.parametrize("options", [{}, {"stale_after": "7d"}, {"products_only": True}])
def test_other_cookies_give_that_visitors_prices_and_a_warning(web, caplog, options):
    web.crawl(member_shop())
    crawler.recrawl(state=web.state, cookie="member=1", **options)
    assert [(row["old"], row["new"]) for row in crawler.rows("changes", state=web.state)] == [("10.00", "8.00")]
    assert "different settings" in caplog.text


def test_sitemaps_are_read_though_every_page_is_fresh(web):
    routes = web.serve({"/": "Hello", "/a": product("A"), "/b": product("B"), "/sitemap.xml": text(f"{SHOP}/a")})
    web.start()
    routes["/sitemap.xml"] = text(f"{SHOP}/a\n{SHOP}/b")
    web.log.clear()
    crawler.recrawl(state=web.state, stale_after="7d")
    assert (web.paths(), web.names(), web.pages()["/a"]["depth"]) == (["/b"], ["A", "B"], 1)


def test_a_product_behind_a_login_that_ran_out_is_not_removed_and_can_be_fetched_again(web):
    def for_members(request):
        return product("B") if "id=valid" in request.headers.get("Cookie", "") else redirect("/login?next=/b")

    web.crawl({"/": links("/a", "/b"), "/a": product("A"), "/b": for_members, "*": "Log in"}, cookie="id=valid")
    crawler.recrawl(state=web.state, cookie="id=expired")
    assert [(row["change"], row["name"]) for row in crawler.rows("changes", state=web.state)] == [("not_checked", "B")]
    assert "1 page led to a login page" in web.summary()
    web.resume(cookie="id=valid", retry_failed=True)
    assert web.names() == ["A", "B"] and "login page" not in web.summary()
