"""The headers, password and cookies that the user gave, and the sites that may get them."""

import time
from base64 import b64encode
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from crawler import urls
from crawler.config.cookie_file import read_cookie_file
from crawler.config.settings import Settings
from crawler.model.cookies import Cookie, cookie_domains
from crawler.model.tasks import Task

# Any other header that the user adds may be a key of some kind.
_HARMLESS = {"accept", "accept-language", "accept-encoding", "user-agent", "from", "dnt", "cache-control", "pragma"}
# A browser's copy of these is true of one request. Sent with others, they hang them or cut the page short.
_FOR_ONE_REQUEST = {"content-length", "transfer-encoding", "expect", "upgrade", "te", "range", "if-range", "if-match"}
_FOR_ONE_REQUEST |= {"if-none-match", "if-modified-since", "if-unmodified-since"}
_READABLE_CODINGS = "gzip", "deflate", "identity"


class Credentials:
    """Decides which headers and cookies a request carries. Secrets go only where the user pointed them."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._named = named_sites(settings)
        self.headers = lru_cache(maxsize=1024)(self._headers)

    def cookies(self, task: Task) -> list[Cookie]:
        """Returns those that may go out. The jar knows no ports, yet another port is often another's program."""
        if not task.cookies or not self._is_another_port(urls.site(task.url)):
            return task.cookies
        if task.role not in ("page", "feed", "probe"):
            return []
        # The start URL has moved the site here, and it needs the cookies that it sets itself.
        given = {on_the_wire(name) for name, _ in _pairs(self._settings.cookie)}
        return [cookie for cookie in task.cookies if cookie.name not in given]

    def _is_another_port(self, site: str) -> bool:
        if site in self._named or urls.without_port(site) in self._settings.allow_host:
            return False
        near = [each for each in self._named if urls.registrable_domain(each) == urls.registrable_domain(site)]
        return bool(near) and _port(site) not in map(_port, near)

    def _is_trusted(self, origin: str) -> bool:
        site = urls.site(origin + "/")
        if site not in self._named and urls.without_port(site) in self._settings.allow_host:
            site = urls.without_port(site)
        return site in self._named and (origin.startswith("https:") or not self._named[site])

    def _headers(self, origin: str) -> dict[str, str]:
        settings, is_trusted = self._settings, self._is_trusted(origin)
        pairs = [
            ("User-Agent", settings.user_agent),
            ("Accept", "text/html,application/xhtml+xml,*/*;q=0.8"),
            ("Accept-Encoding", "gzip, deflate"),
        ]
        if settings.auth and is_trusted:
            pairs.append(("Authorization", "Basic " + b64encode(settings.auth.encode()).decode()))
        for name, _, value in (header.partition(":") for header in settings.header):
            if name.lower() == "accept-encoding":
                pairs.append((name, _readable_codings(value)))
            elif name.lower() in _HARMLESS or (is_trusted and name.lower() not in _FOR_ONE_REQUEST):
                pairs.append((name, value.strip()))
        latest = {name.lower(): (name, value) for name, value in pairs}
        return {name: on_the_wire(value) for name, value in latest.values() if value}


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


def given_by_user(settings: Settings) -> list[Cookie]:
    """Returns the cookies of --cookie-file and --cookie. One that names no domain is for the named sites."""
    named = named_sites(settings)
    filed = read_cookie_file(Path(settings.cookie_file)) if settings.cookie_file else []
    cookies = [each._replace(secure=each.secure or _is_for_https(each, named)) for each in filed if each.domain]
    pairs = [(each.name, each.value) for each in filed if not each.domain] + _pairs(settings.cookie)
    for site, secure in named.items():
        for host in urls.without_port(site), f"www.{urls.without_port(site)}":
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
    host = urls.without_port(site)
    return cookie.domain in (host, *cookie_domains(f"www.{host}"))


def on_the_wire(value: str) -> str:
    """http.client sends a header's characters as single bytes."""
    return value.encode().decode("latin-1")
