"""Fetches a single page as a crawl would, with no state: robots.txt first, then each redirect with its cookies."""

from collections.abc import Iterable

from crawler import urls
from crawler.config.settings import Settings
from crawler.errors import CrawlError
from crawler.fetch import credentials
from crawler.fetch.deadline import Watchdog
from crawler.fetch.http import Http, Reply
from crawler.model.cookies import Cookie, cookie_domains
from crawler.model.tasks import Problem, Result, Role, Task
from crawler.policy import retry, robots
from crawler.policy.robots import Robots
from crawler.worker import answers
from crawler.worker.rendering import Renderer

_ENDLESS = Problem("redirect", "it redirects without end")
_WAY_OUT = "For a site that you may, add --ignore-robots."


class OnePage:
    """Fetches pages one by one for a command that keeps no state, with a jar and robots.txt rules of its own."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        watchdog = Watchdog()
        self._http = Http(settings, watchdog)
        self._renderer = Renderer(settings, watchdog, has_own_reader=False)
        self._jar: dict[tuple[str, str, str], Cookie] = {}
        self._keep(credentials.given_by_user(settings))
        self._robots: dict[str, Robots] = {}

    def fetch(self, url: str) -> tuple[str, Reply]:
        """The address that the redirects end at, and its HTML. Raises CrawlError if there is none."""
        for _ in range(retry.MAX_REDIRECTS + 1):
            url, reply = self._download(url)
            task = self._task(url, "page")
            if (plan := self._renderer.plan(task, reply)) is None:
                return url, reply
            rendering = self._renderer.render(task, reply, plan)
            self._keep(rendering.cookies)
            if rendering.problem:
                raise CrawlError(f"Cannot render {url}: {rendering.problem.reason}.")
            if not rendering.redirect:
                return url, rendering.in_place_of(reply)
            url = urls.from_user(rendering.redirect)
        raise CrawlError(f"Cannot fetch {url}: its scripts redirect without end.")

    def _download(self, url: str) -> tuple[str, Reply]:
        url, reply, result = self._follow(url, "page", retry.MAX_REDIRECTS)
        if result.problem:
            raise CrawlError(f"Cannot fetch {url}: {result.problem.reason}.")
        if reply.body is None or not reply.is_html:
            raise CrawlError(f"{url} is {reply.media_type or 'of no known type'}, not a web page.")
        return url, reply

    def _follow(self, url: str, role: Role, most_redirects: int) -> tuple[str, Reply, Result]:
        for _ in range(most_redirects + 1):
            if role == "page" and not self._settings.ignore_robots and not self._rules(url).allows(url):
                raise CrawlError(f"robots.txt disallows {url}. {_WAY_OUT}")
            task = self._task(url, role)
            reply = self._http.fetch(task)
            self._keep(reply.cookies)
            result = answers.result_of(task, reply)
            if not result.redirect:
                return url, reply, result
            url = result.redirect
        return url, reply, Result(0, problem=_ENDLESS)

    def _rules(self, url: str) -> Robots:
        origin = urls.origin(url)
        if origin not in self._robots:
            _, _, result = self._follow(address := f"{origin}/robots.txt", "robots", robots.MAX_REDIRECTS)
            if result.problem and not robots.is_missing(result):
                advice = f" Without it no page may be fetched. {_WAY_OUT}" if result.status else ""
                raise CrawlError(f"Cannot fetch {address}: {result.problem.reason}.{advice}")
            self._robots[origin] = Robots(result.robots or "", origin, self._settings.user_agent)
        return self._robots[origin]

    def _task(self, url: str, role: Role) -> Task:
        domains = cookie_domains(urls.host_name(url))
        return Task(0, url, role, [cookie for cookie in self._jar.values() if cookie.domain in domains])

    def _keep(self, cookies: Iterable[Cookie]) -> None:
        self._jar.update((cookie.key, cookie) for cookie in cookies)
