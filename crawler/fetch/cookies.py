"""Cookies in and out of headers. The jar itself is in the state."""

import re
import time
from collections.abc import Iterable
from http.cookiejar import parse_ns_headers  # type: ignore[attr-defined]

from crawler import urls
from crawler.model.cookies import Cookie

_MAX_SIZE = 4096
_MAX_KEY = 1000  # domain, path and name, which a database must index
_LONG_AGO = re.compile(r"expires=[^;]*[ -](?:0\d\d\d|1[6-9]\d\d) ", re.IGNORECASE)  # the parser stops at 1970
_LONGEST_LIFE = 400 * 86400


def header_value(cookies: Iterable[Cookie], url: str) -> str:
    """`cookies` are those of the URL's host."""
    scheme, _, rest = urls.split(url)
    path, now = rest.partition("?")[0], time.time()
    sent = [
        cookie
        for cookie in cookies
        if (scheme == "https" or not cookie.secure)
        and (cookie.expires is None or cookie.expires > now)
        and (path == cookie.path or path.startswith(cookie.path.removesuffix("/") + "/"))
    ]
    sent.sort(key=lambda cookie: -len(cookie.path))
    return "; ".join(f"{cookie.name}={cookie.value}" for cookie in sent)


def received(set_cookie_headers: Iterable[str], url: str) -> list[Cookie]:
    """By RFC 6265. One that has expired is a request to forget it."""
    host, rest = urls.host_name(url), urls.split(url)[2]
    lines = [
        _LONG_AGO.sub("expires=Thu, 01 Jan 1970 ", line)
        for line in set_cookie_headers
        if len(line) <= _MAX_SIZE and not set(line) & set("\0\r\n")
    ]
    cookies = []
    for (name, value), *pairs in parse_ns_headers(lines):
        attributes = {key.lower(): text for key, text in pairs}
        domain = (attributes.get("domain") or "").lstrip(".").lower()
        if value is None or (domain and domain != host and not ("." in domain and host.endswith(f".{domain}"))):
            continue
        path = attributes.get("path") or ""
        if not path.startswith("/"):
            path = rest.partition("?")[0].rpartition("/")[0] or "/"
        if len(host + path + name) > _MAX_KEY:
            continue
        expires, age = attributes.get("expires"), attributes.get("max-age") or ""
        if age.isascii() and age.removeprefix("-").isdigit():
            expires = time.time() + max(-1, min(int(age), _LONGEST_LIFE))
        expires = None if expires is None else int(min(expires, time.time() + _LONGEST_LIFE))
        cookies.append(Cookie(f".{domain}" if domain else host, path, name, value, "secure" in attributes, expires))
    return cookies
