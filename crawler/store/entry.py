"""One URL in one run: its place in the frontier, and what became of it."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from crawler import urls
from crawler.model.tasks import Cause, Problem, Role

EntryState = Literal["queued", "leased", "waiting", "ok", "redirect", "failed", "skipped"]

# A distance counts clicks in steps of CLICK and the redirects since the last click in ones.
CLICK = 64
UNREACHED = CLICK << 32  # known from an earlier run, but no path to it has been found in this one


@dataclass(slots=True)
class Entry:
    url: str
    url_id: int
    host: str
    role: Role = "page"
    state: EntryState = "queued"
    lease: int | None = None  # the machine that is fetching it
    due: float | None = None  # when a waiting one is queued again
    boost: float = 0.0  # from the user's hook; beats the rank
    rank: int = 0
    shape: int | None = None
    trap: str | None = None
    promising: bool = False  # a product is expected here
    distance: int = UNREACHED
    found_on: int | None = None  # of the sources at that distance, the one with the lowest id, whichever came first
    text: str | None = None
    text_on: int | None = None  # the page whose link had that text
    in_sitemap: bool = False
    unsettled: bool = False  # its stored links have yet to hear of its distance
    previous: int | None = None  # the id of the latest row of an earlier run with its content
    kept: bool = False  # taken over from that row without a request
    attempts: int = 0
    deferrals: int = 0  # failures that cost no attempt: a "slow down", or a HEAD that a GET must confirm
    crashes: int = 0
    refetches: int = 0  # for a redirect back to it
    spelling: str | None = None  # what to request, if a redirect insisted on something else than `url`
    sets_cookie: bool = False
    is_gate: bool = False  # sets a cookie and sends the visitor back
    status: int | None = None
    cause: Cause | None = None
    reason: str | None = None
    redirect_to: int | None = None
    fetched_at: int | None = None
    id: int | None = None  # None until it is stored

    @property
    def depth(self) -> int:
        return self.distance // CLICK

    @property
    def is_start(self) -> bool:
        """A start URL, or where one redirects."""
        return self.distance < CLICK and self.role == "page"

    @property
    def address(self) -> str:
        """What to request."""
        return self.spelling or self.url

    def spell(self, address: str) -> None:
        self.url = urls.without_tracking(address)
        self.spelling = address if address != self.url else None

    def move(self, state: EntryState, problem: Problem | None = None) -> None:
        self.state, self.lease, self.due = state, None, None
        self.cause, self.reason = problem or (None, None)


@cache
def tally_name(role: Role, state: EntryState, kept: bool) -> str:
    return f"{role} {'queued' if state in ('leased', 'waiting') else 'kept' if kept else state}"
