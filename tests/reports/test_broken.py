import socket
from types import SimpleNamespace

import pytest

import crawler
from crawler.api import check as check_api
from crawler.cli.commands.check import verdict_lines
from crawler.reports import broken
from tests.support.simulator import SHOP
from tests.support.site import Reply, links, product, redirect, text


def check(site, state, **options):
    fast = {"delay": 0, "workers": 1, "retries": 0}
    check_api.crawl(url=site.url, state=str(state), **{"resume": False, "restart": False, **fast, **options})
    return check_api.conclude(str(state), print)


def table(state, *sites):
    """By path."""

    def short(value):
        for site in sites:
            value = value.replace(site.url, "") if isinstance(value, str) else value
        return value

    rows = [{name: short(value) for name, value in row.items()} for row in crawler.rows("broken", state=state)]
    assert len({row["url"] for row in rows}) == len(rows)
    return {row.pop("url"): row for row in rows}


@pytest.mark.parametrize(
    ("cause", "status", "on_the_site", "elsewhere"),
    [
        ("status", 404, True, True),
        ("status", 410, True, True),
        ("dns", None, True, True),
        ("status", 500, True, False),
        ("status", 401, True, False),
        ("status", 403, True, False),
        ("timeout", None, True, False),
        ("redirect", 302, True, False),
        ("status", 429, False, False),
        ("challenge", 403, False, False),
        ("private", None, False, False),
        ("interstitial", 200, False, False),
        ("soft-404", 200, True, True),
        ("size", 200, False, False),
    ],
)
def test_only_a_certain_failure_is_broken(cause, status, on_the_site, elsewhere):
    assert broken.is_broken("page", cause, status) == on_the_site
    assert broken.is_broken("external", cause, status) == elsewhere


def test_any_crawl_lists_each_broken_target_once(serve, state, monkeypatch):
    site = serve(
        {
            "/": '<a href="/gone">Sale</a><img src="/gone">' + links("/a", "/moved", "/loop", "/fine", "http://[oops"),
            "/a": links("/gone", "/gone#again"),
            "/moved": redirect("/step"),
            "/step": redirect("/nowhere"),
            "/loop": redirect("/loop-back"),
            "/loop-back": redirect("/loop"),
            "/fine": redirect("/a"),
        }
    )
    listed = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>{site.url}/listed</loc></url>'
    site.routes["/sitemap.xml"] = text(listed + "</urlset>", "application/xml")
    crawler.start(site.url, state=state, delay=0, workers=1)
    rows = table(state, site)
    assert list(rows) == ["/gone", "/listed", "/loop", "/moved", "http://[oops"]
    assert list(rows["/gone"].values()) == ["broken", 404, "HTTP 404 Not Found", "/", "Sale", 2]
    assert rows["/moved"]["reason"] == "redirects to /nowhere: HTTP 404 Not Found"
    assert rows["/loop"]["verdict"] == "broken" and "loop" in rows["/loop"]["reason"]
    assert (rows["/listed"]["found_on"], rows["/listed"]["pages"]) == ("/sitemap.xml", 0)
    monkeypatch.setattr(broken, "_TARGETS_IN_ONE_SCAN", 2)
    assert table(state, site) == rows


def test_a_page_that_went_away_with_its_links_is_not_broken(serve, tmp_path):
    site = serve({"/": links("/a"), "/a": "a"})
    assert check(site, tmp_path).exit_code == 0
    site.routes |= {"/": "nothing here", "/a": Reply("", 404)}
    assert check(site, tmp_path).exit_code == 0


def test_fragments_are_judged_as_a_browser_would(serve, state):
    fine = "#", "#TOP", "#own", "/a#id", "/a#named", "/a#bl%C3%A5", "/a#x%20y", "/a#:~:text=hi", "/a#/route", "/old#id"
    site = serve(
        {
            "/": '<p id="own"><a href="/a#lost">Lost</a>'
            + links(*fine, "#mine", "/old#lost", "/a#ID", "/a#n%00l", "/a#ignored", "/gone#x", "/notes#line"),
            "/a": '<p id="id"><a name="named"></a><p id="blå"><p id="x%20y">' + links("#lost", "/a#lost"),
            "/old": redirect("/a"),
            "/notes": text("notes"),
        }
    )
    check(site, state, fragments=True, ignore="#ignored$")
    rows = table(state, site)
    assert list(rows) == ["/#mine", "/a#ID", "/a#lost", "/a#n%00l", "/gone", "/old#lost"]
    assert list(rows["/a#lost"].values()) == ["broken", 200, "the page has no such anchor", "/", "Lost", 2]


