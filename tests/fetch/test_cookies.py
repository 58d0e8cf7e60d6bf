"""Cookies by RFC 6265."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.fetch.cookies import header_value, received
from tests.support.simulator import SHOP
from tests.support.site import Reply, links

S = "https://www.shop.example"


@pytest.mark.parametrize(
    ("line", "sent_to", "kept_from"),
    [
        ("a=1", f"{S}/c/other", f"{S}/"),
        ("a=1; Path=/d", f"{S}/d/e?x", f"{S}/de"),
        ("a=1; path=d", f"{S}/c", f"{S}/d"),
        ("a=1; Path=/; SECURE; HttpOnly", f"{S}/", "http://www.shop.example/"),
        ("a=1; Path=/d; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT", f"{S}/d", f"{S}/"),
        (" a = 1 ; Path=/d; Expires=never", f"{S}/d", f"{S}/"),
    ],
)
def test_a_cookie_goes_back_only_where_it_belongs(line, sent_to, kept_from):
    jar = received([line], f"{S}/c/page?next=/x/y")
    assert (header_value(jar, sent_to), header_value(jar, kept_from)) == ("a=1", "")


@pytest.mark.parametrize(
    "line",
    ["a=1; Max-Age=0", "a=1; Max-Age=-5", "a=1; expires=Thu, 01-Jan-1970 00:00:01 GMT", "flag", "a=\0",
     "a=1; Expires=Mon, 01 Jan 1900 00:00:00 GMT", "a=1; Expires=Mon, 01 Jan 0001 00:00:00 GMT", "x" * 3000 + "=1",
     "a=1; Domain=other.example", "a=1; Domain=example", "a=1; Domain=hop.example", "a=" + "x" * 5000],
    ids=lambda line: line[:40],
)  # fmt: skip
def test_a_dead_foreign_or_monstrous_cookie_is_never_sent(line):
    assert header_value(received([line], f"{S}/"), f"{S}/") == ""


@pytest.mark.parametrize(
    ("host", "domain", "kept_for"),
    [
        ("www.shop.co.uk", "co.uk", []), ("www.shop.co.uk", "Shop.co.uk", [".shop.co.uk"]),
        ("tea.myshopify.com", ".myshopify.com", []), ("127.0.0.1:81", "0.0.1", []),
        ("localhost:81", "localhost", [".localhost"]), ("localhost:81", "", ["localhost"]), ("[::1]:81", "", ["[::1]"]),
    ],
)  # fmt: skip
def test_a_cookie_is_for_its_owners_hosts_only(host, domain, kept_for):
    url = f"http://{host}/"
    jar = received([f"a=1; Domain={domain}" if domain else "a=1"], url)
    assert [cookie.domain for cookie in jar] == kept_for and header_value(jar, url) == "a=1" * len(kept_for)
    assert [(each.key, each.expires) for each in received(["b=; Max-Age=0"], url, jar)] == []


@pytest.mark.parametrize("url", [f"{S}/", "http://localhost/"])
@pytest.mark.parametrize("when", ["Max-Age=0", "Expires=Mon, 01 Jan 0001 00:00:00 GMT"])
def test_only_what_an_answer_sets_or_deletes_is_reported(url, when):
    held = received(["gone=1", "same=2", "other=3"], url)
    changed = received([f"gone=; {when}", "same=2"], url, held)
    assert [(cookie.name, cookie.expires) for cookie in changed] == [("gone", 0), ("same", None)]


tokens = st.text("abXY-_7", min_size=1, max_size=5)


@given(st.dictionaries(tokens, st.text('ab=/%",\xe5', max_size=6), max_size=4))
def test_values_come_back_unchanged(jar):
    pairs = [f"{name}={value}" for name, value in jar.items()]
    assert header_value(received([f"{pair}; Path=/" for pair in pairs], f"{S}/a/b"), f"{S}/") == "; ".join(pairs)


ATTRIBUTES = ["; Max-Age=", "; Expires=", "; Domain=", "; Path=", "9" * 30, "01 Jan ", "-", "\r\n", "a=", "²", "."]


@given(st.lists(st.sampled_from(ATTRIBUTES) | st.text(st.characters(max_codepoint=255), max_size=3)).map("".join))
def test_any_header_gives_cookies_that_can_be_stored_and_sent(line):
    for cookie in received([f"a=1{line}"], f"{S}/"):
        assert cookie.domain.endswith("shop.example") and cookie.path.startswith("/")
        assert abs(cookie.expires or 0) < 2**40 and not set(cookie.value) & set("\0\r\n;")


def test_the_jar_follows_domains_and_deletions_and_survives_a_stop(web):
    first = Reply(links("/forget"), headers={"Set-Cookie": ["own=1", "wide=2; Domain=.shop.test", "brief=3"]})
    forget = Reply(links("/last", "http://m.shop.test/"), headers={"Set-Cookie": "brief=; Max-Age=0"})
    web.serve({"/": "Hello"}, "http://m.shop.test")
    web.crawl({"/": first, "/forget": forget}, subdomains=True, max_pages=1)
    web.resume(max_pages=9)
    sent = {hit.url: set(hit.headers.get("Cookie", "").split("; ")) for hit in web.log}
    assert sent[f"{SHOP}/forget"] == {"own=1", "wide=2", "brief=3"}
    assert (sent[f"{SHOP}/last"], sent["http://m.shop.test/"]) == ({"own=1", "wide=2"}, {"wide=2"})


def test_a_new_cookie_on_every_page_does_not_crowd_out_the_users(web):
    def page(request):
        n = len(web.log)
        return Reply(links(f"/{n}") if n < 40 else "", headers={"Set-Cookie": [f"seen{n}x{k}=1" for k in range(5)]})

    web.crawl({"*": page}, cookie="currency=EUR")
    sent = web.log[-1].headers["Cookie"].split("; ")
    assert len(sent) == 100 and "currency=EUR" in sent


def test_a_copied_cookie_header_in_the_cookie_file_is_for_the_site(web, tmp_path):
    (tmp_path / "jar.txt").write_text("Cookie: id=1; currency=EUR\n")
    web.crawl({"/": "Hello"}, cookie_file=tmp_path / "jar.txt")
    assert set(web.log[-1].headers["Cookie"].split("; ")) == {"id=1", "currency=EUR"}
