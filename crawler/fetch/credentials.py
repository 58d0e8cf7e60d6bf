"""The sites that may get the user's credentials, and the cookies that the user gave for them."""

import time
from collections.abc import Iterable
from pathlib import Path

from crawler import urls
from crawler.config.cookie_file import read_cookie_file
from crawler.config.settings import Settings
from crawler.model.cookies import Cookie, cookie_domains


def named_sites(settings: Settings) -> dict[str, bool]:
    """The sites that get credentials, and for each whether only over https."""
    all_secure = all(url.startswith("https:") for url in settings.url)
    named = dict.fromkeys(settings.allow_host, all_secure)
    for url in sorted(settings.url, reverse=True):  # an http start URL has the last word
        named[urls.site(url)] = url.startswith("https:")
    return named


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
