"""Fetches a single page as a crawl would, with no state: robots.txt first, then each redirect with its cookies."""

from functools import cache

from crawler import urls
from crawler.config.settings import Settings
from crawler.errors import CrawlError
from crawler.extract.encoding import decode
from crawler.fetch import credentials, failures
from crawler.fetch.deadline import Watchdog
from crawler.fetch.http import REDIRECTS, Http, Reply
from crawler.model import Cookie, Result, Role, Task
from crawler.policy.robots import Robots
from crawler.worker.rendering import Renderer
from crawler.worker.visit import read_location

_MOST_HOPS = 20
_watchdog = cache(Watchdog)  # its thread never ends, so all pages share one


class OnePage:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        watchdog = _watchdog()
        self._http = Http(settings, watchdog)
        self._renderer = Renderer(settings, watchdog, has_own_reader=False)
        self._jar = {cookie.key: cookie for cookie in credentials.given_by_user(settings)}
        self._robots: dict[str, Robots] = {}

    def fetch(self, url: str) -> tuple[str, Reply]:
        """The address that the redirects end at, and its HTML. Raises CrawlError if there is none."""
        for _ in range(_MOST_HOPS):
            url, reply = self._download(url)
            task = Task(0, url, "page", self._cookies(url))
            if (plan := self._renderer.plan(task, reply)) is None:
                return url, reply
            rendering = self._renderer.render(task, reply, plan)
            self._jar.update((cookie.key, cookie) for cookie in rendering.cookies)
            if rendering.problem:
                raise CrawlError(f"Cannot render {url}: {rendering.problem.reason}.")
            if not rendering.redirect:
                return url, rendering.in_place_of(reply)
            url = urls.from_user(rendering.redirect)
        raise CrawlError(f"Cannot fetch {url}: its scripts redirect without end.")

    def _download(self, url: str) -> tuple[str, Reply]:
        url, reply = self._follow(url, "page")
        status = reply.status or 0
        if status in REDIRECTS:
            raise CrawlError(f"Cannot fetch {url}: it redirects without end.")
        if not 200 <= status < 300:
            problem = failures.challenge(status, reply.headers, reply.body or b"") or failures.from_status(status)
            raise CrawlError(f"Cannot fetch {url}: {problem.reason}.")
        if reply.body is None or not reply.is_html:
            raise CrawlError(f"{url} is {reply.media_type or 'of no known type'}, not a web page.")
        return url, reply

    def _cookies(self, url: str) -> list[Cookie]:
        host = urls.host_name(url)
        return [
            cookie
            for cookie in self._jar.values()
            if cookie.domain == host or (cookie.domain[0] == "." and f".{host}".endswith(cookie.domain))
        ]

    def _follow(self, url: str, role: Role) -> tuple[str, Reply]:
        for _ in range(_MOST_HOPS):
            if role == "page" and not self._settings.ignore_robots and not self._rules(url).allows(url):
                raise CrawlError(f"robots.txt disallows {url}. For a site that you may, add --ignore-robots.")
            reply = self._http.fetch(Task(0, url, role, self._cookies(url)))
            self._jar.update((cookie.key, cookie) for cookie in reply.cookies)
            result = Result(0, problem=reply.problem)
            if not result.problem and reply.status in REDIRECTS:
                read_location(url, reply, result)
            if result.problem:
                raise CrawlError(f"Cannot fetch {url}: {result.problem.reason}.")
            if not result.redirect:
                break
            url = result.redirect
        return url, reply

    def _rules(self, url: str) -> Robots:
        origin = urls.origin(url)
        if origin not in self._robots:
            _, reply = self._follow(f"{origin}/robots.txt", "robots")
            status = reply.status or 0
            if status >= 500 or status == 429:
                raise CrawlError(
                    f"Cannot fetch {origin}/robots.txt ({failures.from_status(status).reason}), and without it no page"
                    " may be fetched. For a site that you may, add --ignore-robots."
                )
            text = decode(reply.body or b"", "charset=utf-8")[0] if status < 300 else ""
            self._robots[origin] = Robots(text, origin, self._settings.user_agent)
        return self._robots[origin]
