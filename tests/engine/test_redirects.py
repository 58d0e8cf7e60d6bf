"""Chains, loops, cookie gates and moves."""

from itertools import count
from urllib.parse import quote

import pytest

import crawler
from tests.support.simulator import SHOP
from tests.support.site import Reply, links, product, redirect, text

A = product("A")
PAGES = [f"/p{n}" for n in range(30)]
ALL = sorted(path[1:] for path in PAGES)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_each_hop_of_a_chain_is_a_row_and_costs_no_depth(web, status):
    web.crawl({"/": links("/1"), "/1": redirect("/2", status), "/2": redirect("a", status), "/a": A}, max_depth=1)
    pages = web.pages()
    assert [(pages[path]["outcome"], pages[path]["depth"]) for path in ("/1", "/2", "/a")] == [
        ("redirect", 1), ("redirect", 1), ("ok", 1),
    ]  # fmt: skip
    assert (pages["/1"]["status"], pages["/1"]["redirect_to"]) == (status, SHOP + "/2")


def test_many_redirects_to_one_page_fetch_it_once(web):
    web.crawl({"/": links(*PAGES, "/a"), "/a": A, "*": redirect("/a")})
    assert sorted(web.paths()) == sorted(["/", "/a", *PAGES])


@pytest.mark.parametrize("cookie", [{}, {"Set-Cookie": "useless=1"}], ids=["plain", "with a cookie"])
@pytest.mark.parametrize("length", [1, 2, 3, 7])
def test_a_loop_fails_and_says_so(web, length, cookie):
    hops = {f"/{n}": redirect(f"/{(n + 1) % length}", **cookie) for n in range(length)}
    status = web.crawl({"/": links("/0", "/a"), "/a": A, **hops})
    assert status.state == "finished" and "a redirect loop" in web.summary()
    assert len(web.paths()) <= 2 + (length * 7 + 3 if cookie else length)  # a cookie has the market checked


def test_a_chain_without_end_is_cut(web):
    web.crawl({"/": links("/x"), "*": lambda request: redirect(request.path + "x")})
    assert len(web.paths()) == 22 and "more than 20 redirects" in web.summary()


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("/voil\xc3\xa0", "/voil%C3%A0"),  # UTF-8, whose last byte is a no-break space in Latin-1
        ("/caf\xe9", "/caf%E9"),
        ("/a b?c d", "/a%20b?c%20d"),
        ("  /a#part ", "/a"),
        ("//shop.test/a", "/a"),
        ("\\a", "/a"),
        ("?page=2", "/old?page=2"),
        (["/a", "/a"], "/a"),
    ],
)
def test_a_location_is_read_as_a_browser_reads_it(web, location, path):
    web.crawl({"/": links("/old"), "/old": redirect(location), path: A})
    assert web.names() == ["A"]


@pytest.mark.parametrize("location", [None, "", "http://[oops/", "mailto:a@shop.test", "file:///etc/hosts", "x" * 3000])
def test_a_redirect_to_nowhere_fails_alone(web, location):
    status = web.crawl({"/": links("/old", "/a"), "/old": redirect(location), "/a": A})
    assert (status.failed, web.names()) == (1, ["A"])
    assert web.pages()["/old"]["reason"].startswith("a redirect")


def test_every_hop_passes_scope_and_robots(web):
    routes = {
        "/robots.txt": text("User-agent: *\nDisallow: /private"),
        "/": links("/1", "/2", "/3", "/4"),
        "/1": redirect("/private"),
        "/2": redirect("/drafts"),
        "/3": redirect("http://other.test/"),
        "/4": redirect("/logout"),
    }
    web.crawl(routes, exclude="drafts")
    assert sorted(hit.url for hit in web.log if hit.path[1:].isalpha()) == []
    assert not web.requests("http://other.test")
    assert web.pages()["/3"]["redirect_to"] == "http://other.test/"
    assert "robots.txt" in web.why("/private") and "--exclude drafts" in web.why("/drafts")


def test_a_site_that_moves_to_https_and_www_is_redirected_once(web):
    web.serve({"*": lambda request: redirect("https://shop.test" + request.path, 301)})
    web.serve({"*": lambda request: redirect("https://www.shop.test" + request.path, 301)}, "https://shop.test")
    rules = text("User-agent: *\nDisallow: /b")
    web.serve({"/robots.txt": rules, "/": links("http://shop.test/a", "/a", "/b"), "/a": A}, "https://www.shop.test")
    web.start()
    assert web.paths() == web.paths("https://shop.test") == ["/"]
    assert web.paths("https://www.shop.test") == ["/", "/a"]
    assert web.pages().keys() == {f"https://www.shop.test/{path}" for path in ("", "a", "b")}


