"""The robots.txt rules that this machine knows, and the errands to get the others."""

from crawler import urls
from crawler.config.settings import Settings
from crawler.model.tasks import Problem
from crawler.policy.robots import MAX_AGE, MAX_REDIRECTS, Robots
from crawler.store.robots_cache import RobotsCache

_MOST_IN_MEMORY = 2000
_RETRY_REFRESH = 3600.0
_DISALLOWED = Problem("robots", "disallowed by robots.txt")


class RobotsGate:
    def __init__(self, settings: Settings, cache: RobotsCache) -> None:
        self._settings = settings
        self._cache = cache
        self._known: dict[str, tuple[Robots, float] | None] = {}
        self._redirects: dict[str, list[str]] = {}
        self._unreadable: dict[str, Problem] = {}

    def rules(self, url: str) -> Robots | None:
        known = self._look_up(urls.origin(url))
        return known[0] if known else None

    def objection(self, url: str) -> Problem | None:
        """By the rules known so far."""
        rules = self.rules(url)
        return _DISALLOWED if rules and not rules.allows(url) else None

    def trouble(self, url: str) -> Problem | None:
        """Why the rules cannot be had. Without them nothing may be fetched."""
        return self._unreadable.get(urls.origin(url))

    def errand(self, url: str, now: float) -> str | None:
        """What must be fetched before this URL can be judged."""
        origin = urls.origin(url)
        known = self._look_up(origin)
        if self._settings.ignore_robots or (known and now - known[1] < MAX_AGE):
            return None
        return self._redirects[origin][-1] if origin in self._redirects else f"{origin}/robots.txt"

    def redirected(self, url: str, target: str, now: float) -> None:
        hops = self._redirects.setdefault(urls.origin(url), [])
        hops.append(target)
        if len(hops) > MAX_REDIRECTS or hops.count(target) > 2:
            self.learn(url, "", now)  # RFC 9309 lets us take it as missing

    def learn(self, url: str, text: str, now: float, is_lasting: bool = True) -> None:
        origin = urls.origin(url)
        self._redirects.pop(origin, None)
        self._known[origin] = Robots(text, origin, self._settings.user_agent), now
        if is_lasting:
            self._cache.put(origin, text, now)

    def keep_old_rules(self, url: str, now: float) -> bool:
        """After a failed refresh. False if there are none."""
        origin = urls.origin(url)
        self._redirects.pop(origin, None)
        if known := self._look_up(origin):
            self._known[origin] = known[0], now - MAX_AGE + _RETRY_REFRESH
        return known is not None

    def give_up(self, url: str, problem: Problem) -> None:
        self._unreadable[urls.origin(url)] = problem

    def _look_up(self, origin: str) -> tuple[Robots, float] | None:
        if origin not in self._known:
            if len(self._known) >= _MOST_IN_MEMORY:
                del self._known[next(iter(self._known))]
            cached = None if self._settings.ignore_robots else self._cache.get(origin)
            self._known[origin] = cached and (Robots(cached[0], origin, self._settings.user_agent), cached[1])
        return self._known[origin]
