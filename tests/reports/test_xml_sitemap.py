import gzip
from email.utils import formatdate
from xml.etree import ElementTree

import pytest

import crawler
from crawler.api import sitemap as sitemap_api
from crawler.api.state import reading
from crawler.reports import xml_sitemap
from crawler.store import runs
from crawler.store.queries import graph
from tests.support.simulator import SHOP
from tests.support.site import Reply, links, redirect, text

NAMESPACE = "{http://www.sitemaps.org/schemas/sitemap/0.9}"


def entries(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    root = ElementTree.fromstring(data)
    return {entry.findtext(f"{NAMESPACE}loc"): entry.findtext(f"{NAMESPACE}lastmod") for entry in root}


def numbered(count):
    return ((f"https://shop.example/{number}", None) for number in range(count))


def test_only_indexable_originals_are_listed_and_the_rest_accounted_for(serve, state, tmp_path):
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
    site = serve(
        {
            "/": links(*routes, "/gone"),
        }
        | routes
    )
    crawler.start(site.url, state=state, delay=0, workers=1)
    written = sitemap_api.write_xml(str(tmp_path / "map.xml"), state=state, compress=True)
    found = {url.removeprefix(site.url): date for url, date in entries(tmp_path / "map.xml.gz").items()}
    assert list(found) == ["/", "/dated", "/future", "/garbled", "/odd?f%5Bc%5D=1&b=2", "/own", "/twin"]
    assert {url: date for url, date in found.items() if date} == {"/dated": "2024-01-02T03:04:05Z"}
    for words in "Left out 8 pages", "2 × marked noindex", "1 × the same content", "1 × not HTML", "1 × failed":
        assert words in str(xml_sitemap.omissions(written.left_out))


def canonical(href, words=""):
    return f'<link rel="canonical" href="{href}">{words or href}'


def listed(web, tmp_path, **options):
    sitemap_api.write_xml(str(tmp_path / "map.xml"), state=web.state, **options)
    return [url.removeprefix(SHOP) for url in entries(tmp_path / "map.xml")]


def test_a_page_is_listed_at_the_address_that_stands_for_it(web, tmp_path):
    linked = {
        "/in/mug": canonical("/mug"),
        "/print": Reply("print", headers={"Link": '</mug>; rel="canonical"'}),
        "/post/": canonical("/post"),
        "/orphan": canonical("/gone"),
        "/syndicated": canonical("https://other.test/syndicated"),
    }
    unlinked = {"/mug": canonical("/mug"), "/post": redirect("/post/"), "/fr/": "Bonjour"}
    home = links(*linked) + '<link rel="alternate" hreflang="fr" href="/fr/">'
    web.crawl({"/": home} | linked | unlinked)
    assert listed(web, tmp_path) == ["/", "/fr/", "/mug", "/orphan", "/post/"]


@pytest.mark.parametrize(
    ("rules", "is_listed"),
    [
        (["noarchive", "otherbot: noindex"], True), (["otherbot: nofollow, noindex"], True),
        (["otherbot: nofollow", "noindex"], False), (["noarchive, otherbot: noindex"], True),
        (["otherbot: nofollow, crawl: none"], False), (["max-image-preview: none"], True),
        (["unavailable_after: Monday, 25-Jun-2035 15:00:00 GMT, noindex"], False),
    ],
)  # fmt: skip
def test_each_x_robots_tag_counts_for_the_robot_that_it_names(web, tmp_path, rules, is_listed):
    web.crawl({"/": links("/a"), "/a": Reply("a", headers={"X-Robots-Tag": rules})})
    assert ("/a" in listed(web, tmp_path)) == is_listed


@pytest.mark.parametrize("origin", ["https://www.tea.example", "https://tea.example/docs"])
def test_a_local_build_is_listed_at_its_public_address(web, tmp_path, origin):
    routes = {"/a": canonical(f"{origin}/a"), "/copy": canonical(f"{origin}/a", "copy"), "/b?x=1": "b"}
    web.crawl({"/": canonical(origin) + links(*routes)} | routes)
    assert listed(web, tmp_path, origin=f"{origin}/") == [f"{origin}/", f"{origin}/a", f"{origin}/b?x=1"]
    written = sitemap_api.write_xml(str(tmp_path / "map.xml"), state=web.state)
    assert "3 × its canonical is on another site, tea.example; for a" in str(xml_sitemap.omissions(written.left_out))


def test_sitemaps_that_list_only_another_site_are_counted(web):
    def sitemap(root, *entries):
        return text(f"<{root}>{''.join(f'<loc>{each}</loc>' for each in entries)}</{root}>")

    routes = {"/old.xml": sitemap("urlset", "http://old.test/a", "http://old.test/b"), "/": "Home"}
    routes["/mixed.xml"] = sitemap("urlset", "http://blog.test/", f"{SHOP}/")
    web.crawl(routes | {"/sitemap.xml": sitemap("sitemapindex", "/old.xml", "/mixed.xml")})
    with reading(web.state) as database:
        assert graph.sitemaps_of_other_sites(database, runs.latest(database)) == {"old.test": 2}


def test_a_site_with_nothing_to_list_leaves_the_old_file_alone(serve, tmp_path):
    site = serve({"/": '<meta name="robots" content="noindex">'})
    crawler.start(site.url, state=tmp_path / "state", delay=0, workers=1)
    (tmp_path / "map.xml").write_text("old")
    with pytest.raises(crawler.CrawlError, match="1 × marked noindex"):
        sitemap_api.write_xml(str(tmp_path / "map.xml"), state=tmp_path / "state")
    assert (tmp_path / "map.xml").read_text() == "old"


def test_the_fifty_thousand_and_first_url_makes_an_index(tmp_path):
    count, parts = xml_sitemap.write(
        numbered(50_001), str(tmp_path / "map.xml"), "https://shop.example/m/", False, print
    )
    assert count == 50_001 and len(parts) == 2
    assert list(entries(tmp_path / "map.xml")) == [f"https://shop.example/m/map-{n}.xml" for n in (1, 2)]
    assert (tmp_path / "map-1.xml").read_text().count("<url>") == 50_000
    assert list(entries(tmp_path / "map-2.xml")) == ["https://shop.example/50000"]


def test_a_file_that_is_just_full_needs_no_index(tmp_path, monkeypatch):
    monkeypatch.setattr(xml_sitemap, "MOST_URLS", 3)
    assert xml_sitemap.write(numbered(3), str(tmp_path / "map.xml"), "", False, print) == (3, [])
    with pytest.raises(crawler.UsageError, match="several files"):
        xml_sitemap.write(numbered(4), "-", "", False, print)


@pytest.mark.parametrize("ending", [".xml", ".xml.gz"])
def test_a_smaller_sitemap_deletes_the_parts_that_its_earlier_index_named(tmp_path, monkeypatch, ending):
    def files_after(urls):
        target = str(tmp_path / f"my map{ending}")
        xml_sitemap.write(numbered(urls), target, "https://shop.example/", ending.endswith("gz"), print)
        return {path.name.removesuffix(ending).removeprefix("my map") for path in tmp_path.iterdir()}

    monkeypatch.setattr(xml_sitemap, "MOST_URLS", 3)
    (tmp_path / f"my map-4{ending}").write_text("the user's own")
    assert files_after(9) == files_after(0) == {"", "-1", "-2", "-3", "-4"}
    assert files_after(4) == {"", "-1", "-2", "-4"}
    assert files_after(1) == {"", "-4"}


def test_the_parts_of_another_programs_index_are_kept(tmp_path):
    parts = [f"<sitemap><loc>https://shop.example/{name}</loc></sitemap>" for name in ("map-1.xml", "blog.xml")]
    (tmp_path / "map.xml").write_text("\n".join(['<?xml version="1.0"?>', "<sitemapindex>", *parts, "</sitemapindex>"]))
    (tmp_path / "map-1.xml").write_text("<urlset/>")
    xml_sitemap.write(numbered(1), str(tmp_path / "map.xml"), "https://shop.example/", False, print)
    assert (tmp_path / "map-1.xml").exists()


def test_the_size_limit_holds_before_compression(tmp_path, monkeypatch):
    monkeypatch.setattr(xml_sitemap, "MOST_BYTES", 40_000)
    wanted = [f"https://shop.example/{number}?{'&' * 2000}" for number in range(10)]
    xml_sitemap.write(
        [(url, None) for url in wanted], str(tmp_path / "map.xml.gz"), "https://shop.example/", True, print
    )
    parts = [tmp_path / url.rpartition("/")[2] for url in entries(tmp_path / "map.xml.gz")]
    assert [url for part in parts for url in entries(part)] == wanted
    assert all(len(gzip.decompress(part.read_bytes())) <= 40_000 for part in parts)
