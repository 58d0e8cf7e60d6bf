"""One identity for a page, and one reading of a link."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from requests.utils import requote_uri

from crawler import urls
from crawler.errors import UsageError

BASE = "https://shop.example/a/b?q=1"
S = "https://shop.example"


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("c", f"{S}/a/c"), ("./c", f"{S}/a/c"), ("../c", f"{S}/c"), ("../../../c", f"{S}/c"), ("/c/./d/..", f"{S}/c/"),
        ("/%2e%2E/c", f"{S}/c"), ("", BASE), ("#top", BASE), ("?x=2", f"{S}/a/b?x=2"), ("?", f"{S}/a/b"),
        ("/c?#", f"{S}/c"), ("/c?why=what?", f"{S}/c?why=what?"), ("/c??", f"{S}/c??"), ("/c//d", f"{S}/c//d"),
        (" \t/c\n/d \r\n", f"{S}/c/d"), ("\\c\\d", f"{S}/c/d"), ("/c d", f"{S}/c%20d"), ("/100%", f"{S}/100%"),
        ("/blå?q=å", f"{S}/bl%C3%A5?q=%C3%A5"), ("/c?z=1&a=2", f"{S}/c?z=1&a=2"), ("/c?417", f"{S}/c?417"),
        ("/c?a&b=x%20y&d=/", f"{S}/c?a&b=x%20y&d=/"), ("https:c", f"{S}/a/c"), ("http:other.example", "http://other.example/"),
        ("//other.example", "https://other.example/"), ("HTTPS://SHOP.Example:443/C", f"{S}/C"),
        ("http://shop.example:80", "http://shop.example/"), ("https://shop.example:8443", f"{S}:8443/"),
        ("https://shop.example./c", f"{S}/c"), ("https://me:secret@shop.example/c", f"{S}/c"),
        ("https://shop.example@other.example/", "https://other.example/"), ("http://[0:0::1]:81", "http://[::1]:81/"),
        ("https://Straße.example", "https://xn--strae-oqa.example/"), ("http://0x7f.1", "http://127.0.0.1/"),
        ("javascript:void(0)", None), (" JavaScript:go()", None), ("mailto:a@shop.example", None), ("tel:+47", None),
        ("data:text/html,x", None), ("ftp://shop.example/", None), ("file:///etc/hosts", None),
    ],
)  # fmt: skip
def test_a_link_leads_where_it_does_in_a_browser(href, url):
    assert urls.join(BASE, href) == url


@pytest.mark.parametrize(
    "href",
    [
        "//",
        "http://",
        "http://[oops",
        "http://a:99999",
        "http://a b/",
        "http://a..b/",
        f"//{'x' * 70}.example",
        "/\ud83d",
    ],
)
def test_a_malformed_link_is_refused(href):
    with pytest.raises(ValueError):
        urls.join(BASE, href)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/a", "http://shop.example/a"), ("/a", "//www.shop.example/a"), ("/~a", "/%7ea"), ("/a%2fb", "/a%2Fb"),
        ("/A", "/%41"), ("/a|b", "/a%7Cb"), ("/?f[c]=1", "/?f%5bc%5D=1"), ("/100%", "/100%25"), ("/å", "/%c3%a5"),
        ("/?a=1&b=2", "/?b=2&a=1"), ("/?a=1", "/?&a=1&"), ("/a", "/a?utm_source=x&UTM_Medium=y"), ("/a", "/a?gclid=1"),
        ("/a", "/a?session_id=0123456789abcdef%3D"), ("/a", "/a?sessionid="),
        ("/a?id=1", "/a?fbclid=x&id=1&srsltid=y"), ("/a", "/a?PHPSESSID=1f"), ("/a?x=1", "/a;jsessionid=1F.node?x=1"),
        ("/a", "/a?sid=0123456789abcdef0123"), ("/a/b", "/(S(abcdefghijklmnopqrstuvwx))/a/b"), ("/a", "/a?osCsid=1"),
        ("/a?x=1&y=2", "/a?x=1;sid=abc&y=2"), ("/a", "/a?_pos=1&_sid=f&_ss=r"),
    ],
)  # fmt: skip
def test_these_are_one_page(one, other):
    assert urls.url_id(urls.join(BASE, one)) == urls.url_id(urls.join(BASE, other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/a", "/a/"), ("/a", "/A"), ("/a/b", "/a%2Fb"), ("/a/b", "/a//b"), ("/", "/index.html"), ("/a?b", "/a%3Fb"),
        ("/?session_id=7", "/?session_id=8"), ("/?SessID=2026-spring", "/"),
        ("/?a=1&a=2", "/?a=2&a=1"), ("/?a=1&b=2", "/?a=1%26b=2"), ("/?a=b+c", "/?a=b%2Bc"), ("/?sid=7", "/?sid=8"),
        ("/?variant=1", "/?variant=2"), ("/?ref=1", "/?ref=2"), ("/?utmost=1", "/"), ("/?x=utm_source", "/"),
        ("/", f"{S}:8443/"), ("/", "//m.shop.example/"), ("/%2525", "/%25"), ("/a;v=1", "/a;v=2"),
    ],
)  # fmt: skip
def test_these_are_two_pages(one, other):
    assert urls.url_id(urls.join(BASE, one)) != urls.url_id(urls.join(BASE, other))


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("shop.example", f"{S}/"), (" shop.example/Tea?x=1#top ", f"{S}/Tea?x=1"), ("//shop.example", f"{S}/"),
        ("localhost:8000", "https://localhost:8000/"), ("HTTP://Shop.Example", "http://shop.example/"),
        ("https:/shop.example", f"{S}/"), ("me:secret@localhost:8000", "https://localhost:8000/"),
        ("[::1]:8000/a", "https://[::1]:8000/a"), ("bücher.example", "https://xn--bcher-kva.example/"),
    ],
)  # fmt: skip
def test_what_someone_types(typed, url):
    assert urls.from_user(typed) == url


@pytest.mark.parametrize(
    "typed",
    ["", "my shop", "https//shop.example", "ftp://shop.example", "mailto:a@shop.example", "a.example,b.example",
     "*.shop.example", "shop.example:http", "me:secret@my shop", "https://me:secret@shop.example:99999"],
)  # fmt: skip
def test_a_mistyped_address_is_refused_without_its_password(typed):
    with pytest.raises(UsageError) as error:
        urls.from_user(typed)
    assert "secret" not in str(error.value)


PIECES = [*"/?&=#;%.+|[ \\aB7å~", "..", "%2f", "%7E", "%41", "%25", "utm_id=1", ";jsessionid=1", "//www.", "http://"]
hrefs = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
pages = hrefs.map(lambda rest: urls.join(BASE, f"{S}/{rest}"))


@given(hrefs | st.text())
def test_a_joined_url_is_settled(href):
    url = BASE
    with suppress(ValueError):
        url = urls.join(BASE, href) or BASE
    assert urls.join("http://other.example/x", url) == url
    assert url.isascii() and "#" not in url and url.startswith(urls.origin(url) + "/")


@given(pages)
def test_what_is_stored_and_what_goes_out_keep_the_identity(url):
    assert urls.key(urls.without_tracking(url)) == urls.key(url)
    assert urls.key(urls.spelt_like(url, "http://www.shop.example/")) == urls.key(url)


@given(st.text("ab/~|[]å ", max_size=8), st.permutations(["a=1", "b=[2]", "c", "utm_term=x", "d=å"]))
def test_quoting_and_the_order_of_parameters_do_not_matter(path, pairs):
    url = urls.join(BASE, f"/x{path}?{'&'.join(pairs)}")
    assert urls.key(requote_uri(url)) == urls.key(url) == urls.key(urls.join(BASE, f"/x{path}?a=1&b=[2]&c&d=å"))
