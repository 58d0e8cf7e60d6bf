"""Decides what a failure means for its page and for its host."""

from dataclasses import dataclass, field

from crawler.model.tasks import Problem, Result

MAX_OUTAGE = 300.0  # a host that is down this long ends the crawl, resumably
MAX_INTERSTITIAL = 60.0  # so does one that shows a notice in place of every page for this long
MAX_RETRY_AFTER = 3600.0  # and one that asks for a longer wait than this
MAX_DEFERRALS = 3  # "slow down" costs a page no retry this many times
MAX_CRASHES = 3
LONGEST_BACKOFF = 60.0
MAX_REDIRECTS = 20
TOO_MANY_REQUESTS = 429, 430  # the second is Shopify's

_FAILURES_FOR_DOUBT = 5
_MOST_DOUBLINGS = 5
_LASTING_503S = 3
_UNREACHABLE = ("dns", "refused", "proxy")


def is_transient(result: Result) -> bool:
    """Might the same request succeed later?"""
    cause = result.problem and result.problem.cause
    if cause == "status":
        status = result.status or 0
        return status in (408, 425, *TOO_MANY_REQUESTS) or (status >= 500 and status not in (501, 505))
    return cause in (*_UNREACHABLE, "timeout", "connection", "crash")


def is_deferral(result: Result) -> bool:
    """Is it a request to slow down, which says nothing about the page?"""
    return result.status in TOO_MANY_REQUESTS or (result.problem is not None and result.retry_after is not None)


def may_be_outage(result: Result) -> bool:
    """Is it a failure that an outage or a block would give for every page?"""
    cause = result.problem and result.problem.cause
    is_block = result.status == 403 or cause in ("challenge", "interstitial", "tls")
    return cause != "crash" and (is_block or is_transient(result))


def is_silence(result: Result) -> bool:
    """Did the site's own program not answer? That is seldom a page's fault."""
    return may_be_outage(result) and result.status in (None, 502, 503, 504)


def backoff(attempts: int) -> float:
    return min(LONGEST_BACKOFF, 2.0 ** (attempts - 2))


def is_unreachable(result: Result) -> bool:
    return result.problem is not None and result.problem.cause in _UNREACHABLE


@dataclass
class Health:
    """Owns what is known of whether a host works, and tells a host that is down from pages that are broken.

    After a run of failures the host is in doubt, and the last page that worked is asked for again. If that probe
    fails too, the host is down and the failures are not held against their pages. Only its own methods change it.
    """

    last_good: str | None = None
    good_before: str | None = None  # takes turns as the probe, in case that page itself has broken
    failing: list[int] = field(default_factory=list)  # the URLs that failed since
    failing_since: float = 0.0
    in_doubt: bool = False
    false_alarms: int = 0  # doubts that proved wrong; each doubles the failures that it takes to raise another
    lasting_503s: int = 0  # pages that gave 503 to the last, since one got better
    down_since: float | None = None
    failed_probes: int = 0  # in a row, requests for robots.txt included
    written_off: list[str] | None = None  # the Problem of a host that never worked; its URLs fail unasked
    given_up: str | None = None  # why its URLs are left for a later resume
    mapped: bool = False  # its sitemaps are queued
    on_hold: bool = False  # a start URL redirected here in an earlier run, and has yet to in this one

    def means_slow_down(self, result: Result) -> bool:
        """Some sites answer 503 for pages that are broken, and no pace would mend those."""
        return is_deferral(result) or (result.status == 503 and self.lasting_503s < _LASTING_503S)

    # What pages bring

    def note_answer(self, sent_at: float) -> None:
        """An answer to a request from before the failures began says nothing about now."""
        if not self.failing or sent_at >= self.failing_since:
            self.recover()

    def note_good_page(self, url: str) -> None:
        self.good_before, self.last_good = self.last_good, url

    def forget_good_page(self, url: str) -> None:
        others = [each for each in (self.last_good, self.good_before) if each != url]
        self.last_good, self.good_before = [*others, None, None][:2]

    def note_failure(self, url_id: int, is_grave: bool, now: float) -> None:
        """A grave failure raises a doubt by itself."""
        self.failing_since = self.failing_since if self.failing else now
        if url_id not in self.failing:
            self.failing.append(url_id)
        enough = _FAILURES_FOR_DOUBT << min(self.false_alarms, _MOST_DOUBLINGS)
        self.in_doubt = self.in_doubt or is_grave or len(self.failing) >= enough

    def note_lasting_503(self) -> None:
        self.lasting_503s += 1

    def note_good_retry(self) -> None:
        self.lasting_503s = 0

    def note_sitemaps_queued(self) -> None:
        self.mapped = True

    # What probes bring

    def confirm_doubt(self) -> None:
        """The probe failed too, so the pages are not to blame. The other good page is the next probe."""
        self.failing, self.false_alarms = [], 0
        if self.good_before:
            self.last_good, self.good_before = self.good_before, self.last_good

    def dismiss_doubt(self) -> None:
        self.false_alarms += self.down_since is None
        self.recover()

    def count_failed_probe(self) -> None:
        self.failed_probes += 1

    def note_down(self, now: float) -> float:
        """Returns for how long it has been down."""
        self.down_since = now if self.down_since is None else self.down_since
        return now - self.down_since

    def note_up(self) -> None:
        self.down_since, self.failed_probes = None, 0

    def recover(self) -> None:
        self.failing, self.in_doubt = [], False
        self.note_up()

    def write_off(self, problem: Problem) -> None:
        self.written_off = list(problem)

    def give_up(self, reason: str) -> None:
        self.given_up = reason

    # From run to run

    def set_on_hold(self, is_on_hold: bool) -> None:
        self.on_hold = is_on_hold

    def resume(self) -> None:
        """Gives the host a new chance."""
        self.given_up = self.written_off = None
        self.note_up()

    def correct_clock(self, now: float) -> None:
        self.failing_since = min(self.failing_since, now)
        self.down_since = self.down_since and min(self.down_since, now)
