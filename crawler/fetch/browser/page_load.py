"""One page in a tab, from its downloaded HTML to what its scripts make of it."""

import asyncio
import re
import threading
import time
from base64 import b64decode, b64encode
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from playwright.async_api import CDPSession, Page

from crawler import urls
from crawler.config.settings import Settings
from crawler.fetch import bodies, failures
from crawler.fetch.browser import tab_cookies
from crawler.fetch.browser.drawn import LANDMARKS, LoadMore, Rendering
from crawler.fetch.browser.relay import PageRequest, Relay
from crawler.fetch.http import Reply
from crawler.model.cookies import Cookie
from crawler.model.tasks import Task

_SNAPSHOT = Path(__file__).with_name("snapshot.js").read_text("utf-8")
_LOAD_MORE = Path(__file__).with_name("load_more.js").read_text("utf-8")
_PROGRESS = """(landmarks) => [
    document.readyState === "complete", document.getElementsByTagName("*").length, document.body?.textContent.length,
    document.querySelectorAll(landmarks).length,
]"""
_TO_THE_END = """() => {
    scrollTo({top: document.documentElement.scrollHeight, behavior: "instant"});
    dispatchEvent(new Event("scroll")); // a page that fits its window cannot move
}"""
_LINKS = "() => [...document.links].map((link) => link.href).join()"
_POLL = 0.05
_QUIET = 0.3  # this long without a request or a change, and the page is drawn
_PATIENCE = 2.0  # for a shell that has drawn nothing yet, and for a page that never keeps still
_AT_ONCE = 6  # as in a browser
_MOST_REQUESTS = 1000
_STATIC = ("Script", "Stylesheet")
_NEEDED = ("Script", "XHR", "Fetch")
_LOADED = (*_STATIC, *_NEEDED, "Preflight", "Other")  # a web worker's script is "Other"
_OF_THE_TRANSFER = ("content-encoding", "content-length", "transfer-encoding", "connection", "content-disposition")
_BUYS = re.compile(r"/(?:cart|basket|checkout)\b|add[-_]?to[-_]?(?:cart|basket)", re.IGNORECASE)
_CACHE_BUSTER = re.compile(r"[?&](?:_|t|ts|time|timestamp|r|rand|rnd|cb|nocache)=[\d.]+|\?[\d.]{10,}$")


