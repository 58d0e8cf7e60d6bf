"""One request and its answer, with requests-mock in the socket's place."""

import gzip
import io
import socket
import ssl
import zlib

import pytest
import requests
import requests_mock
from urllib3 import exceptions

from crawler.config.options import resolve
from crawler.config.settings import Settings
from crawler.fetch.deadline import Watchdog
from crawler.fetch.http import Http
from crawler.model.cookies import Cookie
from crawler.model.tasks import Task

URL = "https://shop.test/a"
PAGE = b"<html><p>" + b"tea " * 300
HTML = {"Content-Type": "text/html"}
WATCHDOG = Watchdog()


class Endless(io.RawIOBase):
    """A body without end that counts what is taken from it."""

    taken = 0

    def readinto(self, buffer):
        buffer[:] = b"x" * len(buffer)
        self.taken += len(buffer)
        return len(buffer)


@pytest.fixture
def mock():
    return requests_mock.Adapter()


@pytest.fixture
def fetch(mock):
    def ask(answer, task=None, **options):
        mock.register_uri(requests_mock.ANY, requests_mock.ANY, **answer)
        http = Http(Settings(**resolve({"url": URL, **options})), WATCHDOG, mock)
        return http.fetch(task or Task(1, URL, "page"))

    return ask


def test_a_request_names_the_crawler_and_offers_only_what_it_can_unpack(fetch, mock):
    reply = fetch({"content": PAGE, "headers": HTML}, timeout=7)
    assert (reply.status, reply.body, reply.problem, reply.is_html) == (200, PAGE, None, True)
    sent = mock.last_request
    assert sent.headers["User-Agent"].startswith("crawl/") and sent.headers["Accept-Encoding"] == "gzip, deflate"
    assert (sent.method, sent.url, sent.timeout, sent.stream) == ("GET", URL, 7, True)


def test_the_users_headers_replace_or_remove_ours_and_cookies_add_up(fetch, mock):
    task = Task(1, URL, "page", [Cookie("shop.test", "/", "b", "2")], validators={"If-None-Match": '"1"'})
    fetch({}, task, header=["user-agent: mine", "Accept:", "cookie: a=1", "X-Town: Tromsø"], auth="me:pw")
    assert {name.lower(): value for name, value in mock.last_request.headers.items()} == {
        "user-agent": "mine",
        "accept-encoding": "gzip, deflate",
        "cookie": "a=1; b=2",
        "x-town": "Tromsø".encode().decode("latin-1"),
        "authorization": "Basic bWU6cHc=",
        "if-none-match": '"1"',
    }


def test_headers_pasted_from_a_browser_still_bring_whole_pages(fetch, mock):
    pasted = ["accept-encoding: gzip, deflate, br, zstd", 'If-None-Match: "1"', "Content-Length: 9", "Range: bytes=0-1"]
    task = Task(1, URL, "page", [Cookie("shop.test", "/", "id", "new")])
    fetch({}, task, header=[*pasted, "Cookie: id=old; a=1", "User-Agent:", "Accept:"])
    assert dict(mock.last_request.headers) == {"accept-encoding": "gzip, deflate", "Cookie": "a=1; id=new"}


@pytest.mark.parametrize(("role", "sent"), [("sitemap", None), ("external", None), ("page", "own=2")])
def test_the_users_cookies_do_not_reach_another_port(fetch, mock, role, sent):
    held = [Cookie("shop.test", "/", "given", "1"), Cookie("shop.test", "/", "own", "2")]
    task = Task(1, "https://shop.test:8443/", role, held)
    fetch({}, task, cookie="given=1")
    assert mock.last_request.headers.get("Cookie") == sent
    fetch({}, task, cookie="given=1", allow_host="shop.test:8443")
    assert mock.last_request.headers["Cookie"] == "given=1; own=2"


def test_a_feed_is_asked_for_as_json_and_read_whole(fetch, mock):
    body = b"[" + b"1," * 50_000 + b"1]"
    reply = fetch({"content": body, "headers": {"Content-Type": "application/json"}}, Task(1, URL, "feed"))
    assert (reply.body, mock.last_request.headers["Accept"]) == (body, "application/json")


