import http.client
import io
from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.fetch.adapter import _Answer

OK = b"HTTP/1.1 200 OK\r\n"


def answer(raw, method="GET", reader=_Answer):
    response = reader(SimpleNamespace(makefile=lambda _: io.BytesIO(raw)), method=method)
    response.begin()
    return response


@pytest.mark.parametrize(
    ("head", "body", "stays_open"),
    [
        (OK + b"Content-Length: 2\r\n", b"ab", True),
        (OK + b"Bad Name: x\r\nno colon\r\nContent-Length: 2\r\n", b"ab", True),
        (OK + b"X: y\r\n" * 300 + b"content-length:2\n", b"ab", True),
        (b"HTTP/1.1 103 Early Hints\r\nContent-Length: 1\r\n\r\n" + OK + b"Content-Length: 2\r\n", b"ab", True),
        (OK + b"Content-Length: 2\r\nConnection: Close\r\n", b"ab", False),
        (b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n", b"ab", False),
        (OK + b"Content-Length: -2\r\n", b"abc", False),
        (OK, b"abc", False),
        (b"HTTP/1.1 304 Not Modified\r\nContent-Length: 3\r\n", b"", True),
        (b"HTTP/1.1 304 Not Modified\r\nTransfer-Encoding: chunked \r\n", b"", True),
    ],
)
def test_the_body_ends_where_the_head_says(head, body, stays_open):
    response = answer(head + b"\r\nabc")
    assert (response.read(), not response.will_close) == (body, stays_open)


def test_chunks_beat_a_length_and_an_answer_to_head_has_no_body():
    raw = OK + b"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n"
    assert (answer(raw).read(), answer(raw, "HEAD").read()) == (b"ab", b"")


def test_a_folded_value_is_kept():
    assert answer(OK + b"X: a\r\n\t b\r\n\r\n").headers["x"].split() == ["a", "b"]


@pytest.mark.parametrize(
    "rest", [b"X: cut", b"X: y\r\n" * 2000 + b"\r\n", b"X: " + b"y" * 300_000 + b"\r\n\r\n"], ids=len
)
def test_a_head_that_is_cut_or_endless_is_an_error(rest):
    with pytest.raises(http.client.HTTPException):
        answer(OK + rest)


@given(st.lists(st.tuples(st.from_regex(r"X-[A-Za-z0-9-]{1,9}", fullmatch=True), st.text("ab :;=\xe0", max_size=9))))
def test_well_formed_headers_read_as_the_standard_library_reads_them(headers):
    raw = OK + "".join(f"{name}: {value.strip(' ')}\r\n" for name, value in headers).encode("latin-1") + b"\r\n"
    assert answer(raw).getheaders() == answer(raw, reader=http.client.HTTPResponse).getheaders()


@given(st.binary(max_size=200))
def test_any_bytes_give_a_head_or_an_http_error(rest):
    with suppress(http.client.HTTPException):
        assert answer(OK + rest).status == 200
