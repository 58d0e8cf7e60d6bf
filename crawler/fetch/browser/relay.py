"""Sends the requests of a page's scripts as the crawl sends its own: same headers, proxy, certificates and guards."""

import re
import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

from requests import PreparedRequest, Response
from urllib3 import BaseHTTPResponse

from crawler.config.settings import Settings
from crawler.fetch import bodies
from crawler.fetch.adapter import Adapter
from crawler.fetch.credentials import on_the_wire
from crawler.fetch.deadline import Watchdog
from crawler.fetch.http import Http, Reply
from crawler.model.tasks import Task

_OURS = ("user-agent", "accept-encoding", "accept-language")  # the page's value wins for any other header
_CACHE_SIZE = 32 * 2**20
_LONGEST_KEPT = 600


@dataclass
class PageRequest(Task):
    page_headers: dict[str, str] = field(default_factory=dict)
    payload: bytes | None = None
    is_static: bool = False  # a script or style sheet, which the next page will want too


class _PayloadAdapter(Adapter):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.outgoing = threading.local()

    def send(self, request: PreparedRequest, *args: Any, **options: Any) -> Response:
        request.body = self.outgoing.payload
        return super().send(request, *args, **options)


class Relay(Http):
    def __init__(self, settings: Settings, watchdog: Watchdog) -> None:
        adapter = _PayloadAdapter(settings)
        super().__init__(settings, watchdog, adapter)
        self._outgoing = adapter.outgoing
        self._cache = _Cache()

    def forward(self, request: PageRequest) -> Reply:
        """One hop: the browser asks again for where a redirect leads, so each origin gets only its own headers."""
        if request.is_static and (kept := self._cache.get(request.url)):
            return kept
        self._outgoing.payload = request.payload
        reply = self.fetch(request)
        if request.is_static:
            self._cache.put(request.url, reply)
        return reply

    def headers(self, task: Task) -> dict[str, str]:
        assert isinstance(task, PageRequest)
        headers = {name.title(): value for name, value in super().headers(task).items()}
        for name, value in task.page_headers.items():
            if name.lower() == "cookie" and "Cookie" in headers:
                headers["Cookie"] += f"; {on_the_wire(value)}"
            elif name.lower() not in _OURS or name.title() not in headers:
                headers[name.title()] = on_the_wire(value)
        if task.payload is not None:
            headers["Content-Length"] = str(len(task.payload))
        return headers

    def _wants_body(self, task: Task, reply: Reply) -> bool:
        return True

    def _read(self, task: Task, reply: Reply, raw: BaseHTTPResponse) -> None:
        if "set-cookie" in reply.headers:
            reply.headers["set-cookie"] = "\n".join(raw.headers.getlist("set-cookie"))
        limit = self._settings.max_size
        reply.body = bodies.unpacked(bodies.read(raw, limit + 1), reply.headers.get("content-encoding", ""), limit)


class _Cache:
    """Chromium keeps nothing that we hand it, so each page would otherwise download the site's whole program again."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: OrderedDict[str, tuple[float, Reply]] = OrderedDict()
        self._size = 0

    def get(self, url: str) -> Reply | None:
        with self._lock:
            until, reply = self._kept.get(url, (0.0, None))
        return reply if time.monotonic() < until else None

    def put(self, url: str, reply: Reply) -> None:
        if not (seconds := _lifetime(reply)):
            return
        with self._lock:
            if old := self._kept.pop(url, None):
                self._size -= _weight(old[1])
            self._kept[url] = time.monotonic() + seconds, reply
            self._size += _weight(reply)
            while self._size > _CACHE_SIZE:
                self._size -= _weight(self._kept.popitem(last=False)[1][1])


def _weight(reply: Reply) -> int:
    return len(reply.body or b"") + 4096


def _lifetime(reply: Reply) -> int:
    headers = reply.headers
    rules = headers.get("cache-control", "").lower()
    varies = set(re.findall(r"[\w*-]+", headers.get("vary", "").lower())) - {"accept-encoding", "user-agent"}
    if reply.status != 200 or reply.problem or varies or "set-cookie" in headers or re.search("no-|private", rules):
        return 0
    if age := re.search(r"\bmax-age=(\d{1,12})", rules):
        return min(int(age[1]), _LONGEST_KEPT)
    return _LONGEST_KEPT if "last-modified" in headers else 0
