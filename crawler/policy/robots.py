"""One origin's robots.txt, by RFC 9309.

Protego is not used: it picks a group by prefix, ends one at Crawl-delay, takes %3F for a question mark, lets a rule for
/index.html cover /, and does not measure a rule as it is written.
"""

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote

from crawler import urls
from crawler.model.tasks import Result

MAX_AGE = 86400.0
MAX_REDIRECTS = 10

_OUR_TOKEN = "crawl"
_LINE = re.compile(
    r"^[ \t]*+(user[ -]?agent|allow|disallow|crawl[ -]?delay|site-?map)(?:[ \t]*+:|[ \t])([^#\n]*)", re.I | re.MULTILINE
)
_ESCAPE = re.compile("%[0-9A-Fa-f]{2}")
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII)


class _Rule(NamedTuple):
    """An Allow or Disallow line. Of those that match, the greatest decides: the longest, and on a tie Allow."""

    length: int
    allows: bool
    pieces: list[str]  # between the wildcards
    is_anchored: bool  # it ends in $

    def matches(self, target: str) -> bool:
        """Takes each piece at its first place, since a regular expression would backtrack without end."""
        first, *others = self.pieces
        if not target.startswith(first):
            return False
        at = len(first)
        for piece in others:
            if (at := target.find(piece, at)) < 0:
                return False
            at += len(piece)
        return not self.is_anchored or (target.endswith(others[-1]) if others else target == first)


class Robots:
    """Holds what a robots.txt says to this crawler: its rules, its Crawl-delay and the sitemaps."""

    def __init__(self, text: str, origin: str, user_agent: str) -> None:
        lines = [
            (re.sub("[ -]", "", name.lower()), value.strip()) for name, value in _LINE.findall(text.replace("\r", "\n"))
        ]
        ours = _group(lines, [_token(user_agent.rpartition("compatible;")[2].strip()), _OUR_TOKEN, "*"])
        rules = [_rule(value, name == "allow") for name, value in ours if name != "crawldelay" and value]
        self._rules = sorted(rules, reverse=True)
        self.crawl_delay = max((_seconds(value) for name, value in ours if name == "crawldelay"), default=0.0)
        self.sitemaps: list[str] = []
        for name, value in lines:
            with suppress(ValueError):
                if name == "sitemap" and value and (url := urls.join(origin, value)):
                    self.sitemaps.append(url)

    def allows(self, url: str) -> bool:
        if not self._rules or (target := _comparable(urls.split(url)[2])) == "/robots.txt":
            return True
        return next((rule.allows for rule in self._rules if rule.pieces[-1] in target and rule.matches(target)), True)


def is_missing(failure: Result) -> bool:
    """A robots.txt that is missing allows all, and one that fails in any other way allows nothing."""
    leads_nowhere = failure.problem is not None and failure.problem.cause == "redirect"
    return leads_nowhere or (failure.status not in (429, 430) and 300 <= (failure.status or 0) < 500)


def may_need_login(result: Result) -> bool:
    return result.status in (401, 403, 407) or (result.robots or "").lstrip().startswith("<")


def _token(agent: str) -> str:
    """Returns the product token. Only a star that stands alone means everyone: *PriceBot* is a name."""
    found = re.match(r"(\*)(?!\S)|\**([a-z0-9_-]*)", agent.lower())
    return found[1] or found[2] if found else ""


def _group(lines: list[tuple[str, str]], tokens: list[str]) -> list[tuple[str, str]]:
    """Returns the rules of all groups that name the first of `tokens` to be named at all."""
    groups: dict[str, list[tuple[str, str]]] = {}
    agents: set[str] = set()
    has_rules = False
    for name, value in lines:
        if name == "useragent":
            if has_rules:
                agents, has_rules = set(), False
            if (token := _token(value)) in tokens:
                agents.add(token)
                groups.setdefault(token, [])
        elif name in ("allow", "disallow", "crawldelay"):
            has_rules = has_rules or name != "crawldelay"
            for agent in agents:
                groups[agent].append((name, value))
    return next((groups[token] for token in tokens if token and token in groups), [])


def _rule(pattern: str, allows: bool) -> _Rule:
    pieces, is_anchored = [*map(_comparable, pattern.removesuffix("$").split("*"))], pattern.endswith("$")
    return _Rule(len("*".join(pieces)) + is_anchored, allows, pieces, is_anchored)


def _comparable(text: str) -> str:
    """Spells a rule and a URL alike. A reserved character and its escape stay apart, but for * and $."""
    text = quote(text, safe="%/:?@!&'()+,;=", errors="replace")
    return _ESCAPE.sub(_plain_escape, text) if "%" in text else text


def _plain_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def _seconds(value: str) -> float:
    found = re.match(r"\d{0,9}[.,]?\d{1,9}", value)
    return float(found[0].replace(",", ".")) if found else 0.0
