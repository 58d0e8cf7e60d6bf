"""Changed selectors on stored pages."""

import pytest

import crawler
from crawler.api.reextract import reextract
from tests.support.site import Reply, links, product
from tests.support.weeks import Weeks, tagged


def page(name, member_price):
    return f'{product(name)}<b class="member">{member_price}</b>'


def test_new_selectors_apply_to_a_whole_run_with_no_request(serve, state):
    latin = Reply(page("Blåbær", "7.00").encode("cp1252"), headers={"Content-Type": "text/html; charset=iso-8859-1"})
    weeks = Weeks(serve({"/": links("/a", "/b"), "/a": tagged(page("A", "8.00")), "/b": latin}), state, keep_html=True)
    weeks.next()
    weeks.site.log.clear()
    with pytest.raises(crawler.UsageError):
        reextract(state=state, field="price=[[")
    assert reextract(state=state, field="price=.member").products == 2
    assert weeks.prices() == {"A": "8.00", "Blåbær": "7.00"}
    assert len(weeks.changes()) == 2
    reextract(state=state, run=1, field="price=.member")
    assert weeks.changes() == []
    assert weeks.site.log == []

    weeks.next()  # the selectors are saved, and the pages need not be downloaded for them
    assert weeks.validated() == ["/a"]
    assert weeks.prices() == {"A": "8.00", "Blåbær": "7.00"}

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        reextract(state=state, collect="nothing", progress=interrupt)
    assert weeks.prices() == {"A": "8.00", "Blåbær": "7.00"}


def test_a_currency_can_be_named_afterwards(web):
    web.crawl({"/": product("A", offers={"@type": "Offer", "price": "8.00"})}, keep_html=True)
    reextract(state=web.state, currency="CAD")
    assert [(row["price"], row["currency"]) for row in crawler.rows(state=web.state)] == [("8.00", "CAD")]
