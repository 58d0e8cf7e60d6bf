"""What answers say about a host: slows down, pauses, retries, or gives up."""

from crawler.log import log, notice
from crawler.model.tasks import Problem, Result, Task
from crawler.policy import retry
from crawler.policy.pace import Limits, limits
from crawler.store.entry import Entry
from crawler.store.hosts import Host
from crawler.store.unit_of_work import UnitOfWork
from crawler.times import duration

LONG_WAIT = 5.0  # is announced

_SECOND_CHANCE = 8.0
_LONGEST_STORED_WAIT = 86400.0
WAIT_FOR_OTHER_SITES = 10.0  # at most, when a link to them is checked


class HostHealth:
    def __init__(self, work: UnitOfWork) -> None:
        self._work = work
        self._settings = work.run.settings

    def limits(self, host: Host) -> Limits:
        return limits(self._settings, host.name, 0.0 if self._settings.ignore_robots else host.pace.crawl_delay)

    def answered(self, host: Host, entry: Entry, task: Task, result: Result) -> None:
        """The host did its job, even if that was to say 404."""
        # An answer to a request from before the trouble began says nothing about now.
        if task.sent_at >= host.pace.paused_at:
            host.pace.served(result.latency, self._work.now)
        if not host.health.struck or task.sent_at >= host.health.struck_at:
            host.health.recover()
        if result.problem is None and result.redirect is None and entry.role == "page":
            host.health.good_before, host.health.last_good = host.health.last_good, task.url
        if entry.attempts and result.problem is None:
            host.health.lasting_503s = 0

    def failed(self, host: Host, entry: Entry, task: Task, result: Result, problem: Problem) -> None:
        """Leaves the entry waiting for another try, or failed."""
        now, is_external = self._work.now, entry.role == "external"
        if host.health.means_slow_down(result):
            self._throttle(host, entry, task, result, problem)
        if problem.cause == "crash":
            entry.crashes += 1
            tries_again = entry.crashes < retry.MAX_CRASHES
        elif is_external:
            entry.attempts += 1
            tries_again = (
                retry.is_transient(result) and result.status != 429 and entry.attempts <= min(1, self._settings.retries)
            )
        elif retry.is_deferral(result) and entry.deferrals < retry.MAX_DEFERRALS:
            entry.deferrals += 1
            host.health.strike(entry.url_id, entry.deferrals == retry.MAX_DEFERRALS, now)
            tries_again = True
        else:
            tries_again = self._count_attempt(host, entry, task, result)
        entry.move("waiting" if tries_again else "failed", problem)
        if tries_again:
            entry.due = now + (0 if problem.cause == "crash" else retry.backoff(entry.attempts))

    def _count_attempt(self, host: Host, entry: Entry, task: Task, result: Result) -> bool:
        """Returns whether the page gets another."""
        health, retries = host.health, self._settings.retries
        entry.attempts += 1
        if not retry.is_strike(result):
            self.answered(host, entry, task, result)
            return False
        # A host that has worked gets its probe before a page is written off for what may be an outage.
        is_gone = retry.is_unreachable(result) and health.last_good is not None
        is_unheard = entry.attempts == retries and entry.url_id in health.struck and retry.is_silence(result)
        health.strike(entry.url_id, is_gone or (is_unheard and health.last_good is not None), self._work.now)
        if retry.is_transient(result) and entry.attempts <= retries + is_gone:
            return True
        if result.status == 503 and health.means_slow_down(result):
            health.lasting_503s += 1
            if not health.means_slow_down(result):
                host.pace.gap = host.pace.refused_gap = 0.0
        # The probe needs a queued page to go out for, and this may have been the last.
        return health.in_doubt and entry.attempts == 1 and retries > 0

    def probed(self, host: Host, result: Result) -> None:
        struck = self._work.frontier.load(host.health.struck).values()
        if result.problem and retry.is_strike(result):
            for entry in struck:
                if entry.state in ("waiting", "failed"):
                    entry.attempts = entry.deferrals = 0
                    self._work.queue(entry)
            host.health.struck, host.health.acquittals = [], 0
            if host.health.good_before:
                host.health.last_good, host.health.good_before = host.health.good_before, host.health.last_good
            if not self.wait_for_host(host, result, result.problem, host.health.last_good is not None):
                host.health.written_off = list(result.problem)
            return
        if host.health.down_since is not None:
            notice("%s answers again.", host.name)
        # The host works, so those pages are at fault, or else a block covers only them and may lift.
        for entry in struck:
            if entry.state == "failed" and entry.attempts == 1 and self._settings.retries:
                entry.state, entry.due = "waiting", self._work.now + _SECOND_CHANCE
        if host.health.down_since is None:
            host.health.acquittals += 1
        host.health.recover()
        host.pace.pause(self._work.now, 1.0)
        host.pace.pauses = 0

    def wait_for_host(
        self, host: Host, result: Result, problem: Problem, has_worked: bool, is_external: bool = False
    ) -> bool:
        """False if the host never worked and has had its retries."""
        health, now = host.health, self._work.now
        health.failures += 1
        if not has_worked:
            retries = min(self._settings.retries, 1) if is_external else self._settings.retries
            patience = WAIT_FOR_OTHER_SITES if is_external else retry.MAX_OUTAGE
            if health.failures > retries or not retry.is_transient(result) or (result.retry_after or 0) > patience:
                health.recover()
                return False
            self._pause(host, result.retry_after or retry.backoff(health.failures), problem)
            return True
        if health.down_since is None:
            health.down_since = now
            log.warning("%s has stopped answering (%s). Its pages stay queued.", host.name, problem.reason)
        if now - health.down_since >= retry.MAX_OUTAGE:
            self._give_up(host, f"{problem.reason}, for {duration(now - health.down_since)}")
        else:
            left = health.down_since + retry.MAX_OUTAGE - now
            self._pause(host, result.retry_after or min(left, retry.backoff(health.failures + 1)), problem)
        return True

    def _throttle(self, host: Host, entry: Entry, task: Task, result: Result, problem: Problem) -> None:
        pace, now = host.pace, self._work.now
        if entry.role == "external" and (result.retry_after or 0) > WAIT_FOR_OTHER_SITES:
            host.health.written_off = list(problem)
        elif task.sent_at >= pace.paused_at:
            if not pace.pauses and not entry.attempts:
                pace.slow_down(self.limits(host), retry.is_deferral(result), now)
            self._pause(
                host, 1.0 if entry.role == "external" and not result.retry_after else result.retry_after, problem
            )
        elif result.retry_after:  # one of several refusals of the same moment
            pace.due = max(pace.due, now + min(result.retry_after, retry.MAX_RETRY_AFTER))

    def _pause(self, host: Host, seconds: float | None, problem: Problem) -> None:
        now = self._work.now
        host.pace.pause(now, seconds and min(seconds, _LONGEST_STORED_WAIT))
        if seconds and seconds > retry.MAX_RETRY_AFTER:
            self._give_up(host, f"{problem.reason}, and it asks us to wait {duration(seconds)}")
        elif host.pace.due - now >= LONG_WAIT:
            notice("Waiting %s for %s (%s).", duration(host.pace.due - now), host.name, problem.reason)

    def _give_up(self, host: Host, reason: str) -> None:
        host.health.given_up, host.ready = reason, False