class PageLoad:
    """Answers the requests of one page in a tab, and tells when the page is drawn."""

    def __init__(self, settings: Settings, relay: Relay, page: Page, session: CDPSession) -> None:
        self._settings = settings
        self._relay = relay
        self._page = page
        self._session = session
        self._rendering = Rendering()
        self._document: Reply | None = None  # until the browser has asked for it
        self._main_frame = ""
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._requests = 0
        self._answered: set[int] = set()
        self._awaited: dict[str, str] = {}  # the URL by the request's id
        self._heard_at = 0.0
        self._is_over = False
        self._url = ""
        self._cookies: list[Cookie] = []  # those that the page began with
        self._more: LoadMore | None = None  # once the page is drawn, and being asked for more
        self._turn = asyncio.Lock()

    async def render(self, task: Task, document: Reply, bare: int | None) -> Rendering:
        """Draws the page. `bare` is how many LANDMARKS it came with, if it came as a shell."""
        self._url, self._document, self._heard_at = task.url, document, time.monotonic()
        await tab_cookies.put(self._session, self._relay.access.cookies(task) + document.cookies)
        self._cookies = await tab_cookies.held(self._session)
        await self._page.goto(task.url, wait_until="commit", timeout=0)
        await self._settle(bare)
        await self._take_snapshot()
        if len(self._rendering.html) > self._settings.max_size:
            self._rendering.problem = bodies.too_large(self._settings.max_size).problem
        return self._rendering

    async def wait_for_turn(self, more: LoadMore) -> None:
        await asyncio.sleep(self._heard_at + more.pause - time.monotonic())

    async def ask_for_more(self, more: LoadMore, tiles: list[str], may_press: bool) -> bool:
        """Presses "load more" or scrolls, and brings the rendering up to date. Returns whether it pressed."""
        self._more, self._requests = more, 0
        order = {"lastTiles": tiles[:-3:-1], "pattern": more.pattern, "mayPress": may_press}
        before = await self._page.evaluate(_LINKS)
        has_pressed: bool = await self._page.evaluate(_LOAD_MORE, order)
        await self._settle(None)
        if not has_pressed and await self._page.evaluate(_LINKS) == before:
            await self._page.evaluate(_TO_THE_END)
            await self._settle(None)
        if await self._page.evaluate(_LINKS) == before:
            await self._settle(self._rendering.landmarks)  # a script may wait a little before it asks
        await self._take_snapshot()
        return has_pressed

    def end(self) -> None:
        """Sends no more of the page's requests, and notes those that are still unanswered."""
        self._is_over = True
        for url in self._awaited.values():
            self._rendering.unanswered[url] = Reply(problem=failures.timed_out(self._settings.timeout / 2))

    async def _take_snapshot(self) -> None:
        if not self._rendering.redirect:
            self._rendering.html = (await self._page.evaluate(_SNAPSHOT, self._url)).encode(errors="replace")
        self._rendering.cookies = tab_cookies.changes(self._cookies, await tab_cookies.held(self._session))

    async def _settle(self, bare: int | None) -> None:
        """Waits until the page is drawn, or half the timeout: the other half tells a busy page from a hung one."""
        began = changed_at = time.monotonic()
        give_up, last = changed_at + self._settings.timeout / 2, None
        while not self._rendering.redirect:
            progress = await self._page.evaluate(_PROGRESS, LANDMARKS)
            has_selector = await self._has_selector()
            now = time.monotonic()
            if (progress, has_selector) != last:
                changed_at, last = now, (progress, has_selector)
            is_loaded, *_, landmarks = progress
            is_drawn = bare is None or landmarks > bare or (self._settings.wait_for is not None and not self._more)
            is_still = is_drawn and now - max(changed_at, self._heard_at) >= _QUIET
            is_done = is_loaded and not self._awaited and (is_still or now - max(began, self._heard_at) >= _PATIENCE)
            if (is_done and has_selector) or now >= give_up:
                self._rendering.missed_selector, self._rendering.landmarks = not has_selector, landmarks
                return
            await asyncio.sleep(_POLL)

    async def _has_selector(self) -> bool:
        return not self._settings.wait_for or await self._page.locator(f"css={self._settings.wait_for}").count() > 0

    async def respond(self, event: dict[str, Any]) -> dict[str, Any] | None:
        """To a request that the DevTools protocol has paused. None refuses it."""
        with suppress(ValueError):  # an address that cannot be requested
            if not self._is_over and (reply := await self._answer(event)) and not reply.problem:
                return _response(reply)
        return None

    async def _answer(self, event: dict[str, Any]) -> Reply | None:
        request, kind = event["request"], event["resourceType"]
        url = urls.join(request["url"], request["url"])
        if kind == "Document" and self._document:
            document, self._document, self._main_frame = self._document, None, event["frameId"]
            return document
        if self._more and (kind == "Document" or _BUYS.search(request["url"])):
            return None  # whatever the control is called, the page stays and nothing is bought
        if kind == "Document" and event["frameId"] == self._main_frame and request["method"] == "GET":
            self._rendering.redirect = url
        self._requests += 1
        is_icon = request["headers"].get("Accept", "").startswith("image/")
        if url is None or kind not in _LOADED or is_icon or self._requests > _MOST_REQUESTS:
            return None
        parts = [b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ())]
        headers = self._passed_on(request["headers"], urls.site(url))
        outgoing = PageRequest(0, url, "asset", method=request["method"], page_headers=headers)
        outgoing.payload, outgoing.is_static = b"".join(parts) if parts else None, kind in _STATIC
        return await self._forward(event["requestId"], outgoing, kind in _NEEDED)

    def _passed_on(self, headers: dict[str, str], site: str) -> dict[str, str]:
        """Returns a request's headers for that site. A browser would send a host's cookies to all of its ports."""
        if site == urls.site(self._url) or not self._relay.access.is_another_port(site):
            return headers
        return {name: value for name, value in headers.items() if name.lower() != "cookie"}

    async def _forward(self, request_id: str, request: PageRequest, is_needed: bool) -> Reply | None:
        # A page that polls would never be done, so a request that it has had answered before is not waited for.
        likeness = hash((request.method, _CACHE_BUSTER.sub("", request.url), request.payload))
        is_news = likeness not in self._answered
        if is_news:
            self._awaited[request_id] = request.url
        try:
            async with self._slots, self._paced(request):
                if self._is_over:
                    return None
                reply = await _on_a_thread(lambda: self._relay.forward(request))
        finally:
            if self._awaited.pop(request_id, None):
                self._heard_at = time.monotonic()
        if not reply.problem and (reply.status or 0) < 400:
            self._answered.add(likeness)
            self._rendering.unanswered.pop(request.url, None)
        elif is_needed and is_news and not self._is_over:
            self._rendering.unanswered[request.url] = reply
        return reply

    @asynccontextmanager
    async def _paced(self, request: PageRequest) -> AsyncIterator[None]:
        """What we set off at the shop keeps to the crawl's pace, also if one press makes several requests."""
        shop, target = (urls.registrable_domain(urls.site(url)) for url in (self._url, request.url))
        if not (self._more and self._more.pause) or request.is_static or target != shop:
            yield
            return
        async with self._turn:
            await self.wait_for_turn(self._more)
            yield
            self._heard_at = time.monotonic()


def _response(reply: Reply) -> dict[str, Any]:
    headers = [
        {"name": name, "value": tab_cookies.as_text(line)}
        for name, value in reply.headers.items()
        if name not in _OF_THE_TRANSFER
        for line in value.split("\n")
    ]
    return {
        "responseCode": reply.status,
        "responsePhrase": "OK",  # Chromium wants one for a status that it does not know
        "responseHeaders": headers,
        "body": b64encode(reply.body or b"").decode(),
    }


async def _on_a_thread(send: Callable[[], Reply]) -> Reply:
    """Not from a pool, which the hanging requests of closed tabs would fill."""
    sent: Future[Reply] = Future()
    sent.set_running_or_notify_cancel()
    threading.Thread(target=lambda: sent.set_result(send()), daemon=True).start()
    return await asyncio.wrap_future(sent)
