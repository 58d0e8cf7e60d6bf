import gzip

import pytest

from crawler.config.settings import Settings
from crawler.fetch.browser.relay import PageRequest, Relay
from crawler.fetch.deadline import Watchdog
from tests.support.site import Reply

WATCHDOG = Watchdog()


def relay_for(site, **settings):
    return Relay(Settings(url=[site.url + "/"], **settings), WATCHDOG)


def test_a_page_cannot_ask_for_an_address_that_the_guard_refuses(serve, monkeypatch):
    site = serve({"/": "private"})
    relay = relay_for(site)
    monkeypatch.setattr(relay.guard, "must_be_public", lambda url: True)
    assert relay.forward(PageRequest(0, site.url + "/", "asset")).problem.cause == "private"
    assert not site.log


def test_an_answer_is_bounded_once_unpacked(serve):
    site = serve({"/": Reply(gzip.compress(b" " * 5000), headers={"Content-Encoding": "gzip"})})
    assert relay_for(site, max_size=1000).forward(PageRequest(0, site.url + "/", "asset")).problem.cause == "size"


@pytest.mark.parametrize(
    ("headers", "requests"),
    [
        ({"Cache-Control": "max-age=60"}, 1),
        ({"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}, 1),
        ({}, 2),
        ({"Cache-Control": "no-cache, max-age=60"}, 2),
        ({"Cache-Control": "max-age=60", "Vary": "Cookie"}, 2),
    ],
)
def test_a_script_is_kept_only_if_the_server_allows_it(serve, headers, requests):
    site = serve({"/app.js": Reply("run()", headers=headers)})
    relay = relay_for(site)
    for _ in range(2):
        assert relay.forward(PageRequest(0, site.url + "/app.js", "asset", is_static=True)).body == b"run()"
    assert len(site.log) == requests
