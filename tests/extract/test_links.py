"""Links as a browser reads them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.extract.document import Document
from crawler.extract.links import PageLinks, refresh
from crawler.model.links import NOFOLLOW, link_kind

S = "https://shop.example"


def read(html, encoding="utf-8"):
    document = Document(f"{S}/a/b?q=1", html.encode(encoding), f"text/html; charset={encoding}")
    return PageLinks(document).links()


def targets(html, kind="page", encoding="utf-8"):
    found = read(html, encoding)
    return [url.removeprefix(S) for url, code in zip(found.urls, found.codes, strict=True) if link_kind(code) == kind]


@pytest.mark.parametrize(
    ("html", "paths"),
    [
        ("<A HREF=c>", ["/a/c"]),
        ('<a href="?page=2"><a href=" ?page=3">', ["/a/b?page=2", "/a/b?page=3"]),
        ('<a href="c"></a><base href="/x/"><base href="/y/">', ["/x/c"]),
        ('<base target="_top"><base href="../x/?z"><a href="c"><a href="#top">', ["/x/c", "/x/?z"]),
        ('<base href="//other.example/x/"><a href="/c">', ["https://other.example/c"]),
        ('<base href="http://[oops"><a href="c">', ["/a/c"]),
        ('<base href="javascript:x"><a href="c">', ["/a/c"]),
        ('<a href="/c?a=1&amp;b=2&region=n&copy=1">', ["/c?a=1&b=2&region=n&copy=1"]),
        ('<a href="&#47;bl&aring;">', ["/bl%C3%A5"]),
        ('<a href="\n /c\t/d ">', ["/c/d"]),
        ('<a href="/c/../d"><a href="/c/./e"><a href="/c/%2e%2e/f">', ["/d", "/c/e", "/f"]),
        ('<a href="/c"><a href="/c#x"><a href="http://www.shop.example/c?utm_id=1">', ["/c"]),
        ('<a href><a href=""><a href="#x"><a name="c"><a href="tel:1"><a href="javascript:go(\'/c\')">', []),
        ('<map><area href="/c"></map><iframe src="/d"></iframe>', ["/c", "/d"]),
        ('<frameset><frame src="/c"><frame src="d"></frameset>', ["/c", "/a/d"]),
        ('<link rel="NEXT prefetch" href="/c"><link rel="preconnect" href="/d">', ["/c"]),
        ('<body><noscript><a href="/c"></a></noscript><svg><a href="/d"></a></svg>', ["/c", "/d"]),
        ('<!-- <a href="/c"> --><script>"<a href=/d>"</script><textarea><a href="/e"></textarea>', []),
        ('<template><a href="/c"></a></template><form action="/d"></form>', []),
    ],
)
def test_pages_that_a_page_leads_to(html, paths):
    assert targets(html) == paths


def test_a_legacy_page_sends_the_path_in_utf_8_and_the_query_in_its_own_encoding():
    assert targets('<a href="/blå?q=blå&#x4e2d;">', encoding="cp1252") == ["/bl%C3%A5?q=bl%E5%26%2320013%3B"]


def test_a_malformed_link_is_recorded_and_the_next_is_read():
    html = '<a href="http://[oops\x1b"></a><a href="/c">'
    assert (targets(html, "malformed"), targets(html)) == (["http://[oops"], ["/c"])


def test_nofollow_is_recorded():
    found = read('<a href="/c" rel="ugc NoFollow"></a><a href="/d" rel>')
    assert [bool(code & NOFOLLOW) for code in found.codes] == [True, False]


def test_a_page_with_too_many_links_keeps_the_first(web, monkeypatch):
    monkeypatch.setattr("crawler.extract.links.MAX_LINKS", 3)
    web.crawl({"/": "".join(f'<a href="/{n}"></a>' for n in range(9))})
    assert web.paths() == ["/", "/0", "/1", "/2"] and "1 page read only in part" in web.summary()


names = st.from_regex(r"/[a-c]{1,3}(,[a-c]{1,2})?\.jpg", fullmatch=True)
endings = st.sampled_from([", ", " 2x,", " 640w , ", "\n1.5x,\n", ",,\t"])


@given(st.lists(st.tuples(names, endings), unique_by=lambda candidate: candidate[0], max_size=4))
def test_a_srcset_gives_each_candidate_even_with_commas_in_its_address(candidates):
    srcset = "".join(name + ending for name, ending in candidates)
    assert targets(f'<img srcset="{srcset}">', "image") == [name for name, _ in candidates]


@given(
    st.integers(0, 999),
    st.sampled_from([";", ",", " ; ", ".5;", " "]),
    st.sampled_from(["url=", "URL = ", ""]),
    st.sampled_from(["", "'", '"']),
    st.text("/a?=&;,. ", max_size=8).map(lambda rest: f"/{rest}x"),
)
def test_a_refresh_is_read_in_every_spelling(seconds, separator, label, quote, address):
    assert refresh(f" {seconds}{separator}{label}{quote}{address}{quote}") == (seconds, address)


@pytest.mark.parametrize("value", ["", "30", "30;", "soon; url=/a", "-1; url=/a"])
def test_a_refresh_without_a_time_and_an_address_leads_nowhere(value):
    assert refresh(value) is None


def test_a_mail_address_that_cloudflare_hides_is_no_link():
    hrefs = "/cdn-cgi/l/email-protection", "/cdn-cgi/l/email-protection#5a32", "cdn-cgi/l/email-protection#5a"
    page = "".join(f'<a href="{href}">mail</a>' for href in hrefs)
    assert not PageLinks(Document("https://shop.example/", page.encode())).links().urls


def test_a_page_names_its_canonical_and_its_translations_in_tags_and_headers():
    page = b'<base href="/b/"><link rel=alternate hreflang=en-GB href=gb><link rel=alternate href=feed>'
    header = '<th\xc3\xa9>; REL=Canonical, <http://[oops>; rel=canonical, </de>;rel="alternate";hreflang=de'
    header = f'</a.css>; title="a, <b>; rel=canonical", {header}'
    found = PageLinks(Document("https://shop.example/a/", page), {"link": header})
    assert found.canonical == "https://shop.example/a/th%C3%A9"
    assert found.alternates == {"en-gb": "https://shop.example/b/gb", "de": "https://shop.example/de"}


def test_links_inside_links_do_not_each_read_the_whole_page():
    page = "<svg>" + "".join(f"<a href=/{n}>{'word ' * 20}" for n in range(100))
    found = PageLinks(Document("https://shop.example/", page.encode())).links()
    assert len(found.urls) == 100 and found.texts[0].startswith("word") and not found.texts[50]
