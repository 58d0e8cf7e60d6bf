import gzip
import logging
from email.utils import formatdate
from xml.etree import ElementTree

import pytest

import crawler
from crawler.api import sitemap as sitemap_api
from crawler.reports import xml_sitemap
from tests.support.site import Reply, links, redirect, text

NAMESPACE = "{http://www.sitemaps.org/schemas/sitemap/0.9}"


def entries(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    root = ElementTree.fromstring(data)
    return {entry.findtext(f"{NAMESPACE}loc"): entry.findtext(f"{NAMESPACE}lastmod") for entry in root}


def numbered(count):
    return ((f"https://shop.example/{number}", None) for number in range(count))


def test_only_indexable_originals_are_listed_and_the_rest_accounted_for(serve, state, tmp_path, caplog):
    routes = {
        "/dated": Reply("dated", headers={"Last-Modified": "Tue, 02 Jan 2024 03:04:05 GMT"}),
        "/future": Reply("future", headers={"Last-Modified": formatdate(2**32, usegmt=True)}),
        "/garbled": Reply("garbled", headers={"Last-Modified": "yesterday"}),
        "/odd?f[c]=1&b=2": "odd",
        "/own": '<link rel="canonical" href="/own">own',
        "/twin": "twin",
        "/twin-too": "twin",
        "/t": Reply("twin", headers={"X-Robots-Tag": "noindex"}),
        "/meta": '<meta name="robots" content="noindex">',
        "/copy": '<link rel="canonical" href="/own">',
        "/partial": Reply("partial", 203),
        "/notes": text("notes"),
        "/old": redirect("/own"),
    }
    site = serve({"/": links(*routes, "/gone"), "/odd?f%5Bc%5D=1&b=2": "odd"} | routes)
    crawler.start(site.url, state=state, delay=0, workers=1)
    with caplog.at_level(logging.INFO, "crawler"):
        sitemap_api.write_xml(str(tmp_path / "map.xml"), state=state, compress=True)
    found = {url.removeprefix(site.url): date for url, date in entries(tmp_path / "map.xml.gz").items()}
    assert list(found) == ["/", "/dated", "/future", "/garbled", "/odd?f%5Bc%5D=1&b=2", "/own", "/twin"]
    assert {url: date for url, date in found.items() if date} == {"/dated": "2024-01-02T03:04:05Z"}
    for words in "Left out 8 pages", "2 × marked noindex", "1 × the same content", "1 × not HTML", "1 × failed":
        assert words in caplog.text


def test_a_site_with_nothing_to_list_leaves_the_old_file_alone(serve, tmp_path):
    site = serve({"/": '<meta name="robots" content="noindex">'})
    crawler.start(site.url, state=tmp_path / "state", delay=0, workers=1)
    (tmp_path / "map.xml").write_text("old")
    with pytest.raises(crawler.CrawlError, match="1 × marked noindex"):
        sitemap_api.write_xml(str(tmp_path / "map.xml"), state=tmp_path / "state")
    assert (tmp_path / "map.xml").read_text() == "old"


def test_the_fifty_thousand_and_first_url_makes_an_index(tmp_path):
    count, parts = xml_sitemap.write(numbered(50_001), str(tmp_path / "map.xml"), "https://shop.example/m/", False)
    assert count == 50_001 and len(parts) == 2
    assert list(entries(tmp_path / "map.xml")) == [f"https://shop.example/m/map-{n}.xml" for n in (1, 2)]
    assert (tmp_path / "map-1.xml").read_text().count("<url>") == 50_000
    assert list(entries(tmp_path / "map-2.xml")) == ["https://shop.example/50000"]


def test_a_file_that_is_just_full_needs_no_index(tmp_path, monkeypatch):
    monkeypatch.setattr(xml_sitemap, "MOST_URLS", 3)
    assert xml_sitemap.write(numbered(3), str(tmp_path / "map.xml"), "", False) == (3, [])
    with pytest.raises(crawler.UsageError, match="several files"):
        xml_sitemap.write(numbered(4), "-", "", False)


def test_the_size_limit_holds_before_compression(tmp_path, monkeypatch):
    monkeypatch.setattr(xml_sitemap, "MOST_BYTES", 40_000)
    wanted = [f"https://shop.example/{number}?{'&' * 2000}" for number in range(10)]
    xml_sitemap.write([(url, None) for url in wanted], str(tmp_path / "map.xml.gz"), "https://shop.example/", True)
    parts = [tmp_path / url.rpartition("/")[2] for url in entries(tmp_path / "map.xml.gz")]
    assert [url for part in parts for url in entries(part)] == wanted
    assert all(len(gzip.decompress(part.read_bytes())) <= 40_000 for part in parts)
