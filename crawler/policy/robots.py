"""One origin's robots.txt, by RFC 9309."""

import re
from contextlib import suppress

from protego import Protego

from crawler import urls
from crawler.model.tasks import Result

MAX_AGE = 86400.0
MAX_REDIRECTS = 10

_OUR_TOKEN = "crawl"
_LINE = re.compile(
    r"^[ \t]*+(user[ -]?agent|allow|disallow|crawl[ -]?delay|site-?map)(?:[ \t]*+:|[ \t])([^#\n]*)", re.I | re.MULTILINE
)
_RESERVED_ESCAPE = re.compile("%(3F|2B|26|3D)", re.IGNORECASE)


class Robots:
    def __init__(self, text: str, origin: str, user_agent: str) -> None:
        lines = [
            (re.sub("[ -]", "", name.lower()), value.strip()) for name, value in _LINE.findall(text.replace("\r", "\n"))
        ]
        # Protego picks a group by prefix and splits one at Crawl-delay, so it gets ours alone.
        ours = _group(lines, [_token(user_agent.rpartition("compatible;")[2].strip()), _OUR_TOKEN, "*"])
        rules = "".join(f"{name}: {_exact(value)}\n" for name, value in ours if name != "crawldelay" and value)
        self._rules = Protego.parse(f"User-agent: *\n{_kept_apart(rules)}") if "disallow: " in rules else None
        self.crawl_delay = max((_seconds(value) for name, value in ours if name == "crawldelay"), default=0.0)
        self.sitemaps: list[str] = []
        for name, value in lines:
            with suppress(ValueError):
                if name == "sitemap" and value and (url := urls.join(origin, value)):
                    self.sitemaps.append(url)

    def allows(self, url: str) -> bool:
        return self._rules is None or self._rules.can_fetch(_kept_apart(url), _OUR_TOKEN)


def is_missing(failure: Result) -> bool:
    """A robots.txt that is missing allows all, and one that fails in any other way allows nothing."""
    leads_nowhere = failure.problem is not None and failure.problem.cause == "redirect"
    return leads_nowhere or (failure.status != 429 and 300 <= (failure.status or 0) < 500)


def may_need_login(result: Result) -> bool:
    return result.status in (401, 403, 407) or (result.robots or "").lstrip().startswith("<")


def _token(agent: str) -> str:
    found = re.match(r"\*|[a-z0-9_-]*", agent.lower())
    return found[0] if found else ""


def _group(lines: list[tuple[str, str]], tokens: list[str]) -> list[tuple[str, str]]:
    """The rules of all groups that name the first of `tokens` to be named at all."""
    groups: dict[str, list[tuple[str, str]]] = {}
    agents: set[str] = set()
    has_rules = False
    for name, value in lines:
        if name == "useragent":
            agents = {_token(value)} if has_rules else agents | {_token(value)}
            has_rules = False
            groups.setdefault(_token(value), [])
        elif name in ("allow", "disallow", "crawldelay"):
            has_rules = has_rules or name != "crawldelay"
            for agent in agents.intersection(tokens):
                groups[agent].append((name, value))
    return next((groups[token] for token in tokens if token and token in groups), [])


def _exact(pattern: str) -> str:
    """Protego takes a rule for /index.html to cover / as well. A trailing * means the same and stops that."""
    return pattern + "*" if pattern.endswith("/index.html") else pattern


def _kept_apart(text: str) -> str:
    """Protego would take %3F for a question mark, in a rule and in a URL alike."""
    return _RESERVED_ESCAPE.sub(lambda escape: f"~escape~{escape[1].upper()}", text) if "%" in text else text


def _seconds(value: str) -> float:
    found = re.match(r"\d{0,9}[.,]?\d{1,9}", value)
    return float(found[0].replace(",", ".")) if found else 0.0
