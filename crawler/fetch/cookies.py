"""Cookies in and out of headers. The jar itself is in the state."""

import re
import time
from collections.abc import Iterable
from http.cookiejar import parse_ns_headers  # type: ignore[attr-defined]
from pathlib import Path

from crawler import urls
from crawler.config.files import read_cookie_file
from crawler.config.settings import Settings
from crawler.fetch.access import named_sites, on_the_wire
from crawler.model import Cookie

_MAX_SIZE = 4096
_MAX_KEY = 1000  # domain, path and name, which a database must index
_LONG_AGO = re.compile(r"expires=[^;]*[ -](?:0\d\d\d|1[6-9]\d\d) ", re.IGNORECASE)  # the parser stops at 1970
_LONGEST_LIFE = 400 * 86400


def given_by_user(settings: Settings) -> list[Cookie]:
    named = named_sites(settings)
    cookies = [
        cookie._replace(secure=True) if _is_for_https(cookie, named) else cookie
        for cookie in (read_cookie_file(Path(settings.cookie_file)) if settings.cookie_file else [])
    ]
    pairs = [
        pair.strip().partition("=")[::2] for option in settings.cookie for pair in option.split(";") if "=" in pair
    ]
    for site, secure in named.items():
        for host in urls.host_name(site), f"www.{urls.host_name(site)}":
            cookies += [Cookie(host, "/", name, value, secure) for name, value in pairs]
    return [cookie._replace(name=on_the_wire(cookie.name), value=on_the_wire(cookie.value)) for cookie in cookies]


def are_of_use(cookies: Iterable[Cookie], settings: Settings) -> bool:
    """Is any of them alive and for a site that the user named?"""
    return any(
        _covers(cookie, site) and (cookie.expires is None or cookie.expires > time.time())
        for cookie in cookies
        for site in named_sites(settings)
    )


def _is_for_https(cookie: Cookie, named: dict[str, bool]) -> bool:
    """A login must not follow a redirect from https down to http, whatever the file says."""
    schemes = [is_secure for site, is_secure in named.items() if _covers(cookie, site)]
    return all(schemes or named.values())


def _covers(cookie: Cookie, site: str) -> bool:
    host = urls.host_name(site)
    return cookie.domain in (host, f"www.{host}") or (
        cookie.domain[0] == "." and f".www.{host}".endswith(cookie.domain)
    )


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
    _, host, rest = urls.split(url)
    host = urls.host_name(host)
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
