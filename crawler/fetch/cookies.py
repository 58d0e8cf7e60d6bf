"""Cookies in and out of headers, by the rules of http.cookiejar. The crawl's own jar is in the state."""

import re
import time
import warnings
from collections.abc import Iterable
from http import cookiejar
from http.client import HTTPMessage
from typing import Any
from urllib.request import Request

from requests.cookies import MockResponse, create_cookie

from crawler import urls
from crawler.model.cookies import Cookie

_MAX_SIZE = 4096
_MAX_KEY = 1000  # domain, path and name, which a database must index
_LONG_AGO = re.compile(r"expires=[^;]*[ -](?:0\d\d\d|1[6-9]\d\d) ", re.IGNORECASE)  # the library stops at 1970
_RELATIVE_PATH = re.compile(r";\s*+path\s*+=\s*+(?!/)[^;]*", re.IGNORECASE)  # counts as none since RFC 6265
_LONGEST_LIFE = 400 * 86400

warnings.filterwarnings("ignore", "http.cookiejar bug")  # how it reports a date with no such month


class _Policy(cookiejar.DefaultCookiePolicy):
    """Adds the public suffixes, which the library does not know: shop.co.uk may set no cookie for co.uk."""

    def set_ok_domain(self, cookie: cookiejar.Cookie, request: Request) -> bool:
        host, domain = urls.host_name(request.full_url), cookie.domain.lstrip(".")
        if not cookie.domain_specified or domain == host:
            return True
        return host.endswith(f".{domain}") and urls.registrable_domain(domain) == urls.registrable_domain(host)

    def domain_return_ok(self, domain: str, request: Request) -> bool:
        return True  # the jar holds only the cookies of the request's host

    def return_ok_domain(self, cookie: cookiejar.Cookie, request: Request) -> bool:
        return True


def header_value(cookies: Iterable[Cookie], url: str) -> str:
    """Returns the Cookie header for a URL. `cookies` are those of its host."""
    request = Request(url)
    _jar(cookies).add_cookie_header(request)
    return request.get_header("Cookie", "")


def received(set_cookie_headers: Iterable[str], url: str, held: Iterable[Cookie] = ()) -> list[Cookie]:
    """Returns the cookies that an answer sets, and an expired one for each of those `held` that it deletes."""
    host, held, headers = urls.host_name(url), list(held), HTTPMessage()
    for line in set_cookie_headers:
        if len(line) <= _MAX_SIZE and not set(line) & set("\0\r\n"):
            headers["Set-Cookie"] = _LONG_AGO.sub("expires=Thu, 01 Jan 1970 ", _RELATIVE_PATH.sub("", line))
    jar, response = _jar(held), MockResponse(headers)
    jar.extract_cookies(response, Request(url))  # type: ignore[arg-type]
    kept = {_ours(each, host).key for each in jar}
    new = [_ours(each, host) for each in jar if each.value is not None and not each.has_nonstandard_attr("held")]
    deleted = [cookie._replace(value="", expires=0) for cookie in held if cookie.key not in kept]
    return deleted + [cookie for cookie in new if len("".join(cookie.key)) <= _MAX_KEY]


def _jar(cookies: Iterable[Cookie]) -> cookiejar.CookieJar:
    jar = cookiejar.CookieJar(_Policy())
    for cookie in cookies:
        # The library knows a host without a dot, such as localhost, by a name that ends in .local.
        domain = cookie.domain if "." in cookie.domain else f"{cookie.domain}.local"
        values: dict[str, Any] = cookie._asdict() | {"domain": domain, "rest": {"held": None}}
        jar.set_cookie(create_cookie(**values))
    return jar


def _ours(cookie: cookiejar.Cookie, host: str) -> Cookie:
    domain = cookie.domain if cookie.domain.startswith(".") else host
    expires = None if cookie.expires is None else int(min(cookie.expires, time.time() + _LONGEST_LIFE))
    return Cookie(domain, cookie.path, cookie.name, cookie.value or "", cookie.secure, expires)
