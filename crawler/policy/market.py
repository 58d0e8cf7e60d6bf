"""Decides when to check that a host still shows the market that the crawl began in, and what a check has shown.

The first product page is the reference. After a request that may have switched the session, it is read again:

    check   with the crawl's cookies. The same offer as before clears the requests since the last check.
    undo    if not: with the cookies as they were before the suspect requests.
    enter   if that does not help: the start URLs, as a new visitor,
    fresh   and the reference in that session. If it too shows the new offer, the shop has changed its price.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from crawler.model.cookies import Cookie

Step = Literal["check", "undo", "enter", "fresh"]
Offer = list[str]  # the reference's prices, currencies and language
Verdict = Literal["same", "repriced", "switched", "unsure", "lost"]

PAGES_BETWEEN_CHECKS = 100

_FREE_CHECKS = 30  # and one more for every 20 pages
_PAGES_FOR_A_CHECK = 20
# Of two currencies one must switch, so two harmless values clear a name. Links that lead back have no name.
_VALUES_TO_CLEAR = {"redirect": 8}
_MOST_MARKS = 300
_MOST_SUSPECTS = 20
_LONGEST_WINDOW = 3 * PAGES_BETWEEN_CHECKS  # reached only where no page gives a reference
_MOST_ENTRANCES = 5
_MOST_TRIES = 6  # redirects and failures within one step
_ROTATES_AFTER = 3  # changes of a cookie
_MOST_COOKIES = 100
_ERRATIC_AFTER = 2  # new prices for the reference


class Mark(NamedTuple):
    """One reason to suspect a request, such as the parameter `vat` with the value 0."""

    kind: Literal["parameter", "cookie", "redirect", "offer"]
    name: str
    value: str


class Outcome(NamedTuple):
    """What a check has come to, and what is to be done about it."""

    verdict: Verdict
    again: list[int]  # pages to fetch again
    culprits: dict[str, list[Mark]]
    cookies: list[Cookie] | None = None  # the session to go on with, if it is another


@dataclass
class Market:
    """Owns what is known of one host's session since its last check. Only its own methods change it.

    All of it is stored as JSON, so tuples come back as lists, and a list within a list is replaced, never changed.
    """

    entrances: list[str] = field(default_factory=list)  # the start URLs on this host, with their redirects
    reference: str | None = None
    offer: Offer | None = None  # the reference's in the user's market; None until that is proven
    seen: Offer | None = None  # the reference's in the crawl's session
    read_between: list[float] = field(default_factory=lambda: [0.0, 0.0])  # when the reference was asked for and came
    risk_at: float = 0.0  # when the last request that may have switched it came back
    unchecked: int = 0  # requests that may have switched it
    window: list[Any] = field(default_factory=list)  # each page with prices that may be wrong: its id and its time
    suspects: dict[str, list[Any]] = field(default_factory=dict)  # by URL: its id, then its marks
    undo: list[Any] = field(default_factory=list)  # cookies as they were before the suspects
    cookie_changes: dict[str, int] = field(default_factory=dict)
    cleared: list[Any] = field(default_factory=list)  # marks
    retrial: list[int] = field(default_factory=list)  # pages that go out alone, between two checks
    accused: list[int] = field(default_factory=list)  # the suspects of the last switches
    keeps_window: bool = False  # until the retrial has shown whether one link undid another
    step: Step | None = None
    route: list[str] = field(default_factory=list)  # what the step has yet to request
    trial_cookies: list[Any] = field(default_factory=list)
    tries: int = 0
    checks: int = 0
    unexplained: int = 0  # switches without a suspect
    repricings: int = 0
    was_lost: bool = False

    @property
    def owes_a_check(self) -> bool:
        return bool(self.reference and self.unchecked and self.window)

    def is_news(self, mark: Mark, fetched: int) -> bool:
        """Is it worth a check of its own, in a run that has fetched this many pages?"""
        values = [value for kind, name, value in self.cleared if (kind, name) == mark[:2]]
        has_budget = self.checks < _FREE_CHECKS + fetched // _PAGES_FOR_A_CHECK
        return has_budget and mark.value not in values and len(values) < _VALUES_TO_CLEAR.get(mark.kind, 2)

    def rotates(self, cookie: Cookie) -> bool:
        return self.cookie_changes.get(cookie.name, 0) >= _ROTATES_AFTER

    def for_same_visitor(self) -> "Market":
        """Returns what binds a new run that goes on with this one's cookies."""
        return Market(entrances=self.entrances, unchecked=self.unchecked)

    # What requests bring

    def note_entrance(self, url: str) -> None:
        if url not in self.entrances and len(self.entrances) < _MOST_ENTRANCES:
            self.entrances.append(url)

    def note_cookie_change(self, cookie: Cookie) -> None:
        if cookie.name in self.cookie_changes or len(self.cookie_changes) < _MOST_COOKIES:
            self.cookie_changes[cookie.name] = min(_ROTATES_AFTER, self.cookie_changes.get(cookie.name, 0) + 1)

    def note_risk(self, sent_at: float, now: float) -> None:
        """Notes a request that may have switched the session, and so every answer that has come since it went out."""
        if not (self.unchecked or self.keeps_window):
            self.window = [page for page in self.window if page[1] > sent_at]
        if self.offer and sent_at < self.read_between[1]:
            self.offer = None
        self.unchecked, self.risk_at = self.unchecked + 1, now

    def note_prices(self, url_id: int, now: float) -> None:
        self.window.append([url_id, now])
        del self.window[: -(_LONGEST_WINDOW if self.unchecked or self.keeps_window else PAGES_BETWEEN_CHECKS)]

    def suspect(self, url: str, url_id: int, marks: list[Mark], cookies_before: list[Cookie]) -> None:
        if url in self.suspects or len(self.suspects) < _MOST_SUSPECTS:
            self.suspects[url] = [*self.suspects.get(url, [url_id]), *map(list, marks)]
        undone = {Cookie(*each).key for each in self.undo}
        self.undo = [*self.undo, *(list(each) for each in cookies_before if each.key not in undone)][:_MOST_COOKIES]
        self.end_retrial(url_id)

    def end_retrial(self, url_id: int) -> None:
        self.retrial = [each for each in self.retrial if each != url_id]

    def adopt(self, url: str, offer: Offer, sent_at: float, now: float) -> None:
        """Takes the reference. Its offer is the user's only if nothing can have switched the session so far."""
        self.reference, self.seen, self.offer = url, offer, None if self.unchecked else offer
        self.read_between = [sent_at, now]

    def prove(self, url: str, offer: Offer | None) -> None:
        """Takes this offer as the user's. If the reference showed just that, all requests before it are cleared."""
        priced = {page[0] for page in self.window}
        is_last = self.risk_at <= self.read_between[0] and priced.isdisjoint(each[0] for each in self.suspects.values())
        self.reference, self.offer, self.read_between = url, offer, [0.0, 0.0]
        if is_last and self.is_same(offer, self.seen):
            self.unchecked, self.suspects, self.undo = 0, {}, []

    def drop_reference(self) -> None:
        self.reference = self.offer = self.seen = None
        self.put_off()

    # A check

    def begin(self, step: Step, route: list[str], cookies: list[Cookie] | None = None) -> None:
        self.checks += self.step is None
        self.step, self.route, self.tries = step, route, 0
        self.trial_cookies = self.trial_cookies if cookies is None else list(map(list, cookies))

    def put_trial_cookies(self, cookies: list[Cookie]) -> None:
        latest = {cookie.key: cookie for cookie in [*(Cookie(*each) for each in self.trial_cookies), *cookies]}
        self.trial_cookies = list(map(list, latest.values()))[-_MOST_COOKIES:]

    def try_again(self, url: str | None = None) -> bool:
        """Repeats the step's request, or follows its redirect. False if it has had its tries."""
        self.tries += 1
        self.route = [url or self.route[0], *self.route[1:]]
        return self.tries <= _MOST_TRIES

    def put_off(self) -> None:
        """Ends the steps without a verdict."""
        self.step, self.route, self.trial_cookies = None, [], []

    def see(self, offer: Offer | None) -> None:
        self.seen = offer

    def is_same(self, one: Offer | None, other: Offer | None) -> bool:
        """A price that changes by itself tells nothing, and then only currency and language count."""
        first = 1 if self.repricings >= _ERRATIC_AFTER else 0
        return one is not None and other is not None and one[first:] == other[first:]

    def conclude(self, verdict: Verdict, offer: Offer | None) -> Outcome:
        """Ends the check. `offer` is the reference's in the user's market from now on."""
        suspects = {url: [Mark(*mark) for mark in marks] for url, (_, *marks) in self.suspects.items()}
        ids = [each[0] for each in self.suspects.values()]
        pages = list(dict.fromkeys([*ids, *(page[0] for page in self.window)]))
        if verdict in ("same", "repriced"):
            outcome = Outcome(verdict, self._clear(suspects, ids), {})
        else:
            culprits = self._blame(verdict, suspects, ids, pages)
            session = None if verdict == "lost" else [Cookie(*each) for each in self.trial_cookies]
            outcome = Outcome(verdict, pages, culprits, session)
        self.repricings += verdict in ("repriced", "unsure")
        self.offer, self.was_lost, self.unchecked = offer, verdict == "lost", 0
        self.suspects, self.undo = {}, []
        self.keeps_window = self.keeps_window and bool(self.retrial) and verdict in ("same", "repriced")
        self.window = self.window if self.keeps_window else []
        self.put_off()
        return outcome

    def _clear(self, suspects: dict[str, list[Mark]], ids: list[int]) -> list[int]:
        """Returns the pages to try one by one: of two links, the second may have undone the first."""
        priced = {page[0] for page in self.window}
        if len(links := [each for each in ids if each not in priced]) > 1:
            self.retrial, self.keeps_window = list(dict.fromkeys(self.retrial + links)), True
            return links
        marks = [list(mark) for each in suspects.values() for mark in each]
        self.cleared = [*self.cleared, *(mark for mark in marks if mark not in self.cleared)][-_MOST_MARKS:]
        return []

    def _blame(
        self, verdict: Verdict, suspects: dict[str, list[Mark]], ids: list[int], pages: list[int]
    ) -> dict[str, list[Mark]]:
        """Returns the culprits if they are certain. If not, the suspects get a retrial.

        A session may also just have run out, so a link must switch it twice, unless its own cookie is shown to do it.
        """
        is_certain = len(ids) == 1 and (self.step == "undo" or (self.unchecked == 1 and ids[0] in self.accused))
        if (is_certain and verdict == "switched") or verdict == "lost":
            return suspects
        self.accused = [*self.accused, *(ids or pages)][-_LONGEST_WINDOW:]
        self.unexplained += not ids
        self.retrial = list(dict.fromkeys(self.retrial + (ids or (pages if self.unexplained > 1 else []))))
        return {}
