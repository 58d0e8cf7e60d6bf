"""One task from request to result. Runs on a worker's threads."""

from collections.abc import Callable

from crawler.config.settings import Settings
from crawler.extract.parsing import TooComplexError
from crawler.extract.sitemaps import opens_as_sitemap, read_sitemap
from crawler.fetch import failures
from crawler.fetch.deadline import Deadline, Watchdog
from crawler.fetch.http import Http, Reply
from crawler.model.tasks import VETO, Content, Problem, Result, Task
from crawler.policy.scope import Scope
from crawler.text import clean
from crawler.worker import answers
from crawler.worker.reading import PageReader
from crawler.worker.rendering import Plan, Renderer
from crawler.worker.user_code import UserCode
from crawler.worker.user_fetch import UserFetch

MAX_READING_TIME = 30.0

_CHALLENGES_HAVE_FEW_LINKS = 10


class Visitor:
    """Carries out a worker's tasks: fetches each, and reads the answer as it came or as a browser draws it."""

    def __init__(self, settings: Settings, give_up: Callable[[Result], None]) -> None:
        """`give_up` reports a page whose reading will not end, and ends the process: a thread cannot be stopped."""
        self._settings = settings
        self._give_up = give_up
        self._scope = Scope(settings)
        self._watchdog = Watchdog()
        self._user_code = user_code = UserCode(settings)
        self._reader = PageReader(settings, user_code)
        http, hook = Http(settings, self._watchdog), user_code.hooks.fetch
        self.fetch = UserFetch(settings, http, hook).fetch if hook else http.fetch
        self._renderer = Renderer(settings, self._watchdog, user_code.reads_pages, loads_more=True)

    def visit(self, task: Task) -> Result:
        hook_error = None
        if self._user_code.judges_urls and task.role == "page" and not task.start:
            with self._time_limit(Result(task.url_id)):
                is_allowed, _, hook_error = self._user_code.judge(task.url)
            if not is_allowed:
                return Result(task.url_id, problem=VETO, requested=False)
        result = self.read(task, self.fetch(task))
        if result.content:
            result.content.hook_error = result.content.hook_error or hook_error
        return result

    def read(self, task: Task, reply: Reply) -> Result:
        try:
            result = answers.result_of(task, reply)
            return self._read(task, reply, result) if reply.is_success and task.role != "robots" else result
        except Exception as error:
            why = str(error) if isinstance(error, TooComplexError) else f"{type(error).__name__}: {error}"
            answered = Result(task.url_id, reply.status, cookies=reply.cookies)
            return _unreadable(answered, f"could not be read: {clean(why, 200)}")

    def _time_limit(self, result: Result) -> Deadline:
        return self._watchdog.deadline(MAX_READING_TIME, lambda: self._give_up(_too_slow(result)))

    def _read(self, task: Task, reply: Reply, result: Result) -> Result:
        renderer = self._renderer
        with self._time_limit(result):
            plan = renderer.plan(task, reply) if renderer.plans_first else None
            if plan is None:
                self._add_content(task, reply, result)
                plan = renderer.plan(task, reply) if renderer.wants_a_look(result) else None
        return self._render(task, reply, plan) if plan else result

    def _render(self, task: Task, reply: Reply, plan: Plan) -> Result:
        rendering = self._renderer.render(task, reply, plan)  # on a clock of its own
        result = answers.result_of(task, reply)
        result.problem, result.cookies = rendering.problem, reply.cookies + rendering.cookies
        if rendering.redirect:
            answers.redirect(result, task.url, rendering.redirect)
        elif rendering.problem is None:
            with self._time_limit(result):
                self._add_content(task, rendering.in_place_of(reply), result)
            self._renderer.review(task, plan, rendering, result)
        return result

    def _add_content(self, task: Task, reply: Reply, result: Result) -> None:
        result.content = content = self._content(task, reply, result)
        content.content_type = clean(reply.media_type, 100) or None
        content.etag = _validator(reply.headers.get("etag"))
        content.last_modified = _validator(reply.headers.get("last-modified"))
        content.reader = self._settings.reader

    def _content(self, task: Task, reply: Reply, result: Result) -> Content:
        content = Content()
        if reply.body is None:
            return content
        if task.role == "feed":
            return self._reader.read_feed(result, task, reply)
        if task.role == "external":
            return self._reader.read_anchors(result, task.url, reply.headers, reply.body)
        if task.role == "sitemap" or (task.start and (not reply.is_html or opens_as_sitemap(reply.body))):
            result.links = read_sitemap(task.url, reply.body, reply.headers.get("content-type", ""), self._scope.holds)
            result.is_sitemap = result.links is not None
            self._reader.attach_links(result, content)
        if task.role == "page" and reply.is_html and not result.is_sitemap:
            content = self._reader.read(result, task.url, reply.headers, reply.body, task.start)
            if not result.products and result.links and len(result.links.ids) < _CHALLENGES_HAVE_FEW_LINKS:
                result.problem = failures.challenge(reply.status or 0, reply.headers, reply.body)
        elif task.role == "sitemap" and not result.is_sitemap:
            result.problem = Problem("unreadable", "not a sitemap")
        return content


def _validator(value: str | None) -> str | None:
    return value if value and len(value) < 200 and value.isprintable() else None


def _too_slow(result: Result) -> Result:
    return _unreadable(result, f"reading it took more than {MAX_READING_TIME:g} s")


def _unreadable(result: Result, reason: str) -> Result:
    return Result(result.url_id, result.status, Problem("unreadable", reason), cookies=result.cookies)
