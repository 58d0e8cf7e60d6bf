"""Downloads through the user's `fetch` hook."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from crawler import hooks, urls
from crawler.config.settings import Settings
from crawler.fetch import bodies, cookies, failures
from crawler.fetch.addresses import PrivateAddressError
from crawler.fetch.credentials import on_the_wire
from crawler.fetch.http import MAX_SITEMAP_SIZE, Http, Reply
from crawler.model.tasks import Cause, Problem, Task

_MOST_THREADS = 4096  # a call that never returns keeps its thread


class UserFetch:
    """Stands in for Http where the user has a `fetch` hook, under the same limits on time and size."""

    def __init__(self, settings: Settings, http: Http, hook: Callable[[hooks.Request], Any]) -> None:
        self._settings = settings
        self._http = http
        self._hook = hook
        self._threads = ThreadPoolExecutor(_MOST_THREADS)

    def fetch(self, task: Task) -> Reply:
        timeout, began = self._settings.timeout, time.monotonic()
        call = self._threads.submit(self._call, task)
        if not wait([call], timeout).done:
            return Reply(problem=Problem("timeout", f"the fetch hook timed out after {timeout:g} s"))
        if error := call.exception():
            return Reply(problem=self._problem(error))
        if (reply := call.result()) is None:
            return self._http.fetch(task)
        reply.latency = time.monotonic() - began
        return reply

    def _call(self, task: Task) -> Reply | None:
        self._http.refuse_private(task.url)
        answer = self._hook(hooks.Request(task.url, task.method, self._http.headers(task), self._settings.timeout))
        if answer is None:
            return None
        reply = _reply(_as_response(answer, task.url), task)
        limit = max(self._settings.max_size, MAX_SITEMAP_SIZE if task.role == "sitemap" else 0)
        reply.body = bodies.unpacked(reply.body or b"", "", limit, task.role == "sitemap" or task.start)
        return reply

    def _problem(self, error: BaseException) -> Problem:
        if isinstance(error, bodies.BodyError):
            return error.problem
        if isinstance(error, PrivateAddressError):
            return failures.from_exception(error, self._settings.timeout)
        # The network's errors may pass. Any other is a fault in the hook, and would only come again.
        cause: Cause = "connection" if isinstance(error, OSError) else "hook"
        return Problem(cause, f"the fetch hook raised {hooks.describe(error, self._settings.hooks)}")


def _as_response(answer: Any, url: str) -> hooks.Response:
    if isinstance(answer, hooks.Response):
        return answer
    if isinstance(answer, str | bytes):
        return hooks.Response(answer)
    if not all(hasattr(answer, name) for name in ("status_code", "headers", "content")):
        raise TypeError(f"fetch must return text, bytes, a response or None, not {type(answer).__name__}")
    # Where the hook followed a redirect, the body is another page's, which the crawl must get to by its own rules.
    first = next(iter(getattr(answer, "history", ())), None)
    if first is not None and urls.key(urls.from_user(str(first.url))) == urls.key(url):
        answer = first
    headers = dict(answer.headers.items())
    if lines := getattr(getattr(getattr(answer, "raw", None), "headers", None), "getlist", None):
        headers = {name: "\n".join(lines(name)) if name.lower() == "set-cookie" else headers[name] for name in headers}
    return hooks.Response(answer.content, answer.status_code, headers)


def _reply(response: hooks.Response, task: Task) -> Reply:
    status, body = response.status, response.body
    if not isinstance(status, int) or not 200 <= status < 1000 or not isinstance(body, str | bytes):
        raise TypeError("a Response takes a body of text or bytes, then a status such as 200")
    headers = {"content-type": "text/html"}
    for name, value in response.headers.items():
        headers[name.lower()] = str(value) if max(str(value), default="") <= "\xff" else on_the_wire(value)
    reply = Reply(int(status), headers, body.encode(errors="replace") if isinstance(body, str) else body)
    if isinstance(body, str):
        headers["content-type"] = f"{reply.media_type}; charset=utf-8"
    if "set-cookie" in headers:
        reply.cookies = cookies.received(headers["set-cookie"].split("\n"), task.url, task.cookies)
    return reply