def test_other_sites_are_asked_once_and_their_refusals_do_not_fail_the_check(serve, tmp_path):
    other = serve(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /private"),
            "/fine": links("/further"),
            "/no-head": lambda request: Reply("", 405 if request.command == "HEAD" else 200),
            "/shy": Reply("", 403),
        }
    )
    elsewhere = links(*(other.url + path for path in ("/fine", "/no-head", "/shy", "/private", "/ignored")))
    site = serve({"/": elsewhere + links("/a", "/out"), "/a": elsewhere, "/out": redirect(other.url + "/shy")})
    verdict = check(site, tmp_path, external=True, ignore="/ignored")
    assert (verdict.exit_code, verdict.broken, verdict.unverified) == (0, 0, 3)
    assert table(tmp_path, site, other).keys() == {"/shy", "/private", "/out"}
    assert sorted((hit.path, hit.method) for hit in other.log if hit.path != "/robots.txt") == [
        ("/fine", "HEAD"),
        ("/no-head", "GET"),
        ("/no-head", "HEAD"),
        ("/shy", "GET"),
        ("/shy", "HEAD"),
    ]


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ({"max_pages": 2}, 3, "reached its limit"),
        ({"max_depth": 1}, 3, "deeper than --max-depth"),
        ({"max_size": "1k"}, 3, "only part of the site"),
        ({"exclude": "/b"}, 0, "Not checked: 1 URL: matches --exclude"),
    ],
)
def test_only_the_users_own_filters_may_leave_out_pages_of_a_green_check(serve, tmp_path, options, code, words):
    site = serve({"/": links("/a"), "/a": links("/b"), "/b": "long " * 500})
    verdict = check(site, tmp_path, **options)
    assert verdict.exit_code == code and words in "\n".join(verdict_lines(verdict))


def test_a_check_that_loses_its_site_keeps_what_it_found(serve, tmp_path):
    site = serve({"/": links("/gone", "/a"), "/a": links("/b"), "/b": Reply("", 503, {"Retry-After": 86400})})
    verdict = check(site, tmp_path, concurrency=1)
    assert verdict.broken == 1 and "gave up on" in "".join(verdict_lines(verdict))


def test_a_check_does_not_continue_a_run_that_looked_at_less(serve, tmp_path):
    site = serve({"/": links("/a") + '<img src="/no.png">'})
    crawler.start(site.url, state=tmp_path, delay=0, workers=1, max_pages=1)
    with pytest.raises(crawler.UsageError, match="not as a check"):
        check(site, tmp_path, resume=True)


def check_simulated(web, routes, **options):
    web.serve(routes)
    return check(SimpleNamespace(url=SHOP), web.state, **options)


def test_text_and_files_are_not_lost_behind_a_sitemap_or_a_redirect(web):
    listed = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>{SHOP}/gone</loc></url></urlset>'
    routes = {
        "/": links("/a", "/download") + '<object data="/plan.svg"></object>',
        "/sitemap.xml": text(listed, "application/xml"),
        "/download": redirect("/file.pdf"),
        "/a": links("/b"),
        "/b": '<link rel="next" href="/gone"><a href="/gone">Onward</a>',
    }
    assert not check_simulated(web, routes).is_partial
    rows = table(web.state, SimpleNamespace(url=SHOP))
    assert list(rows) == ["/download", "/gone", "/plan.svg"]
    assert (rows["/gone"]["found_on"], rows["/gone"]["text"]) == ("/b", "Onward")


def test_an_unknown_host_is_broken_and_a_silent_one_unverified(web):
    def raising(error):
        def route(_):
            raise error

        return route

    web.serve({"/robots.txt": raising(socket.gaierror(socket.EAI_NONAME, "unknown"))}, "http://unknown.test")
    web.serve({"/": raising(TimeoutError())}, "http://slow.test")
    web.serve({"/robots.txt": Reply("", 500)}, "http://faulty.test")
    web.serve({"/": Reply("", 429)}, "http://busy.test")
    others = [f"http://{name}.test/" for name in ("busy", "faulty", "slow", "unknown")]
    check_simulated(web, {"/": links(*others)}, external=True)
    verdicts = {url: row["verdict"] for url, row in table(web.state).items()}
    assert verdicts == dict(zip(others, ["unverified"] * 3 + ["broken"], strict=True))


@pytest.mark.parametrize(("options", "code"), [({}, 3), ({"ignore": "/more/more/"}, 0)])
def test_a_trap_makes_a_check_partial_until_it_is_named(web, options, code):
    assert check_simulated(web, {"*": links("more/")}, **options).exit_code == code


STAND_INS = {
    "maintenance": "<title>Maintenance</title><h1>We'll be back soon</h1><p>The shop is down for maintenance.</p>",
    "password": '<title>Opening soon</title><form action="/password"><input type="password"><button>Enter</button>',
    "bot check": "<title>Just a moment...</title><p>Checking your browser before accessing the site.</p>",
    "empty": "",
}


@pytest.mark.parametrize("page", STAND_INS.values(), ids=STAND_INS)
def test_pages_that_stand_in_for_the_site_do_not_pass(web, page):
    web.serve({"*": page})
    with pytest.raises(crawler.CrawlError) as raised:
        check(SimpleNamespace(url=SHOP), web.state)
    assert raised.value.exit_code == 3
    verdict = check_simulated(web, {"/": links("/a", "/b", "/c"), "/c": "<h1>Tea</h1>", "/a": page, "/b": page})
    assert (verdict.exit_code, verdict.broken, verdict.unverified) == (3, 0, 2)


@pytest.mark.parametrize("status", [404, 500])
def test_a_wrong_guess_at_an_address_is_no_broken_link(web, status):
    tiles = "".join(f'<li><a href="/p/{n}"><img src="/p/{n}">Mug {n}</a> €{n}.50</li>' for n in range(1, 5))
    routes = {"/": f"<h1>Mugs</h1><ul>{tiles}</ul><button>Load more</button>", "/?page=2": Reply("", status)}
    verdict = check_simulated(web, routes | {f"/p/{n}": product(f"Mug {n}") for n in range(1, 5)})
    assert "/?page=2" in web.paths() and (verdict.exit_code, table(web.state)) == (0, {})
