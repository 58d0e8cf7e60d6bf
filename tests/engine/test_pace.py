"""The pace that a site sees. Times are simulated seconds."""

import logging
from email.utils import formatdate
from itertools import pairwise

import pytest

import crawler
from tests.support.simulator import SHOP
from tests.support.site import Reply, links, product, shop, text


def pages(count, answer=lambda _: None):
    return {"/": links(*(f"/p{n}" for n in range(count))), "*": lambda hit: answer(hit) or product(hit.path[1:])}


def gaps(hits):
    return [later.time - earlier.time for earlier, later in pairwise(hits)]


def between(web, start, end):
    return sum(start <= hit.time < end for hit in web.log)


@pytest.mark.parametrize(
    ("options", "crawl_delay", "gap"),
    [
        ({"delay": None}, 0, 1.05),
        ({"delay": 3}, 2, 3.05),
        ({"delay": 1}, 2, 2.05),
        ({"rate": 50}, 2, 2.05),
        ({"rate": 4}, 0.1, 0.25),
        ({"delay": 1, "ignore_robots": True}, 9, 1.05),
        ({"rate": 50, "hosts": {"www.shop.test": {"delay": 5}}}, 0, 5.05),
        ({"delay": 9, "hosts": {"shop.test": {"rate": 2}}}, 0, 0.5),
    ],
)
def test_every_request_keeps_the_slowest_pace_that_was_asked_for(web, options, crawl_delay, gap):
    web.crawl(pages(5) | {"/robots.txt": text(f"User-agent: *\nCrawl-delay: {crawl_delay}")}, **options)
    assert gaps(web.log) == pytest.approx([gap] * (len(web.log) - 1), abs=0.001)


def test_the_delay_holds_across_a_stop_and_a_rate_replaces_it(web):
    web.crawl(pages(9), delay=10, max_pages=3)
    web.resume(rate=2, max_pages=99)
    assert min(gaps(web.log)[:4]) >= 10 and gaps(web.log)[-1] == pytest.approx(0.5, abs=0.001)


def test_concurrency_caps_what_is_in_flight(web):
    web.latency = lambda: 1
    web.crawl(pages(30), concurrency=3)
    assert max(between(web, hit.time, hit.time + 0.99) for hit in web.log) == 3


def test_each_host_has_its_own_turn_and_shares_it_with_its_www_twin(web):
    web.serve(pages(10), "http://other.test")
    web.serve(pages(10), "http://www.shop.test")
    web.serve(pages(10))
    web.start([SHOP, "http://www.shop.test/p3", "http://other.test"], delay=1)
    assert min(gaps([hit for hit in web.log if "shop" in hit.url])) >= 1 and web.time < 19


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    "headers",
    [{"Retry-After": "120"}, {"Retry-After": formatdate(1120, usegmt=True), "Date": formatdate(1000, usegmt=True)}],
    ids=["seconds", "a date on a clock that is wrong"],
)
def test_retry_after_holds_the_whole_host_and_is_announced(web, caplog, status, headers):
    caplog.set_level(logging.INFO, "crawler")
    routes = pages(30, lambda hit: hit.path == "/p9" and hit.time < 5 and Reply("", status, headers))
    assert web.crawl(routes, retries=0).products == 30
    assert between(web, 1, 120) == 0 and web.time < 135
    assert "Waiting 2 min for shop.test" in caplog.text


def test_a_stop_does_not_shorten_the_wait(web):
    web.stop_when = lambda: len(web.log) > 5
    web.crawl(pages(9, lambda hit: hit.time < 5 and Reply("", 429, {"Retry-After": "600"})))
    assert web.resume().products == 9 and between(web, 1, 600) == 0


def test_a_wait_of_hours_ends_the_crawl_resumably(web):
    with pytest.raises(crawler.CrawlError, match=r"asks us to wait 3 h"):
        web.crawl(pages(9, lambda hit: hit.time < 5 and Reply("", 503, {"Retry-After": "10800"})))
    assert web.time < 5
    web.time = 11_000
    assert web.resume().products == 9


@pytest.mark.parametrize("value", ["0", "-5", "soon", "1e400", "Thu, 01 Jan 1970 00:00:00 GMT", "32 Foo 99999"])
def test_a_useless_retry_after_still_slows_the_crawl(web, value):
    routes = pages(20, lambda hit: hit.time < 3 and Reply("", 429, {"Retry-After": value}))
    assert web.crawl(routes).products == 20
    assert between(web, 0.5, 3) <= 5 and web.time < 30


@pytest.mark.parametrize(("status", "allowed", "window"), [(429, 20, 1), (503, 20, 1), (429, 2, 1), (429, 60, 60)])
def test_it_settles_below_a_limit_that_the_site_never_states(web, status, allowed, window):
    served = []

    def limiter(hit):
        if sum(hit.time - moment < window for moment in served[-allowed:]) >= allowed:
            return Reply("", status)
        return served.append(hit.time)

    assert web.crawl(pages(200, limiter)).products == 200
    assert len(web.paths()) < 200 + 50
    assert web.time < 2.5 * 200 * window / allowed


def test_it_recovers_gently_and_never_beyond_the_users_rate(web):
    web.crawl(pages(200, lambda hit: 2 < hit.time < 4 and Reply("", 429)), rate=10)
    after = gaps([hit for hit in web.log if hit.time > 4])
    assert after[2] > 0.14 and after[-1] == pytest.approx(0.1, abs=0.001) and min(gaps(web.log)) > 0.099


def test_it_slows_as_answers_slow(web):
    web.latency = lambda: 2 if 20 < web.time < 60 else 0.1
    web.crawl(pages(150), rate=4)
    assert between(web, 30, 40) < between(web, 5, 15) / 2
    assert gaps(web.log)[-1] == pytest.approx(0.25, abs=0.001)


def test_a_new_user_agent_gets_its_own_crawl_delay_at_once(web):
    rules = text("User-agent: slow\nCrawl-delay: 3\n")
    web.crawl(shop(10) | {"/robots.txt": rules}, max_pages=4)
    first = len(web.log) - 1
    web.resume(user_agent="slow", max_pages=20)
    assert min(gaps(web.log[first:])) >= 3


def test_shopifys_430_pauses_the_host_and_costs_no_page(web):
    def refusing(page):
        return lambda request: Reply("", 430) if 0.12 < request.time < 3 else page

    assert web.crawl({path: refusing(page) for path, page in shop(30).items()}).products == 30
    assert sum(0.2 < hit.time < 3 for hit in web.log) < 12


@pytest.mark.parametrize("during_the_run", [False, True])
def test_a_clock_that_is_set_back_holds_nothing_up(web, during_the_run):
    def broken(_):
        web.time -= 86400 * (during_the_run and web.time > 86400)
        return Reply("", 500)

    web.time = 86400
    web.stop_when = lambda: not during_the_run and "/broken" in web.paths()
    web.crawl(shop(5) | {"/": links("/list?page=0", "/broken"), "/broken": broken}, delay=1)
    web.time = web.time if during_the_run else 0
    assert web.resume().products == 5 and web.time < 60


def test_a_crawl_delay_holds_from_the_first_request_of_the_next_run(web):
    rules = {"/robots.txt": Reply("", 301, {"Location": "/rules"}), "/rules": text("User-agent: *\nCrawl-delay: 3\n")}
    web.crawl(pages(2) | rules)
    crawler.recrawl(state=web.state)
    assert min(gaps(web.log[1:])) >= 3