def test_a_redirect_is_reported_with_its_cookie_and_not_followed(fetch, mock):
    reply = fetch({"status_code": 302, "headers": {"Location": "http://[oops/\xe9", "Set-Cookie": "a=1; Secure"}})
    assert (reply.status, reply.headers["location"], mock.call_count) == (302, "http://[oops/\xe9", 1)
    assert reply.cookies == [Cookie("shop.test", "/", "a", "1", secure=True)]


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("gzip", gzip.compress(PAGE)),
        ("X-GZIP", gzip.compress(PAGE[:50]) + gzip.compress(PAGE[50:]) + b"\0\0"),
        ("gzip", b"".join(gzip.compress(bytes([byte])) for byte in PAGE)),
        ("deflate", zlib.compress(PAGE)),
        ("deflate", zlib.compress(PAGE, wbits=-15)),
        ("deflate, gzip", gzip.compress(zlib.compress(PAGE))),
        ("gzip", PAGE),
        ("utf-8", PAGE),
    ],
    ids=["gzip", "two members", "many members", "deflate", "bare deflate", "both", "not gzip after all", "nonsense"],
)
def test_a_body_is_unpacked(fetch, coding, body):
    assert fetch({"content": body, "headers": HTML | {"Content-Encoding": coding}}).body == PAGE


@pytest.mark.parametrize(
    ("headers", "body", "reason"),
    [
        ({"Content-Encoding": "gzip"}, gzip.compress(PAGE)[:-12], "cut short"),
        ({"Content-Encoding": "gzip"}, gzip.compress(PAGE)[:10] + b"\xff" * 20, "damaged"),
        ({"Content-Encoding": "br"}, b"\x1b", "compressed with br"),
        ({"Content-Encoding": "gzip"}, gzip.compress(b" " * 500_000), "--max-size"),
        ({}, b" " * 2049, "--max-size"),
    ],
    ids=["half a stream", "damaged", "brotli", "bomb", "one byte too many"],
)
def test_part_of_a_body_never_passes_for_the_page(fetch, headers, body, reason):
    reply = fetch({"content": body, "headers": HTML | headers}, max_size="2k")
    assert reply.body is None and reason in reply.problem.reason


@pytest.mark.parametrize(
    ("status", "headers", "role", "most"),
    [
        (200, {"Content-Type": "video/mp4"}, "page", 0),
        (200, {}, "page", 20_000),
        (200, HTML, "asset", 0),
        (200, HTML, "external", 0),
        (200, HTML | {"Content-Length": "999999999"}, "page", 0),
        (200, HTML, "page", 110_000),
        (302, HTML, "page", 0),
        (404, HTML, "page", 0),
        (403, HTML, "page", 20_000),
        (200, {}, "robots", 530_000),
    ],
)
def test_a_body_that_will_not_be_read_is_not_downloaded(fetch, status, headers, role, most):
    body = Endless()
    reply = fetch({"status_code": status, "headers": headers, "body": body}, Task(1, URL, role), max_size="100k")
    assert reply.status == status and body.taken <= most and body.closed


@pytest.mark.parametrize(
    ("body", "is_html"), [(PAGE, True), (b"\xef\xbb\xbf\n<!DOCTYPE html>", True), (b"%PDF-1", False)]
)
def test_an_answer_without_a_type_is_sniffed(fetch, body, is_html):
    assert fetch({"content": body}).is_html == is_html


def buried(cause):
    """As requests hands it over."""
    return requests.ConnectionError(exceptions.ProtocolError("Connection aborted.", cause))


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (buried(socket.gaierror(-2, "Name or service not known")), "dns"),
        (buried(ConnectionRefusedError()), "refused"),
        (buried(TimeoutError()), "timeout"),
        (buried(ssl.SSLCertVerificationError("self-signed")), "tls"),
        (buried(ssl.SSLEOFError()), "connection"),
        (buried(exceptions.ProxyError("no", OSError("http://me:secret@proxy.test \x1b[2J"))), "proxy"),
        (exceptions.LocationParseError("a..b"), "malformed"),
        (RuntimeError("anything else"), "connection"),
    ],
)
def test_a_failure_is_named_by_its_root_cause(fetch, error, cause):
    problem = fetch({"exc": error}).problem
    assert problem.cause == cause and "secret" not in problem.reason and problem.reason.isprintable()
