"""Takes in what came of asking for a robots.txt: rules, a redirect, a pace, or a reason to wait."""

from crawler import urls
from crawler.engine.host_health import WAIT_FOR_OTHER_SITES, HostHealth
from crawler.engine.robots_gate import RobotsGate
from crawler.log import log, notice
from crawler.model.tasks import Problem, Result
from crawler.policy import retry, robots
from crawler.store.entry import Entry
from crawler.store.hosts import Host
from crawler.store.unit_of_work import UnitOfWork
from crawler.times import duration


class RobotsAnswers:
    def __init__(self, work: UnitOfWork, gate: RobotsGate, host_health: HostHealth) -> None:
        self._work = work
        self._gate = gate
        self._host_health = host_health

    def record(self, host: Host, entry: Entry, result: Result) -> None:
        url, now, problem = entry.address, self._work.now, result.problem
        if result.redirect:
            self._gate.redirected(url, result.redirect, now)
        elif problem is None or robots.is_missing(result):
            # A refusal or a login page may give way to real rules once a resume brings credentials.
            self._gate.learn(url, result.robots or "", now, is_lasting=not robots.may_need_login(result))
            host.health.failures, host.health.down_since = 0, None
            self._obey_crawl_delay(host, entry)
        elif problem.cause != "crash" and not self._gate.keep_old_rules(url, now):
            if result.status:
                problem = Problem(problem.cause, f"robots.txt cannot be read: {problem.reason}")
            has_worked = urls.origin(host.health.last_good or "https://-/") == urls.origin(url)
            if not self._host_health.wait_for_host(host, result, problem, has_worked, entry.role == "external"):
                self._gate.give_up(url, problem)

    def _obey_crawl_delay(self, host: Host, entry: Entry) -> None:
        rules, before = self._gate.rules(entry.address), self._host_health.limits(host)
        # A host's origins share its pace, so one that has no say must not lift the delay of another.
        is_main = urls.origin(host.health.last_good or entry.url) == urls.origin(entry.url)
        asked = rules.crawl_delay if rules else 0.0
        host.pace.crawl_delay = asked if is_main else max(asked, host.pace.crawl_delay)
        if self._host_health.limits(host) != before:
            notice("The robots.txt of %s sets the pace: %s.", host.name, self._host_health.limits(host).describe())
        if asked > retry.MAX_RETRY_AFTER and entry.role != "external":
            log.warning("At that pace the crawl will hardly move. Ask the site's owner for a shorter Crawl-delay.")
        elif asked > WAIT_FOR_OTHER_SITES and entry.role == "external":
            host.health.written_off = ["robots", f"its robots.txt asks for {duration(asked)} between requests"]
            host.pace.crawl_delay = 0.0
        host.pace.heard(self._host_health.limits(host), self._work.now)
