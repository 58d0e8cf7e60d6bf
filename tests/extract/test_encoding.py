"""Encodings in the HTML standard's order."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.extract.encoding import decode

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
    assert decode(page.encode(encoding), f"text/html; {header}")[0] == page


def test_one_stray_byte_does_not_spoil_a_page_in_utf_8():
    assert decode(RUSSIAN.encode() + b"\xa0")[0] == RUSSIAN + "\ufffd"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff\ufffd")), st.sampled_from(["utf-8", "utf-16"]))
def test_unicode_needs_no_label(text, encoding):
    assert decode(f"<p>{text}".encode(encoding))[0] == f"<p>{text}"


@given(
    st.binary(max_size=40),
    st.text(max_size=8) | st.sampled_from(["cp1252", "idna", "base64", "unicode_escape", "big5"]),
)
def test_any_bytes_under_any_label_give_text_that_can_be_stored(body, label):
    text, _ = decode(b"<p>\\ud83d " + body, f"text/html; charset={label}")
    assert text.encode().startswith(b"<p>\\ud83d ")
