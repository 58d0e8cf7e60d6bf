"""One task from request to result. Runs on a worker's threads."""

from collections.abc import Callable
from urllib.parse import quote

from crawler import urls
from crawler.config.settings import Settings
from crawler.extract.document import TooDeepError
from crawler.extract.encoding import decode
from crawler.extract.sitemaps import opens_as_sitemap, read_sitemap
from crawler.fetch import failures
from crawler.fetch.deadline import Deadline, Watchdog
from crawler.fetch.http import REDIRECTS, Http, Reply
from crawler.model import VETO, Content, Problem, Result, Task
from crawler.text import clean
from crawler.worker.reading import PageReader
from crawler.worker.rendering import Plan, Renderer
from crawler.worker.user_code import UserCode
from crawler.worker.user_fetch import UserFetch

MAX_READING_TIME = 30.0

_CHALLENGES_HAVE_FEW_LINKS = 10


class Visitor:
    def __init__(self, settings: Settings, give_up: Callable[[Result], None]) -> None:
        """`give_up` reports a page whose reading will not end, and ends the process: a thread cannot be stopped."""
        self._settings = settings
        self._give_up = give_up
        self._watchdog = Watchdog()
        self._user_code = user_code = UserCode(settings)
        self._reader = PageReader(settings, user_code)
        http, hook = Http(settings, self._watchdog), user_code.hooks.fetch
        self.fetch = UserFetch(settings, http, hook).fetch if hook else http.fetch
        self._renderer = Renderer(settings, self._watchdog, user_code.reads_pages)

    def visit(self, task: Task) -> Result:
        hook_error = None
        if self._user_code.judges_urls and task.role == "page" and not task.start:
            with self._reading(Result(task.url_id)):
                is_allowed, _, hook_error = self._user_code.judge(task.url)
            if not is_allowed:
                return Result(task.url_id, problem=VETO, requested=False)
        result = self.read(task, self.fetch(task))
        if result.content:
            result.content.hook_error = result.content.hook_error or hook_error
        return result

    def read(self, task: Task, reply: Reply) -> Result:
        try:
            return self._read(task, reply) if reply.problem is None else _result(task, reply)
        except Exception as error:
            why = str(error) if isinstance(error, TooDeepError) else f"{type(error).__name__}: {error}"
            return _unreadable(_result(task, reply), f"could not be read: {clean(why, 200)}")

    def _reading(self, result: Result) -> Deadline:
        return self._watchdog.deadline(MAX_READING_TIME, lambda: self._give_up(_too_slow(result)))

    def _read(self, task: Task, reply: Reply) -> Result:
        result, renderer = _result(task, reply), self._renderer
        with self._reading(result):
            plan = renderer.plan(task, reply) if renderer.plans_first else None
            if plan is None:
                self._interpret(task, reply, result)
                plan = renderer.plan(task, reply) if renderer.wants_a_look(result) else None
        return self._render(task, reply, plan) if plan else result

    def _render(self, task: Task, reply: Reply, plan: Plan) -> Result:
        rendering = self._renderer.render(task, reply, plan)  # on a clock of its own
        result = _result(task, reply)
        result.problem, result.cookies = rendering.problem, reply.cookies + rendering.cookies
        if rendering.redirect:
            _redirect(task.url, rendering.redirect, result)
        elif rendering.problem is None:
            with self._reading(result):
                self._interpret(task, rendering.in_place_of(reply), result)
            self._renderer.review(task, plan, rendering, result)
        return result

    def _interpret(self, task: Task, reply: Reply, result: Result) -> None:
        status = reply.status or 0
        if status in REDIRECTS:
            read_location(task.url, reply, result)
        elif status == 304 and task.validators:
            return
        elif not 200 <= status < 300:
            challenge = failures.challenge(status, reply.headers, reply.body or b"")
            result.problem = challenge or failures.from_status(status)
            result.retry_after = failures.retry_after(reply.headers) if status in (429, 503) else None
        elif task.role == "robots":
            result.robots = decode(reply.body or b"", "charset=utf-8")[0]
        else:
            result.content = content = self._content(task, reply, result)
            content.content_type = clean(reply.media_type, 100) or None
            content.etag = _validator(reply.headers.get("etag"))
            content.last_modified = _validator(reply.headers.get("last-modified"))
            content.reader = self._settings.reader

    def _content(self, task: Task, reply: Reply, result: Result) -> Content:
        content = Content()
        if reply.body is None:
            return content
        if task.role == "external":
            return self._reader.read_anchors(result, task.url, reply.headers, reply.body)
        if task.role == "sitemap" or (task.start and (not reply.is_html or opens_as_sitemap(reply.body))):
            result.links = read_sitemap(task.url, reply.body, reply.headers.get("content-type", ""))
            result.is_sitemap = result.links is not None
            self._reader.attach_links(result, content)
        if task.role == "page" and reply.is_html and not result.is_sitemap:
            content = self._reader.read(result, task.url, reply.headers, reply.body)
            if not result.sightings and result.links and len(result.links.ids) < _CHALLENGES_HAVE_FEW_LINKS:
                result.problem = failures.challenge(reply.status or 0, reply.headers, reply.body)
        elif task.role == "sitemap" and not result.is_sitemap:
            result.problem = Problem("unreadable", "not a sitemap")
        return content


def _result(task: Task, reply: Reply) -> Result:
    return Result(task.url_id, reply.status, reply.problem, latency=reply.latency, cookies=reply.cookies)


def read_location(url: str, reply: Reply, result: Result) -> None:
    # The header's characters are its bytes. str.strip() would take the last byte of "à" for a space.
    location = quote(reply.headers.get("location", "").strip(" \t").encode("latin-1"), safe=bytes(range(128)))
    _redirect(url, location, result)


def _redirect(url: str, location: str, result: Result) -> None:
    try:
        result.redirect = urls.join(url, location) if location else None
    except ValueError:
        result.redirect = None
    if result.redirect is None or len(result.redirect) > urls.MAX_LENGTH:
        where = f"to {clean(location, 100)}, which cannot be requested" if location else "that names no address"
        result.redirect, result.problem = None, Problem("redirect", f"a redirect {where}")


def _validator(value: str | None) -> str | None:
    return value if value and len(value) < 200 and value.isprintable() else None


def _too_slow(result: Result) -> Result:
    return _unreadable(result, f"reading it took more than {MAX_READING_TIME:g} s")


def _unreadable(result: Result, reason: str) -> Result:
    return Result(result.url_id, result.status, Problem("unreadable", reason), cookies=result.cookies)
