"""A page is decoded in the HTML standard's order, and parsed at a fair cost or refused."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.extract import parsing
from crawler.extract.document import Document
from crawler.extract.parsing import TooComplexError

URL = "https://shop.example/"
NORWEGIAN = "Blåbærsyltetøy, 5 €"
RUSSIAN = "Чайник электрический из нержавеющей стали, быстрая доставка по всей стране"
JAPANESE = "送料無料のステンレス製電気ケトルです。毎日の暮らしに便利な商品をお届けします。"


@pytest.mark.parametrize(
    ("text", "encoding", "header", "head"),
    [
        (NORWEGIAN, "utf-8-sig", "charset=iso-8859-1", "<meta charset=koi8-r>"),
        (NORWEGIAN, "utf-16", "charset=utf-8", ""),
        (NORWEGIAN, "cp1252", 'Charset="ISO-8859-1"', "<meta charset=utf-8>"),
        (NORWEGIAN, "cp1252", "charset=us-ascii", ""),
        (NORWEGIAN, "utf-8", "charset=utf8mb4", ""),
        (NORWEGIAN, "utf-8", "", "<meta charset=utf-16>"),
        (NORWEGIAN, "utf-8", "", "<!-- <meta charset=koi8-r> -->"),
        (NORWEGIAN, "utf-8", "charset=hex", "<meta charset=rot13>"),
        (NORWEGIAN, "utf-8", "charset=utf-7", ""),
        (NORWEGIAN, "cp1252", "", ""),
        (NORWEGIAN, "cp1252", "charset=none", ""),
        ("Чай", "koi8-r", "charset=nonsense", "<META HTTP-EQUIV=Content-Type CONTENT='text/html; charset=KOI8-R'>"),
        ("Чай", "cp1251", "", '<?xml version="1.0" encoding="windows-1251"?>'),
        ("Чай", "cp1251", "", f"<script>{'x' * 3000}</script><meta charset='windows-1251'>"),
        ("ชา", "cp874", "charset=windows-874", ""),
        ("お茶①", "cp932", "charset=x-sjis", ""),
        ("お茶①", "cp932", "charset=Shift_JIS", ""),
        ("茶镕", "gbk", "charset=gb2312", ""),
        ("תה", "iso8859-8", "charset=iso-8859-8-i", ""),
        (RUSSIAN, "cp1251", "", ""),
        (JAPANESE, "cp932", "", ""),
        (JAPANESE, "euc_jp", "", ""),
    ],
    ids=lambda value: ascii(value[:16]),
)
def test_a_page_reads_as_it_was_written(text, encoding, header, head):
    page = f"{head}<p>{text}</p>"
    assert Document(URL, page.encode(encoding), f"text/html; {header}").text == page


def test_one_stray_byte_does_not_spoil_a_page_in_utf_8():
    assert Document(URL, RUSSIAN.encode() + b"\xa0", "text/html; charset=utf-8").text == RUSSIAN + "\ufffd"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff\ufffd")), st.sampled_from(["utf-8", "utf-16"]))
def test_unicode_needs_no_label(text, encoding):
    assert Document(URL, f"<p>{text}".encode(encoding)).text == f"<p>{text}"


@given(
    st.binary(max_size=40),
    st.text(max_size=8) | st.sampled_from(["cp1252", "idna", "base64", "unicode_escape", "big5"]),
)
def test_any_bytes_under_any_label_give_text_that_can_be_stored(body, label):
    text = Document(URL, b"<p>\\ud83d " + body, f"text/html; charset={label}").text
    assert text.encode().startswith(b"<p>\\ud83d ")


def repeated(form, times):
    return "".join(form.format(n=n) for n in range(times))


COSTLY = {
    "sections": ("<section>x" * 6000, "nested more than 5,000 deep"),
    "closed at the end": ("<DIV>" * 6000 + "</DIV>" * 6000, "nested more than"),
    "closed too early": ("</div>" * 6000 + "<div/>" * 6000, "nested more than"),
    "ends that a parser ignores": ("<span><div></span>" * 6000, "nested more than"),
    "lists": ("<ul><li>" * 3000, "nested more than"),
    "deep and wide": ("<div>" * 4900 + "<br>" * 20_000, "nested deeply"),
    "a huge link left open": (f"<p><a title='{'x' * 10**6}'>" + "<p>x" * 100, "left open"),
    "attributes": (f"<p {repeated('a{n}=1 ', 20_000)}>", "too many attributes"),
    "attributes that merge": (repeated("<body a{n}>", 20_000), "too many attributes"),
}


@pytest.mark.parametrize(("page", "reason"), COSTLY.values(), ids=COSTLY)
def test_a_page_that_would_cost_seconds_is_refused(page, reason):
    with pytest.raises(TooComplexError, match=reason):
        Document(URL, page.encode())


def test_unclosed_formatting_is_not_copied_at_every_end_tag():
    page = "<div>" * 1000 + repeated("<b id={n}>", 1000) + "</div>x" * 1000
    assert len(Document(URL, page.encode()).tree.css("*")) < 3000


def test_a_base_that_is_too_long_to_request_counts_as_none():
    assert Document(URL, b"<base href=/%s/>" % (b"a" * 3000)).base == URL


def test_a_page_with_too_many_elements_is_refused(monkeypatch):
    monkeypatch.setattr(parsing, "MAX_ELEMENTS", 6000)
    Document(URL, b"<p>x</p>" * 6000)
    with pytest.raises(TooComplexError, match="more than 6,000 elements"):
        Document(URL, b"<p>x" * 6001)


SLOPPY = {
    "in a script": "<script>cells = '" + "<div>a<\\/div>" * 6000 + "'</script>",
    "in a comment": "<!--" + "<div>" * 6000 + "-->",
    "in an attribute": '<p data-cells="' + "<div>" * 6000 + '">',
    "rows": "<table>" + repeated("<tr><td><div><font size={n}>a<td><span>b", 6000) + "</table>",
    "items": "<ul>" + "<li><a href=/><span>a" * 6000 + "</ul>",
    "options": "<select>" + "<option>a" * 6000 + "</select>",
    "a drawing": "<svg>" + "<path d='M0 0'/>" * 6000 + "</svg>",
}


@pytest.mark.parametrize("page", SLOPPY.values(), ids=SLOPPY)
def test_a_long_page_that_only_looks_deep_is_read(page):
    assert Document(URL, f"{page}<h1>Tea</h1>".encode()).tree.css_first("h1").text() == "Tea"


@pytest.mark.parametrize("row", ["<p><font color={n}>row</p>", "<li><B id={n}>row", "<div><i a={n}><u b={n}>row</div>"])
def test_unclosed_formatting_is_not_copied_into_every_block(row):
    tree = Document(URL, f"<s>5</s>{repeated(row, 1000)}".encode()).tree
    assert len(tree.css("*")) < 4000 and tree.body.text() == "5" + "row" * 1000 and tree.css_first("s")
