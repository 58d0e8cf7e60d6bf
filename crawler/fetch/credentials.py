"""The headers, password and cookies that the user gave, and the sites that may get them."""

import time
from base64 import b64encode
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from crawler import urls
from crawler.config.checks import HOST_LOGIN
from crawler.config.cookie_file import read_cookie_file
from crawler.config.secrets import HARMLESS_HEADERS, HEADERS_FOR_ONE_REQUEST
from crawler.config.settings import Settings
from crawler.model.cookies import Cookie, cookie_domains
from crawler.model.tasks import Task

_READABLE_CODINGS = "gzip", "deflate", "identity"


class Credentials:
    """Decides which headers and cookies a request carries. Secrets go only where the user pointed them."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._named = named_sites(settings)
        self._with_login = _sites_with_login(settings)
        self.headers = lru_cache(maxsize=1024)(self._headers)

    def cookies(self, task: Task) -> list[Cookie]:
        """Returns those that may go out. The jar knows no ports, yet another port is often another's program."""
        if not task.cookies or not self.is_another_port(urls.site(task.url)):
            return task.cookies
        if task.role not in ("page", "feed", "probe"):
            return []
        # The start URL has moved the site here, and it needs the cookies that it sets itself.
        options = list(self._settings.cookie)
        for login in self._settings.logins.values():
            options += login.get("cookie", [])
        given = {on_the_wire(name) for name, _ in _pairs(options)}
        return [cookie for cookie in task.cookies if cookie.name not in given]

    def is_another_port(self, site: str) -> bool:
        """Says whether a site is in the domain of one that the user named, but on a port that they did not."""
        if site in self._named or site in self._with_login or urls.without_port(site) in self._settings.allow_host:
            return False
        near = [each for each in self._named if urls.registrable_domain(each) == urls.registrable_domain(site)]
        return bool(near) and _port(site) not in map(_port, near)

    def _is_trusted(self, origin: str) -> bool:
        site = urls.site(origin + "/")
        if site not in self._named and urls.without_port(site) in self._settings.allow_host:
            site = urls.without_port(site)
        return site in self._named and (origin.startswith("https:") or not self._named[site])

    def _own_login(self, origin: str) -> dict[str, Any]:
        """Returns what the hosts table gives this origin."""
        site = urls.site(origin + "/")
        if site not in self._with_login or (self._with_login[site] and not origin.startswith("https:")):
            return {}
        return self._settings.for_host(site, *HOST_LOGIN)

    def _headers(self, origin: str) -> dict[str, str]:
        settings, own = self._settings, self._own_login(origin)
        pairs = [
            ("User-Agent", settings.user_agent),
            ("Accept", "text/html,application/xhtml+xml,*/*;q=0.8"),
            ("Accept-Encoding", "gzip, deflate"),
        ]
        given = _as_headers(settings.auth, settings.header)
        if not self._is_trusted(origin):
            given = [(name, value) for name, value in given if name.lower() in HARMLESS_HEADERS]
        pairs += given
        pairs += _as_headers(own.get("auth"), own.get("header", []))
        latest = {name.lower(): (name, value) for name, value in pairs}
        return {name: on_the_wire(value) for name, value in latest.values() if value}


def _as_headers(auth: str | None, lines: Iterable[str]) -> list[tuple[str, str]]:
    """Returns the names and values of the headers that a password and some "Name: value" lines stand for."""
    pairs = [("Authorization", "Basic " + b64encode(auth.encode()).decode())] if auth else []
    for line in lines:
        name, _, value = line.partition(":")
        if name.lower() == "accept-encoding":
            pairs.append((name, _readable_codings(value)))
        elif name.lower() not in HEADERS_FOR_ONE_REQUEST:
            pairs.append((name, value.strip()))
    return pairs


def _readable_codings(offered: str) -> str:
    """Leaves out of an Accept-Encoding what could not be unpacked, such as a browser's br and zstd."""
    codings = [each.strip() for each in offered.split(",")]
    return ", ".join(each for each in codings if each.partition(";")[0].strip().lower() in _READABLE_CODINGS)


def _port(site: str) -> str:
    return site.removeprefix(urls.without_port(site))


def _pairs(cookie_options: Iterable[str]) -> list[tuple[str, str]]:
    return [pair.strip().partition("=")[::2] for option in cookie_options for pair in option.split(";") if "=" in pair]


def named_sites(settings: Settings) -> dict[str, bool]:
    """The sites that get credentials, and for each whether only over https."""
    all_secure = all(url.startswith("https:") for url in settings.url)
    named = dict.fromkeys(settings.allow_host, all_secure)
    for url in sorted(settings.url, reverse=True):  # an http start URL has the last word
        named[urls.site(url)] = url.startswith("https:")
    return named


def _sites_with_login(settings: Settings) -> dict[str, bool]:
    """Returns the sites to which the hosts table gives a login, and for each whether only over https."""
    named = named_sites(settings)
    found: dict[str, bool] = {}
    for host in settings.logins:
        same = {site: is_secure for site, is_secure in named.items() if host in (site, urls.without_port(site))}
        # A host that only the table names, such as a subdomain, is asked as the rest of its domain is.
        domain = urls.registrable_domain(host)
        near = [is_secure for site, is_secure in named.items() if urls.registrable_domain(site) == domain]
        found |= same or {host: all(near)}
    return found


def given_by_user(settings: Settings) -> list[Cookie]:
    """Returns the cookies that the user gave. One that names no domain or host is for the named sites."""
    named = named_sites(settings)
    filed = read_cookie_file(Path(settings.cookie_file)) if settings.cookie_file else []
    cookies = [each._replace(secure=each.secure or _is_for_https(each, named)) for each in filed if each.domain]
    pairs = [(each.name, each.value) for each in filed if not each.domain] + _pairs(settings.cookie)
    for site, is_secure in named.items():
        cookies += _cookies_for(site, pairs, is_secure)
    for site, is_secure in _sites_with_login(settings).items():
        own = settings.for_host(site, *HOST_LOGIN).get("cookie", [])
        cookies += _cookies_for(site, _pairs(own), is_secure)
    return [cookie._replace(name=on_the_wire(cookie.name), value=on_the_wire(cookie.value)) for cookie in cookies]


def _cookies_for(site: str, pairs: list[tuple[str, str]], is_secure: bool) -> list[Cookie]:
    host = urls.without_port(site)
    return [Cookie(domain, "/", name, value, is_secure) for domain in (host, f"www.{host}") for name, value in pairs]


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
    host = urls.without_port(site)
    return cookie.domain in (host, *cookie_domains(f"www.{host}"))


def on_the_wire(value: str) -> str:
    """http.client sends a header's characters as single bytes."""
    return value.encode().decode("latin-1")