def test_only_a_start_url_moves_the_site_and_the_move_survives_a_stop(web):
    web.serve({"/": links("/a", "/out"), "/a": A, "/out": redirect("http://third.test/")}, "http://new.test")
    web.crawl({"/": redirect("http://new.test/", 301)}, max_pages=2)
    web.resume(max_pages=10)
    assert web.names() == ["A"] and not web.requests("http://third.test")


def test_a_session_id_that_the_site_insists_on_is_sent_but_not_kept(web):
    fresh = count(10**20)

    def page(request):
        path, _, session = request.path.partition(";jsessionid=")
        if not session:
            return redirect(f"{path};jsessionid={next(fresh)}")
        return A if path == "/a" else links(f"/a;jsessionid={session}", f"/;jsessionid={session}")

    web.crawl({"*": page})
    assert (web.names(), list(web.pages())) == (["A"], ["/", "/a"])


GATES = {
    "back to the same address": lambda path: None,
    "with ?next=": lambda path: f"/gate?next={quote(path, safe='')}",
    "back to the first page": lambda path: "/gate",
    "back to the home page": lambda path: "/gate?next=%2F",
    "in two hops": lambda path: "/check",
}


def gated(web, gate, life, churn=False):
    """Pages that want a cookie, which the site honours for `life` seconds."""

    def welcome(to):
        return redirect(to, **{"Set-Cookie": f"since={web.time}; Path=/"})

    def page(request):
        cookies = dict(pair.split("=") for pair in request.headers.get("Cookie", "a=b").split("; "))
        noise = {"Set-Cookie": f"visit={len(web.log)}; Path=/"} if churn else {}
        if request.path.startswith("/gate"):
            return welcome(request.query.get("next", "/p0"))
        if request.time - float(cookies.get("since", -1e9)) < life:
            return Reply(product(request.path[1:]), headers=noise)
        return redirect(gate(request.path), **noise) if gate(request.path) else welcome(request.path)

    return {"/": links(*PAGES), "/check": redirect("/gate"), "*": page}


@pytest.mark.parametrize("gate", GATES.values(), ids=GATES)
def test_a_cookie_gate_loses_none_of_the_pages_in_flight(web, gate):
    status = web.crawl(gated(web, gate, life=1e6))
    assert (web.names(), status.failed) == (ALL, 0)
    assert len(web.paths()) < 100


@pytest.mark.parametrize("churn", [False, True], ids=["", "other cookies change"])
@pytest.mark.parametrize("gate", GATES.values(), ids=GATES)
def test_a_gate_is_passed_again_when_its_cookie_runs_out(web, gate, churn):
    routes = gated(web, gate, life=20, churn=churn)
    routes |= {"/": links("/step0")}
    routes |= {f"/step{n}": links(PAGES[n], f"/step{min(n + 1, 29)}") for n in range(30)}
    web.crawl(routes, delay=1)
    assert web.names() == ALL


@pytest.mark.parametrize("gate", GATES.values(), ids=GATES)
def test_a_gate_that_never_opens_ends(web, gate):
    status = web.crawl(gated(web, gate, life=-1))
    assert (status.state, status.products) == ("finished", 0)
    assert len(web.paths()) < 10 * len(PAGES)


def test_pages_behind_a_login_are_asked_for_once(web):
    login = Reply("Please log in", headers={"Set-Cookie": "session=1"})
    web.crawl({"/": links(*PAGES), "/login": login, "*": redirect("/login")})
    assert sorted(web.paths()) == sorted(["/", "/login", *PAGES])


@pytest.mark.parametrize(
    ("answer", "outcome", "names"),
    [
        ("""<base href="/en/"><meta http-equiv="Refresh" content="0; URL='a'">""", "redirect", ["A"]),
        (Reply("Moved", headers={"Refresh": "0;url=/en/a"}), "redirect", ["A"]),
        ('<meta http-equiv="refresh" content="30; url=/en/a">', "ok", ["A"]),
        ('<meta http-equiv="refresh" content="0; url=/old">', "ok", []),
        ('<noscript><meta http-equiv="refresh" content="0; url=/en/a"></noscript>', "ok", []),
    ],
    ids=["at once", "in a header", "later", "to itself", "only without scripts"],
)
def test_a_refresh_is_a_redirect_only_if_a_browser_would_leave_at_once(web, answer, outcome, names):
    web.crawl({"/": links("/old"), "/old": answer, "/en/a": A})
    assert (web.pages()["/old"]["outcome"], web.names()) == (outcome, names)


def test_a_known_page_that_has_moved_is_not_too_deep(web):
    routes = web.serve({"/": links("/a", "/b"), "/a": product("A"), "/b": product("B")})
    web.start(max_depth=5)
    routes |= {"/a": redirect("/c", 301), "/c": product("A")}
    assert crawler.recrawl(state=web.state, products_only=True).products == 2
