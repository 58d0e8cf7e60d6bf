"""Sitemaps as they are written."""

from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.extract.sitemaps import read_sitemap
from crawler.model.links import link_kind

S = "https://shop.example"
A = f"{S}/a?id=2&region=no"
ESCAPED = escape(A)


def read(body):
    found = read_sitemap(f"{S}/sitemap.xml", body.encode() if isinstance(body, str) else body)
    return found and [(link_kind(code), url) for code, url in zip(found.codes, found.urls, strict=True)]


@pytest.mark.parametrize(
    "body",
    [
        f'\n \n<?xml version="1.0"?><?xml-stylesheet href="s.xsl"?><urlset><url><loc>{ESCAPED}</loc></url></urlset>',
        f"<b>Warning</b>: in sitemap.php<urlset><url><loc>{A}</loc>",
        f"<!-- {'x' * 9000} <sitemapindex> --><urlset><!-- <loc>{S}/old</loc> --><loc>{A}</loc></urlset>",
        f"<sm:urlset><sm:url><sm:loc>{A}</sm:loc><image:loc>{S}/a.jpg</image:loc></sm:url></sm:urlset>",
        f"<URLSET><LOC>{A.replace('&', '&#38;')}</LOC><LOC></LOC><LOC>http://[oops</LOC><LOC>tel:1</LOC></URLSET>",
        "<urlset><loc>/a?id=2&utm_source=map&region=no#top</loc></urlset>",
        f"<urlset><loc>{A.replace('https://', 'http://www.')}</loc></urlset>",
        f"<urlset><loc>{A}</loc></urlset>".encode("utf-16"),
        f"\ufeff{A}\r\n\r\n  {A} \r\nnot an address",
        f"a title\r{A}\r",
        f'<rss version="2.0"><channel><atom:link href="{S}/feed"/><item><link>{ESCAPED}</link></item></channel></rss>',
        f'<feed><link rel="self" href="/feed"/><entry><link rel="alternate" href="{ESCAPED}"/></entry></feed>',
    ],
    ids=lambda body: ascii(body[:24]),
)
def test_a_sloppy_sitemap_gives_its_page(body):
    assert read(body) == [("page", A)]


def test_an_index_gives_sitemaps_even_if_it_calls_itself_a_list_of_pages():
    assert read(f"<sitemapindex><sitemap><loc>{S}/maps.php</loc></sitemap>") == [("sitemap", f"{S}/maps.php")]
    assert read(f"<urlset><loc>{S}/sitemap-2.xml.gz</loc>") == [("sitemap", f"{S}/sitemap-2.xml.gz")]


@pytest.mark.parametrize("body", ["", "Not found", f"<html><a href='/'>\n{S}/a\n</a>", b"\x89PNG\0\xff", '{"a": 1}'])
def test_other_things_are_not_sitemaps(body):
    assert read(body) is None


SPELLINGS = [str, escape, lambda url: f"<![CDATA[{url}]]>", lambda url: f"\n\t{escape(url)}\n"]
queries = st.lists(st.sampled_from(["id=2", "lang=no", "copy=1", "amp=1", "lt", "q=%26"]), min_size=1, max_size=4)


@given(
    st.lists(st.tuples(queries, st.sampled_from(SPELLINGS))), st.sampled_from(["", "</urlset>", "<url><loc>https://s"])
)
def test_every_entry_comes_back_as_it_was_meant(entries, ending):
    meant = [f"{S}/{n}?{'&'.join(pairs)}" for n, (pairs, _) in enumerate(entries)]
    body = "".join(f"<url><loc>{spell(url)}</loc></url>" for url, (_, spell) in zip(meant, entries, strict=True))
    assert read(f"<urlset>{body}{ending}") == [("page", url) for url in meant]


@given(st.binary(max_size=30), st.binary(max_size=30))
def test_damage_gives_only_web_addresses_and_spares_the_entries_before_it(inside, after):
    found = read(f"<urlset><loc>{A}</loc><loc>".encode() + inside + b"</loc>" + after)
    assert found[0] == ("page", A) and all(url.startswith("http") and url.isascii() for _, url in found)


@pytest.mark.parametrize(
    ("site", "listed", "is_moved"),
    [
        (S, "http://localhost:3000", True), (S, "https://staging.shop.example", True), (S, "http://10.0.0.7", True),
        ("http://localhost:8000", S, True), (S, "https://shop.example.de", False), (S, "https://test.de", False),
    ],
)  # fmt: skip
def test_a_sitemap_that_was_made_on_another_copy_of_the_site_gives_its_paths(site, listed, is_moved):
    body = f"<urlset><loc>{listed}/a?b=1</loc></urlset>".encode()
    found = read_sitemap(f"{site}/sitemap.xml", body, "", lambda url: url.startswith(f"{site}/"))
    assert found.urls == [f"{site if is_moved else listed}/a?b=1"]


def test_a_sitemap_that_is_hosted_elsewhere_keeps_its_addresses():
    body = f"<urlset><loc>{S}/a</loc></urlset>".encode()
    assert read_sitemap("http://10.0.0.7/map.xml", body, "", lambda url: url.startswith(S)).urls == [f"{S}/a"]
