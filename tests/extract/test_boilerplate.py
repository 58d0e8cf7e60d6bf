"""Cutting out a site's boilerplate must never change what is read from a page."""

from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from crawler.extract.document import Document
from crawler.extract.links import PageLinks
from tests.support.site import product

MENU = "".join(f'<li><a href="/shelf/{n}" {"rel=nofollow" * (n % 2)}>Shelf {n}</a></li>' for n in range(60))
FOOTER = "".join(f'<p>Small print {n}. <a href="https://elsewhere.test/{n}#top">Terms</a></p>' for n in range(40))
ODDITIES = [
    "<!--", "-->", "<script>", "</script>", "<template>", "</template>", "<textarea>", "</textarea>", "<style>",
    "</style>", '<div title="', '">', "<svg>", "</svg>", "<table><tr><td>", "</table>", "</div>", '<base href="/en/">',
    '<a href="next">Next</a>', '<a href="/shelf/3">Again</a>', '<img src="/a.png">', '<a href="/open">', "</a>",
    '<meta name="robots" content="noindex">', '<area href="/x" data-crawl-stretch="7">', MENU,
]  # fmt: skip
hosts = count()


def read(url, html):
    document = Document(url, html.encode(), "text/html; charset=utf-8")
    return document, (PageLinks(document).links(), document.meta, document.title)


def page(n, before="", between="", after=""):
    head = f"<title>{n}</title>{product(f'P{n}')}"
    return f'{head}{before}<a href="/">Home</a>{MENU}{between}<a href="/p/{n + 1}">More</a>{FOOTER}{after}'


def assert_read_as_without_cutting(url, html):
    document, found = read(url, html)
    whole, expected = read(url, html.replace("ld+json", "ld-json"))
    assert not whole.stretches
    assert found == expected
    return document


def test_a_menu_that_every_page_repeats_is_not_parsed_again():
    site = f"http://shop{next(hosts)}.test"
    documents = [assert_read_as_without_cutting(f"{site}/p/{n}", page(n)) for n in range(5)]
    assert [len(document.stretches) for document in documents] == [0, 0, 0, 2, 2]
    assert "Shelf 30" not in documents[-1].outline.text() and "Shelf 30" in documents[-1].tree.text()


@given(st.data())
def test_links_are_the_same_whatever_surrounds_the_boilerplate(data):
    pieces = st.lists(st.sampled_from(ODDITIES), max_size=2).map("".join)
    site, usual = f"http://shop{next(hosts)}.test", data.draw(st.tuples(pieces, pieces, pieces))
    for n in range(4):
        assert_read_as_without_cutting(f"{site}/{n}/p", page(n, *usual))
    assert_read_as_without_cutting(f"{site}/odd/p", page(9, *data.draw(st.tuples(pieces, pieces, pieces))))
