"""Which URLs belong to the crawl, and which of those are left alone."""

import re
from collections.abc import Iterable

from crawler import urls
from crawler.config.settings import Settings
from crawler.model.tasks import Problem

_BASKET = r"(?:shopping[-_]?)?(?:cart|basket|bag|wish[-_]?list|compare|favou?rites?)"
_CHANGE = r"(?:add|remove|delete|update|change|clear|empty)"
_LEAVE = (
    r"(?:customer-|user[-_]?)?(?:log|sign)[-_]?(?:out|off)"
    r"|logg[-_]?ut|logga[-_]ut|abmelden|ausloggen|uitloggen|deconnexion|unsubscribe"
)
_SWITCH = r"(?:set|switch|change|select)[-_]?(?:currency|language|locale|country|store)"
_VERB = rf"{_CHANGE}[-_]?(?:(?:to|from)[-_]?)?{_BASKET}|{_BASKET}[-_]?{_CHANGE}|{_LEAVE}|{_SWITCH}"
# Whole segments and parameters only: /products/add-to-cart-poster is a product.
_ACTION = re.compile(
    rf"/(?=[a-z])(?:{_VERB}|(?:product_)?{_BASKET}/(?:index/)?{_CHANGE}|(?:currency|store|language)/(?:switch|set|change)"
    r"|currency/[a-z]{3})"
    r"(?:\.\w+)?(?:[/?;]|$)"
    rf"|[?&](?:{_VERB}|remove_item|mylogout)(?:[=&]|$)"
    rf"|[?&](?:action|act|do|task|cmd|op|route|fnc)=(?:[\w-]+(?:[./-]|%2F))*"
    rf"(?:{_VERB}|{_CHANGE}(?:_product)?|buy_now|tobasket)(?:&|$)"
    rf"|/{_BASKET}(?:\.\w+)?/?\?(?:.*&)?{_CHANGE}(?:[=&]|$)",
    re.IGNORECASE,
)

_LOGIN = re.compile(
    r"//(?:login|auth|sso)\.|[^/]/(?:(?:wp-|customer[-_]?|user[-_]?)?(?:log|sign)[-_]?[io]n|authorize|logg[-_]?inn"
    r"|anmelden|connexion|inloggen)(?:\.\w+)?(?:[/?;]|$)",
    re.IGNORECASE,
)
OUTSIDE = Problem("scope", "outside the site; see --subdomains and --allow-host")


def is_login(url: str) -> bool:
    """A page that redirects here was not seen, and may well still exist."""
    return bool(_LOGIN.search(url))


class Patterns:
    """Regular expressions, each searched in the whole URL."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._compiled = [re.compile(pattern) for pattern in patterns]

    def __bool__(self) -> bool:
        return bool(self._compiled)

    def match(self, url: str) -> str | None:
        for pattern in self._compiled:
            if pattern.search(url):
                return pattern.pattern
        return None


class Scope:
    def __init__(self, settings: Settings, moved_to: Iterable[str] = ()) -> None:
        self._settings = settings
        self._sites = {*map(urls.site, settings.url), *moved_to, *settings.allow_host}
        self._parents = tuple(f".{site}" for site in self._sites) if settings.subdomains else ()
        self._include, self._exclude = Patterns(settings.include), Patterns(settings.exclude)
        self._follow, self._ignore = Patterns(settings.follow), Patterns(settings.ignore)

    def holds(self, url: str) -> bool:
        site = urls.site(url)
        # An allowed host that names no port is allowed on any.
        return (
            site in self._sites or site.endswith(self._parents) or urls.without_port(site) in self._settings.allow_host
        )

    def insists_on(self, url: str) -> bool:
        return self._follow.match(url) is not None

    def objection(self, url: str, depth: int | None) -> Problem | None:
        """Why a URL is not to be requested. `depth` is None for what is checked but not read, such as an image."""
        if len(url) > urls.MAX_LENGTH:
            return Problem("length", f"the URL is longer than {urls.MAX_LENGTH} characters")
        if pattern := self._ignore.match(url):
            return Problem("ignore", f"matches --ignore {pattern}")
        if pattern := self._exclude.match(url):
            return Problem("exclude", f"matches --exclude {pattern}")
        if _ACTION.search(url, url.index("/", 8)) and not self.insists_on(url):
            return Problem("action", "looks like an action, such as adding to a cart; --follow visits it")
        if depth is None:
            return None
        if self._include and not self._include.match(url):
            return Problem("include", "matches no --include")
        if self._settings.max_depth is not None and depth > self._settings.max_depth:
            return Problem("depth", f"deeper than --max-depth {self._settings.max_depth}")
        return None
