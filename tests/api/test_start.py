"""What `start` does with the state that it finds."""

import logging
import os
import sqlite3
import stat
from contextlib import closing

import pytest

import crawler
from crawler.api import check as check_api
from crawler.api.state import occupied
from tests.support.feeds import Shopify
from tests.support.simulator import SHOP
from tests.support.site import Reply, links, product, shop, text

OTHER = "http://other.test"


@pytest.fixture
def paused(web):
    web.serve(shop(3), OTHER)
    web.stop_when = lambda: len(web.log) > 3
    assert web.crawl(shop(10), delay=1).state == "paused"
    web.stop_when = lambda: False
    return web


@pytest.mark.parametrize("limit", [None, 2], ids=["finished", "limited"])
def test_a_run_that_has_ended_is_followed_by_one_that_names_the_settings_it_drops(web, caplog, limit):
    caplog.set_level(logging.INFO, "crawler")
    web.crawl(shop(5), max_pages=limit, exclude="/item/4", auth="me:secret")
    status = web.start(SHOP + "/list?page=0")
    assert (status.run, status.products) == (2, 5) and "Authorization" not in web.log[-1].headers
    assert "Not carried over from run 1: --auth, --exclude" in caplog.text
    assert len(list(crawler.rows(state=web.state, run=1))) == (0 if limit else 4)


def test_a_paused_run_is_given_up_only_on_request(paused):
    with pytest.raises(crawler.UsageError, match=r"--restart.*\nNext step: resume"):
        paused.start()
    status = paused.start(restart=True)
    assert (status.run, status.state, status.products) == (2, "finished", 10)


@pytest.mark.parametrize("url", [SHOP, None])
def test_start_with_resume_continues(paused, url):
    status = paused.start(url, resume=True)
    assert (status.run, status.products) == (1, 10) and len(paused.paths()) == len(set(paused.paths()))


@pytest.mark.parametrize("how", [{}, {"resume": True}, {"restart": True}])
def test_another_site_is_refused(paused, how):
    with pytest.raises(crawler.UsageError, match="--state"):
        paused.start(OTHER, **how)
    assert paused.resume().products == 10


@pytest.mark.parametrize("how", [{}, {"resume": True}])
def test_a_crawl_that_never_got_a_page_makes_way_for_any_site(web, how):
    with pytest.raises(crawler.CrawlError):
        web.start(OTHER)
    status = web.crawl(shop(3), **how)
    assert (status.run, status.site, status.products) == (1, "shop.test", 3)


def test_a_recrawl_that_got_nothing_does_not_hold_up_the_next(web):
    web.crawl(shop(3))
    web.serve({"*": Reply("", 404)})
    with pytest.raises(crawler.CrawlError):
        crawler.recrawl(state=web.state, products_only=True)
    web.serve(shop(4))
    status = crawler.recrawl(state=web.state)
    assert (status.run, status.products) == (2, 4)


def test_a_running_crawl_refuses_a_second(paused):
    with occupied(paused.state), pytest.raises(crawler.StateError, match="already running"):
        paused.start(restart=True)


def test_wrong_use_leaves_no_state_behind(web):
    for wrong in web.resume, lambda: web.start(None), lambda: web.start(cookie_file="missing.txt"):
        with pytest.raises(crawler.UsageError):
            wrong()
    assert not web.state.exists()


def altered(statement):
    def alter(file):
        with closing(sqlite3.connect(file)) as connection, connection:
            connection.execute(statement)

    return alter


DAMAGE = {
    "overwritten": (lambda file: file.write_bytes(b"not a database" * 500), "damaged"),
    "cut short": (lambda file: os.truncate(file, 6000), "damaged"),
    "a table is gone": (altered("DROP TABLE runs"), "damaged"),
    "garbled settings": (altered("UPDATE runs SET options = '{'"), "damaged"),
    "unknown settings": (altered("""UPDATE runs SET options = '{"warp": 9}'"""), "damaged"),
    "no format": (altered("DELETE FROM format"), "damaged"),
    "newer": (altered("UPDATE format SET version = 99"), "format 99.*Upgrade"),
}


