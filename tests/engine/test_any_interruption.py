"""A finished run has the rows that a plain search of the site predicts, however it was interrupted."""

import heapq
import random
from collections import Counter
from contextlib import closing, suppress

import pytest

import crawler
from crawler import urls
from crawler.engine.scheduler import Scheduler
from crawler.store import runs
from crawler.store.entry import tally_name
from crawler.store.schema import open_database
from tests.support.simulator import SHOP
from tests.support.site import Reply, links, product, redirect, text

PATHS = ["/", *(f"/{first}{second}" for first in "bcdfg" for second in "aeiu")]


class KilledError(Exception):
    pass


class Shop:
    """A random graph of pages, products, redirects and dead ends, with a sitemap."""

    def __init__(self, chance):
        self.links, self.redirects = {"/": chance.sample(PATHS, 3)}, {}
        for n, path in enumerate(PATHS[1:], 1):
            if (roll := chance.random()) < 0.2:
                self.redirects[path] = chance.choice(PATHS[:n])  # backwards, so never in a loop
            elif roll < 0.9:
                self.links[path] = chance.sample(PATHS, chance.randint(0, 4))
        self.products = {path for path in self.links if chance.random() < 0.5}
        self.listed = chance.sample(PATHS, chance.randint(0, 3))
        self.flaky = set(chance.sample(PATHS, 2))
        self.answers = Counter()

    def routes(self):
        return {"*": self._answer, "/sitemap.xml": text("\n".join(SHOP + path for path in self.listed))}

    def _answer(self, request):
        path = request.path
        if path in self.flaky:
            self.flaky.remove(path)
            return Reply("oops", 500)
        self.answers[path] += 1
        if path in self.redirects:
            return redirect(self.redirects[path], 301)
        if path not in self.links:
            return Reply("gone", 404)
        body = (product(path) if path in self.products else f"<p>{path}</p>") + links(*self.links[path])
        tag = f'"{urls.url_id(SHOP + "/" + body.encode().hex())}"'
        return Reply("", 304) if request.headers.get("If-None-Match") == tag else Reply(body, headers={"ETag": tag})

    def expected(self, max_depth):
        """By path: outcome, depth and where it was found. A route is clicks, redirects, and the source's id."""
        sitemap = urls.sitemap_id(f"{SHOP}/sitemap.xml"), f"{SHOP}/sitemap.xml"
        rows, routes = {}, [(0, 0, (0, None), "/"), *((1, 1, sitemap, path) for path in sorted(self.listed))]
        while routes:
            depth, hops, (_, source), path = heapq.heappop(routes)
            if path in rows:
                continue
            outcome = "redirect" if path in self.redirects else "ok" if path in self.links else "failed"
            rows[path] = "skipped" if depth > max_depth else outcome, depth, source
            here = urls.url_id(SHOP + path), SHOP + path
            if rows[path][0] == "redirect":
                heapq.heappush(routes, (depth, hops + 1, here, self.redirects[path]))
            for target in self.links[path] if rows[path][0] == "ok" else ():
                heapq.heappush(routes, (depth + 1, 0, here, target))
        return rows


def crawl_in_pieces(web, chance, monkeypatch, begin, max_depth):
    """Returns whether it was killed, which alone may repeat a request."""
    leave, step, was_killed = Scheduler.leave, begin, False
    whole = {"max_depth": max_depth, "max_pages": 999, "exclude": []}

    def kill():
        if chance.random() < 0.1:
            raise KilledError

    for way in chance.choices(["stop", "kill", "time", "pages", "depth", "filter"], k=chance.randint(0, 3)):
        narrower = {
            "pages": {"max_pages": chance.randint(1, 12)},
            "depth": {"max_depth": chance.randint(0, 2)} if max_depth else {},
            "filter": {"exclude": [f"/{chance.choice('bcdfg')}.$"]},
        }
        web.stop_when = kill if way == "kill" else lambda way=way: way in ("stop", "time") and chance.random() < 0.1
        was_killed |= way == "kill"
        with monkeypatch.context() as patch, suppress(KilledError, crawler.CrawlError):
            patch.setattr(Scheduler, "leave", lambda self, is_out_of_time, way=way: leave(self, way == "time"))
            step(state=web.state, **whole | narrower.get(way, {}))
        step = crawler.resume
        assert_tally_matches_rows(web)
    web.stop_when = lambda: False
    assert step(state=web.state, **whole).state == "finished"
    assert_tally_matches_rows(web)
    return was_killed


def assert_tally_matches_rows(web):
    with closing(open_database(str(web.state))) as database:
        run = runs.latest(database)
        rows = database.query("SELECT role, state, kept FROM pages WHERE run = ?", run.id)
        products = database.query("SELECT count(*) FROM catalogue WHERE run = ? AND carried = 0", run.id)[0][0]
    counted = Counter(tally_name(*row) for row in rows) + Counter(products=products)
    assert Counter({name: count for name, count in run.tally.items() if not name.startswith("with ")}) == counted


def reached(web):
    rows = web.pages().items()
    return {path: (row["outcome"], row["depth"], row["found_on"]) for path, row in rows if row["depth"] is not None}


@pytest.mark.parametrize("seed", range(12))
def test_a_crawl_and_a_recrawl_match_a_plain_search(web, monkeypatch, seed):
    chance = random.Random(seed)
    web.latency = lambda: chance.choice([0.05, 0.05, chance.random()])
    max_depth, shop = chance.choice([2, 3, 99, None]), Shop(chance)

    def start(**options):
        return crawler.start(SHOP, delay=0, **options)

    for begin in start, crawler.recrawl:
        web.serve(shop.routes())
        shop.answers.clear()
        was_killed = crawl_in_pieces(web, chance, monkeypatch, begin, max_depth)
        expected = shop.expected(max_depth or 99)
        assert reached(web) == expected
        assert web.names() == sorted(path for path in shop.products & expected.keys() if expected[path][0] == "ok")
        assert was_killed or max(shop.answers.values()) == 1
        for path in chance.sample(sorted(shop.links), 3):
            shop.links[path].append(chance.choice(PATHS))
