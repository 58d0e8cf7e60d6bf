"""Carries the crawl's cookies into a tab, and what changed there back out."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

from crawler.fetch.credentials import on_the_wire
from crawler.model.cookies import Cookie


async def put(session: CDPSession, cookies: list[Cookie]) -> None:
    for cookie in cookies:
        values: dict[str, Any] = {
            "url": f"{'https' if cookie.secure else 'http'}://{cookie.domain.lstrip('.')}/",
            "name": as_text(cookie.name),
            "value": as_text(cookie.value),
            "path": cookie.path,
            "secure": bool(cookie.secure),
        }
        if cookie.domain.startswith("."):
            values["domain"] = cookie.domain
        if cookie.expires is not None:
            values["expires"] = max(1, cookie.expires)
        with suppress(Error):  # one that Chromium refuses must not cost the page the others
            await session.send("Network.setCookie", values)


async def held(session: CDPSession) -> list[Cookie]:
    return [_cookie(each) for each in (await session.send("Network.getAllCookies"))["cookies"]]


def changes(before: list[Cookie], after: list[Cookie]) -> list[Cookie]:
    """Those that are new or different, and an expired one for each that is gone."""
    kept = {cookie.key for cookie in after}
    gone = [cookie._replace(value="", expires=0) for cookie in before if cookie.key not in kept]
    return gone + [cookie for cookie in after if cookie not in before]


def as_text(wire: str) -> str:
    """The reverse of `on_the_wire`."""
    try:
        return wire.encode("latin-1").decode()
    except UnicodeError:
        return wire


def _cookie(values: Mapping[str, Any]) -> Cookie:
    name, value = on_the_wire(values["name"]), on_the_wire(values["value"])
    expires = None if values["session"] else int(values["expires"])
    return Cookie(values["domain"], values["path"], name, value, values["secure"], expires)
