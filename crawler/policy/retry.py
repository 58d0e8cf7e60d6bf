"""What a failure means: for its page, and for the host."""

from dataclasses import dataclass, field

from crawler.model.tasks import Result

MAX_OUTAGE = 300.0  # a host that is down this long ends the crawl, resumably
MAX_RETRY_AFTER = 3600.0  # and so does one that asks for a longer wait than this
MAX_DEFERRALS = 3  # "slow down" costs a page no retry this many times
MAX_CRASHES = 3
MAX_REDIRECTS = 20

_STRIKES_FOR_DOUBT = 5
_MOST_DOUBLINGS = 5
_LASTING_503S = 3
_UNREACHABLE = ("dns", "refused", "proxy")


def is_transient(result: Result) -> bool:
    """Might the same request succeed later?"""
    cause = result.problem and result.problem.cause
    if cause == "status":
        return result.status in (408, 425, 429) or ((result.status or 0) >= 500 and result.status not in (501, 505))
    return cause in (*_UNREACHABLE, "timeout", "connection", "crash")


def is_deferral(result: Result) -> bool:
    """A refusal that says nothing about the page."""
    return result.status == 429 or (result.problem is not None and result.retry_after is not None)


def is_strike(result: Result) -> bool:
    """A failure that an outage or a block would give for every page."""
    cause = result.problem and result.problem.cause
    return cause != "crash" and (is_transient(result) or result.status == 403 or cause in ("challenge", "tls"))


def is_silence(result: Result) -> bool:
    """The site's own program did not answer, which is seldom a page's fault."""
    return is_strike(result) and result.status in (None, 502, 503, 504)


def backoff(attempts: int) -> float:
    return min(60.0, 2.0 ** (attempts - 2))


def is_unreachable(result: Result) -> bool:
    return result.problem is not None and result.problem.cause in _UNREACHABLE


@dataclass
class Health:
    """Tells a host that is down from pages that are broken.

    After a run of failures the host is in doubt, and the last page that worked is asked for again. If that probe
    fails too, the host is down and the failures are not held against their pages.
    """

    last_good: str | None = None
    good_before: str | None = None  # takes turns as the probe, in case that page itself has broken
    struck: list[int] = field(default_factory=list)  # the URLs that failed since
    struck_at: float = 0.0
    in_doubt: bool = False
    acquittals: int = 0  # doubts that proved wrong; each doubles the failures that it takes to raise another
    lasting_503s: int = 0  # pages that gave 503 to the last, since one got better
    down_since: float | None = None
    failures: int = 0  # of robots.txt or the probe, in a row
    written_off: list[str] | None = None  # the Problem of a host that never worked; its URLs fail unasked
    given_up: str | None = None  # why its URLs are left for a later `crawl resume`
    mapped: bool = False  # its sitemaps are queued

    def strike(self, url_id: int, is_grave: bool, now: float) -> None:
        self.struck_at = self.struck_at if self.struck else now
        if url_id not in self.struck:
            self.struck.append(url_id)
        enough = _STRIKES_FOR_DOUBT << min(self.acquittals, _MOST_DOUBLINGS)
        self.in_doubt = self.in_doubt or is_grave or len(self.struck) >= enough

    def means_slow_down(self, result: Result) -> bool:
        """Some sites answer 503 for pages that are broken, and no pace would mend those."""
        return is_deferral(result) or (result.status == 503 and self.lasting_503s < _LASTING_503S)

    def recover(self) -> None:
        self.struck, self.in_doubt, self.down_since, self.failures = [], False, None, 0
