import json
from itertools import pairwise

import pytest

from crawler.config.options import resolve
from crawler.config.settings import Settings
from crawler.fetch.browser import browser
from crawler.model.tasks import Task
from crawler.worker.visit import Visitor
from tests.support.browser import needs_chromium
from tests.support.site import text

pytestmark = needs_chromium

SCRIPT = """<script>let shown = 4, busy = false
async function more(keep = true) {
  if (busy || shown >= 12) return
  busy = true
  const html = await (await fetch("/api?from=" + shown)).json()
  grid.innerHTML = (keep ? grid.innerHTML : "") + html; shown += 4; busy = false
}
const tell = what => fetch("/pressed/" + what)</script>"""
BUTTON = '<button type="button" onclick="more()">Load more</button>'
DECOYS = """<form action="/pressed/form" onsubmit="tell('form')"><button>Show more</button></form>
<button class="add-to-cart" onclick="tell('cart')">Show more</button>
<button role="switch" onclick="tell('switch')">Show more</button>
<button onclick="tell('words')">Buy more</button><a href="/other" onclick="tell('link')">View more</a>"""


def tiles(first):
    return "".join(
        f'<article style="height:400px"><a href="/p/{n}">Mug {n}</a> €10.00'
        """<button onclick="tell('tile')">See more</button></article>"""
        for n in range(first, first + 4)
    )


@pytest.fixture(scope="module")
def visitor():
    settings = Settings.of(resolve({"url": "http://127.0.0.1/", "render": "auto"}))
    made = Visitor(settings, give_up=pytest.fail)
    yield made
    made._renderer._browser._chromium.end()


@pytest.fixture
def visit(visitor, serve):
    def visit(controls):
        page = f'<h1>Mugs</h1><p>12 products</p><div id="grid">{tiles(0)}</div>{SCRIPT}{controls}'
        site = serve({"/": page, **{f"/api?from={n}": text(json.dumps(tiles(n))) for n in (4, 8)}})
        return site, visitor.visit(Task(1, site.url + "/", "page", pause=0.5))

    return visit


def test_load_more_is_pressed_at_the_crawls_pace_and_nothing_else_is(visit):
    site, result = visit(DECOYS + BUTTON)
    assert len(result.listing.tiles) == 12 and not result.links.guesses and not result.content.remark
    assert [hit.path for hit in site.log] == ["/", "/api?from=4", "/api?from=8"]
    assert all(later.time - earlier.time >= 0.5 for earlier, later in pairwise(site.log))


def test_scrolling_keeps_the_products_that_the_page_takes_away_again(visit):
    _, result = visit("<script>onscroll = () => more(false)</script>")
    assert len(result.listing.tiles) == 12


def test_a_control_can_neither_buy_nor_lead_away(visit):
    buys = "fetch('/cart/add', {method: 'POST'}); location = '/elsewhere'; more()"
    site, result = visit(f'<button onclick="{buys}">Load more</button>')
    assert not result.redirect and {hit.path.partition("?")[0] for hit in site.log} == {"/", "/api"}


def test_a_listing_that_reaches_the_limit_says_so(visit, monkeypatch):
    monkeypatch.setattr(browser, "MAX_LOADS", 1)
    _, result = visit(BUTTON)
    assert len(result.listing.tiles) == 8 and "may hold more products" in result.content.remark
