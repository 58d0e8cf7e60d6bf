"""What is stored of the market that a host shows to the crawl. engine/markets/ has the rules that fill it in."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from crawler.model.cookies import Cookie

Step = Literal["check", "undo", "enter", "fresh"]


class Pricing(NamedTuple):
    """What a product page shows of its market."""

    prices: str  # a fingerprint of the amounts and their tax
    currencies: str
    language: str
    tax: str = ""  # its label; `prices` covers it too, since format 2 did not store this

    @property
    def locale(self) -> tuple[str, str]:
        return self.currencies, self.language


class Sign(NamedTuple):
    """One reason to think that a request has switched the market, such as the parameter `vat` with the value 0."""

    kind: Literal["parameter", "cookie", "redirect", "offer"]
    name: str
    value: str


class Suspect(NamedTuple):
    """A request that has shown signs."""

    url_id: int
    signs: list[Sign]


@dataclass
class Reference:
    """The product page that is read again to see whether the market has changed."""

    url: str | None = None
    expected: Pricing | None = None  # in the user's market; None until that is proven
    seen: Pricing | None = None  # in the crawl's session
    answered_at: float = 0.0


@dataclass
class Unchecked:
    """What has happened since the last check."""

    requests: int = 0  # that may have switched the session
    pages: list[tuple[int, float]] = field(default_factory=list)  # with prices that may be wrong: id, time of answer
    suspects: dict[str, Suspect] = field(default_factory=dict)  # by URL
    cookies_before: list[Cookie] = field(default_factory=list)  # those that the suspects changed, as they were

    @property
    def page_ids(self) -> list[int]:
        return [url_id for url_id, _ in self.pages]

    @property
    def suspect_ids(self) -> list[int]:
        return [suspect.url_id for suspect in self.suspects.values()]


@dataclass
class Check:
    """A check that is under way, if it has a step."""

    step: Step | None = None
    urls: list[str] = field(default_factory=list)  # what the step has yet to request
    cookies: list[Cookie] = field(default_factory=list)  # of the session that it tries out
    tries: int = 0


@dataclass
class Search:
    """The search for the link that switches, where a check could not tell which one it was."""

    to_try_alone: list[int] = field(default_factory=list)  # pages that go out between two checks
    suspected_before: list[int] = field(default_factory=list)
    keeps_pages: bool = False  # they stay unchecked until it shows whether one link undid another
    unexplained: int = 0  # switches without a suspect

    def add(self, url_ids: list[int]) -> None:
        self.to_try_alone = list(dict.fromkeys(self.to_try_alone + url_ids))

    def drop(self, url_id: int) -> None:
        if url_id in self.to_try_alone:
            self.to_try_alone.remove(url_id)


@dataclass
class Market:
    """One host's session in one run."""

    entrances: list[str] = field(default_factory=list)  # the start URLs on this host, with their redirects
    reference: Reference = field(default_factory=Reference)
    unchecked: Unchecked = field(default_factory=Unchecked)
    check: Check = field(default_factory=Check)
    search: Search = field(default_factory=Search)
    harmless: list[Sign] = field(default_factory=list)
    cookie_changes: dict[str, int] = field(default_factory=dict)  # by name
    checks: int = 0
    repricings: int = 0  # how often the shop has changed the reference's price

    @property
    def is_being_checked(self) -> bool:
        return self.check.step is not None

    def for_same_visitor(self) -> "Market":
        """Returns what binds a new run that goes on with this one's cookies."""
        return Market(self.entrances, unchecked=Unchecked(self.unchecked.requests))

    def as_json(self) -> dict[str, Any]:
        """Returns it as it is stored. These keys are part of the state's format."""
        reference, unchecked, check, search = self.reference, self.unchecked, self.check, self.search
        return {
            "entrances": self.entrances,
            "reference": reference.url,
            "offer": reference.expected,
            "seen": reference.seen,
            "read_between": [reference.answered_at],
            "unchecked": unchecked.requests,
            "window": unchecked.pages,
            "suspects": {url: [each.url_id, *each.signs] for url, each in unchecked.suspects.items()},
            "undo": unchecked.cookies_before,
            "step": check.step,
            "route": check.urls,
            "trial_cookies": check.cookies,
            "tries": check.tries,
            "retrial": search.to_try_alone,
            "accused": search.suspected_before,
            "keeps_window": search.keeps_pages,
            "unexplained": search.unexplained,
            "cleared": self.harmless,
            "cookie_changes": self.cookie_changes,
            "checks": self.checks,
            "repricings": self.repricings,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Market":
        """Reads what `as_json` gave. A host of format 1 has nothing stored."""
        if not stored:
            return cls()
        suspects = {
            url: Suspect(url_id, [Sign(*sign) for sign in signs])
            for url, (url_id, *signs) in stored["suspects"].items()
        }
        answered_at = stored["read_between"][-1]  # format 2 has the time of the request before it
        pages = list(map(tuple, stored["window"]))
        return cls(
            stored["entrances"],
            Reference(stored["reference"], _pricing(stored["offer"]), _pricing(stored["seen"]), answered_at),
            Unchecked(stored["unchecked"], pages, suspects, _cookies(stored["undo"])),
            Check(stored["step"], stored["route"], _cookies(stored["trial_cookies"]), stored["tries"]),
            Search(stored["retrial"], stored["accused"], stored["keeps_window"], stored["unexplained"]),
            [Sign(*sign) for sign in stored["cleared"]],
            stored["cookie_changes"],
            stored["checks"],
            stored["repricings"],
        )


@dataclass
class Switches:
    """The parameters and addresses of one host that have proved to switch the market."""

    parameters: list[str] = field(default_factory=list)  # a name, or a "name=value" pair if only that value is known
    addresses: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)


def _pricing(stored: list[str] | None) -> Pricing | None:
    return Pricing(*stored) if stored else None


def _cookies(stored: list[Any]) -> list[Cookie]:
    return [Cookie(*each) for each in stored]