@pytest.mark.parametrize(("damage", "message"), DAMAGE.values(), ids=DAMAGE)
def test_a_state_that_cannot_be_read_is_named_and_left_as_it_is(paused, damage, message):
    damage(file := paused.state / "crawl.db")
    before = file.read_bytes()
    for command in paused.resume, lambda: paused.start(restart=True), paused.names, paused.summary:
        with pytest.raises(crawler.StateError, match=message):
            command()
    assert file.read_bytes() == before


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_damaged_robots_cache_costs_only_a_request(paused):
    (paused.state / "robots.db").write_bytes(b"not a database" * 500)
    assert paused.resume().products == 10


def test_a_full_disk_stops_the_crawl_and_nothing_is_lost(web):
    web.crawl(shop(200), max_pages=5)
    with closing(sqlite3.connect(web.state / "crawl.db")) as connection:
        pages = connection.execute("PRAGMA page_count").fetchone()[0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("crawler.store.sqlite._SETUP", [f"max_page_count = {pages + 5}"])
        with pytest.raises(crawler.StateError, match="disk full") as raised:
            web.resume(max_pages=999)
    assert raised.value.then == "resume"
    assert 5 < crawler.status(state=web.state).fetched < 200
    assert web.resume().products == 200 and len(web.paths()) <= len(set(web.paths())) + 16


@pytest.mark.parametrize("exists", [False, True], ids=["new folder", "shared folder"])
def test_the_state_is_for_its_owner_alone(web, exists):
    modes = {}
    if exists:
        web.state.mkdir(0o755)
    web.stop_when = lambda: modes.update({file.name: stat.S_IMODE(file.stat().st_mode) for file in web.state.iterdir()})
    web.crawl(shop(1))
    assert {"crawl.db", "crawl.db-wal", "robots.db"} <= modes.keys() and set(modes.values()) == {0o600}
    assert exists or stat.S_IMODE(web.state.stat().st_mode) == 0o700


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_check_in_between_costs_a_crawl_nothing(web, caplog, is_stopped):
    caplog.set_level(logging.INFO, "crawler")
    web.crawl(shop(5), exclude="/item/4")
    web.log.clear()
    web.stop_when = lambda: is_stopped and len(web.log) > 3
    check = check_api.crawl(state=str(web.state), resume=False, restart=False, url=SHOP, delay=1, fragments=True)
    assert check.state == ("paused" if is_stopped else "finished")
    web.stop_when = lambda: False
    status = crawler.recrawl(state=web.state)
    assert (status.run, status.products) == (3, 4)
    web.start()
    assert "from run 3: --exclude. " in caplog.text


@pytest.mark.parametrize("has_feed", [False, True])
def test_a_check_in_between_is_no_run_for_products_and_changes(web, caplog, has_feed):
    def check():
        check_api.crawl(state=str(web.state), resume=False, restart=False, url=SHOP, delay=0, max_pages=1)

    def recrawl():
        web.log.clear()
        crawler.recrawl(state=web.state)
        return sorted(web.paths())

    web.crawl(Shopify(SHOP).routes if has_feed else shop(5), catalogue=True)
    names, asked = web.names(), recrawl()
    check(), check()
    assert web.names() == names and not crawler.diff(state=web.state)
    assert {row["run"] for row in crawler.rows("history", state=web.state)} == {1, 2}
    assert sum(row["outcome"] == "ok" for row in crawler.rows("pages", state=web.state)) == 1
    assert recrawl() == asked
    found = crawler.diff(state=web.state)
    assert (found.old_run, found.new_run, found.warnings, bool(found)) == (2, 5, [], False)


def test_a_saved_option_can_be_dropped_and_a_lost_file_says_how(web, tmp_path):
    hooks, cookies = tmp_path / "hooks.py", tmp_path / "cookies.txt"
    hooks.write_text("def should_visit(url): return '/item/4' not in url")
    cookies.write_text("shop.test\tFALSE\t/\tFALSE\t0\tid\t7")
    web.crawl(shop(5), max_pages=2, hooks=hooks, cookie_file=cookies)
    assert web.resume(unset="max-pages").products == 4
    hooks.unlink(), cookies.unlink()
    for unset, advice in ([], "--unset hooks"), (["hooks"], "--unset cookie-file"), (["hook"], "mean 'hooks'"):
        with pytest.raises(crawler.UsageError, match=advice):
            crawler.recrawl(state=web.state, unset=unset)
    assert crawler.recrawl(state=web.state, unset=["hooks", "cookie_file"]).products == 5


def test_a_cookie_that_a_resume_drops_is_sent_no_more_nor_is_what_the_shop_made_of_it(web):
    def page(request):
        is_member = "club=1" in request.headers.get("Cookie", "")
        return Reply(product(request.path), headers={"Set-Cookie": "remember=1"} if is_member else {})

    web.stop_when = lambda: len(web.paths()) > 3
    assert web.crawl({"/": links(*"abcdef"), "*": page}, delay=1, cookie="club=1").state == "paused"
    assert "remember=1" in web.log[-1].headers["Cookie"]
    web.log.clear()
    status = web.resume(unset="cookie")
    assert (status.run, status.products) == (1, 6)
    assert web.log and not [hit for hit in web.log if "Cookie" in hit.headers]


def test_a_resume_that_changes_how_pages_are_read_is_warned_of_then_and_in_the_next_diff(web, caplog):
    web.crawl({"/": product("A") + "<p>€10.00</p><b>1.00</b>"})
    web.resume(field={"price": "b"})
    assert "has read 1 page with the earlier settings" in caplog.text
    for expected in [("10.00", "1.00")], []:
        caplog.clear()
        crawler.recrawl(state=web.state)
        assert [(row["old"], row["new"]) for row in crawler.rows("changes", state=web.state)] == expected
        assert ("different settings" in caplog.text) == bool(expected)


@pytest.mark.parametrize("refusal", [Reply("", 401), Reply("", 403), Reply("<html>Log in")])
def test_a_robots_file_behind_a_login_is_obeyed_once_a_resume_has_the_password(web, refusal):
    def guarded(reply, otherwise):
        return lambda request: reply if "Authorization" in request.headers else otherwise

    routes = {"/robots.txt": guarded(text("User-agent: *\nDisallow: /private"), refusal)}
    with pytest.raises(crawler.CrawlError, match="401"):
        web.crawl(routes | {"/": guarded(links("/private", "/public"), Reply("", 401))})
    web.resume(auth="me:secret")
    assert "/public" in web.paths() and "/private" not in web.paths()


def test_a_time_limit_that_ends_before_the_first_page_is_named(serve, tmp_path):
    with pytest.raises(crawler.CrawlError, match="--max-time ran out first"):
        crawler.start(serve(shop(1)).url, state=tmp_path, delay=60, max_time="100ms", workers=1)


@pytest.mark.parametrize(
    ("path", "options", "is_hinted"),
    [
        ("/c/tea", {}, True),
        ("/tea.html", {"catalogue": True}, True),
        ("/index.php?category=2", {}, True),
        ("/index.html", {}, False),
        ("/c/tea", {"category": True}, False),
        ("/c/tea", {"include": "/tea"}, False),
    ],
)
def test_a_start_url_with_a_path_is_told_of_category(web, caplog, path, options, is_hinted):
    caplog.set_level(logging.INFO)
    web.serve({"*": product("A")})
    crawler.start(SHOP + path, state=web.state, **options)
    assert ("--category takes only its products" in caplog.text) == is_hinted


def test_a_run_that_meets_only_a_maintenance_page_leaves_the_results_and_files_alone(web, tmp_path):
    files = {"csv": tmp_path / "a.csv", "xlsx": tmp_path / "a.xlsx"}
    usual = shop(5)
    web.crawl(dict(usual), **files)
    before = [path.read_bytes() for path in files.values()]
    web.serve({"*": "<title>Maintenance</title><h1>We'll be back soon</h1>"})
    with pytest.raises(crawler.CrawlError, match="maintenance") as raised:
        crawler.recrawl(state=web.state)
    assert raised.value.exit_code == 3 and [path.read_bytes() for path in files.values()] == before
    assert len(list(crawler.rows(state=web.state))) == 5
    web.serve(usual)
    assert crawler.recrawl(state=web.state).products == 5 and list(crawler.rows("changes", state=web.state)) == []


@pytest.mark.parametrize(
    ("options", "then"),
    [({}, None), ({"catalogue": True}, "recrawl --unset catalogue"), ({"category": True}, "recrawl --unset category")],
)
def test_a_table_of_the_site_says_when_the_run_is_no_map_of_it(web, caplog, options, then):
    web.crawl(shop(2), **options)
    list(crawler.rows("links", state=web.state))
    assert [record.then for record in caplog.records if "no map" in record.message] == ([then] if then else [])
