"""Credentials go only to the hosts that the user named, and never from https down to http."""

import pytest

from tests.support.site import links, redirect, text

SECURE = "https://shop.test"
SECRETS = {"auth": "me:pw", "header": ["X-Key: k", "Accept-Language: nb"], "cookie": "given=1"}


@pytest.fixture
def options(tmp_path):
    (tmp_path / "jar.txt").write_text("shop.test\tFALSE\t/\tFALSE\t0\tfiled\t1\n")
    return SECRETS | {"cookie_file": tmp_path / "jar.txt"}


def received(web, origin):
    """The secrets that an origin got."""
    hits = [hit for hit in web.log if hit.url.startswith(origin + "/")]
    assert hits and all(hit.headers["Accept-Language"] == "nb" for hit in hits)
    return {name for name in ("Authorization", "X-Key", "given", "filed") if name in str([hit.headers for hit in hits])}


def test_only_named_hosts_get_them(web, options):
    others = ["https://www.shop.test", "https://m.shop.test", "https://named.test", "https://maps.test"]
    for origin in others:
        web.serve({"*": "A page"}, origin)
    routes = {"/robots.txt": text("Sitemap: https://maps.test/map"), "/twin": redirect("https://www.shop.test/t")}
    web.serve(routes | {"/": links("/twin", "//m.shop.test", "//named.test")}, SECURE)
    web.start(SECURE, subdomains=True, allow_host="named.test", **options)
    assert received(web, SECURE) == {"Authorization", "X-Key", "given", "filed"}
    assert received(web, others[0]) == received(web, others[2]) == {"Authorization", "X-Key", "given"}
    assert received(web, others[1]) == received(web, others[3]) == set()


@pytest.mark.parametrize("target", ["http://shop.test", "http://www.shop.test", "https://new.test"])
def test_they_follow_no_redirect_down_to_http_or_to_another_host(web, options, target):
    web.serve({"/": redirect(target + "/home")}, SECURE)
    web.serve({"/home": "A page"}, target)
    web.start(SECURE, **options)
    assert received(web, target) == set()


def test_they_follow_a_redirect_up_to_https_and_survive_a_stop(web, options):
    web.serve({"/": links("/a"), "/a": "A page"}, SECURE)
    web.crawl({"/": redirect(SECURE)}, max_pages=1, **options)
    web.log.clear()
    web.resume(max_pages=9)
    assert received(web, SECURE) == {"Authorization", "X-Key", "given", "filed"}


def test_a_cookie_file_that_is_of_no_use_earns_a_warning(web, options, caplog):
    web.serve({"/": "A page"}, "http://other.test")
    web.start("http://other.test", **options)
    assert "expired or are for other sites" in caplog.text
