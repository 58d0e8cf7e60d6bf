"""Checks whether a session is still in the user's market. A check reads the reference again, in up to four steps:

check   with the crawl's cookies. The same pricing as before clears the requests since the last check.
undo    if not: with the cookies as they were before the suspect requests.
enter   if that does not help: the start URLs, as a new visitor,
fresh   and the reference in that session. If it too shows the new pricing, the shop has changed its price.
"""

from functools import cached_property

from crawler import urls
from crawler.engine.markets import outcomes, pages, session, signs, switches
from crawler.engine.markets.home import Home
from crawler.engine.markets.outcomes import Ending, Outcome
from crawler.engine.robots_gate import RobotsGate
from crawler.fetch.credentials import given_by_user
from crawler.log import notice, warn
from crawler.model.cookies import Cookie, cookie_domains
from crawler.model.tasks import Result, Task
from crawler.notices import Notice
from crawler.policy import retry
from crawler.store.entry import Entry
from crawler.store.hosts import Host
from crawler.store.market import Check, Market, Pricing, Reference, Step
from crawler.store.unit_of_work import UnitOfWork

_TOKEN_LENGTH = 12  # a cookie's value this long may be a login
_MOST_TRIES = 6  # redirects and failures within one step


class Checks:
    """Takes a host's check from step to step, and carries out its outcome."""

    def __init__(self, work: UnitOfWork, gate: RobotsGate, home: Home) -> None:
        self._home = home
        self._work = work
        self._gate = gate

    def begin(self, host: Host) -> None:
        """Begins a check, unless one is under way or there is no reference to check with."""
        market, reference = host.market, host.market.reference
        if market.is_being_checked or not reference.url:
            return
        if reference.expected:
            _begin_step(market, "check", [reference.url], [])
        elif not self._has_login(host):
            self._enter_anew(host)
        elif cookies := [each for each in session.cookies_to_put_back(market) if not _may_be_login(each)]:
            self._undo(host, cookies)
        else:  # a new visitor is no measure of a member's prices
            self._prove_reference(host, None)

    def task(self, host: Host, entry: Entry) -> Task:
        """Returns the check's next request, which borrows the entry's lease."""
        check = host.market.check
        task = Task(entry.url_id, check.urls[0], "page", probe="market", is_isolated=check.step != "check")
        task.cookies = list(check.cookies) if task.is_isolated else self._work.jar.cookies(task.url)
        return task

    def record(self, host: Host, task: Task, result: Result) -> None:
        """Takes the answer to a check's request, and goes on to the next step or ends the check."""
        market, check = host.market, host.market.check
        if not market.is_being_checked:
            return
        if task.is_isolated:
            self._keep_cookies(host, result.cookies)
        if self._ask_again(host, task, result):
            return
        if check.step == "enter":
            rest = check.urls[1:]
            _begin_step(market, "enter" if len(rest) > 1 else "fresh", rest, check.cookies)
        elif check.step == "check":
            self._judge_own_session(host, result)
        else:
            self._judge_other_session(host, signs.pricing_of(result))

    def _keep_cookies(self, host: Host, cookies: list[Cookie]) -> None:
        """Keeps what the shop sets in the check's session. A renewed login replaces the crawl's too."""
        check = host.market.check
        check.cookies = _merged(check.cookies, cookies)
        if self._has_login(host):
            self._work.jar.put(cookie for cookie in cookies if session.rotates(host.market, cookie))

    def _ask_again(self, host: Host, task: Task, result: Result) -> bool:
        """Has the step repeat a failed request or follow a redirect. False if there is no need, or no try left."""
        check, now = host.market.check, self._work.now
        if result.problem and retry.may_be_outage(result):
            host.pace.pause(now, result.retry_after and min(result.retry_after, retry.MAX_RETRY_AFTER))
            host.health.note_failure(task.url_id, True, now)
        elif result.redirect and check.step != "enter" and self._may_follow(host, result.redirect):
            check.urls[0] = result.redirect
        else:
            return False
        check.tries += 1
        return check.tries <= _MOST_TRIES

    def _may_follow(self, host: Host, url: str) -> bool:
        return urls.site(url) == host.name and not self._gate.objection(url)

    def _judge_own_session(self, host: Host, result: Result) -> None:
        market = host.market
        pricing = market.reference.seen = signs.pricing_of(result)
        if session.is_as_expected(market, pricing):
            self._conclude(host, "same", market.reference.expected)
        elif result.problem or (pricing is None and not market.unchecked.suspects):
            _drop_reference(market)
        elif cookies := session.cookies_to_put_back(market):
            self._undo(host, cookies)
        else:
            self._enter_anew(host)

    def _judge_other_session(self, host: Host, pricing: Pricing | None) -> None:
        """Takes what the reference shows with the cookies put back, or to a new visitor."""
        market, reference = host.market, host.market.reference
        if reference.expected is None:
            self._prove_reference(host, pricing)
        elif session.is_as_expected(market, pricing):
            self._conclude(host, "switched", reference.expected)
        elif market.check.step == "undo":
            self._enter_anew(host)
        elif pricing and not self._has_login(host):
            is_for_everyone = session.are_alike(market, pricing, reference.seen)
            self._conclude(host, "repriced" if is_for_everyone else "unsure", pricing)
        elif reference.seen is None:
            _drop_reference(market)
        elif reference.seen.locale == reference.expected.locale and not market.unchecked.suspects:
            warn("market.price_changed", url=reference.url)
            self._conclude(host, "repriced", reference.seen)
        else:
            self._conclude(host, "lost", reference.expected)

    def _prove_reference(self, host: Host, pricing: Pricing | None) -> None:
        """Takes what the reference shows to a visitor who has followed no link. Without that, what was seen stands."""
        market = host.market
        seen = market.reference.seen
        url = _reference_url(market) if pricing else market.reference.url
        market.reference = Reference(url, pricing or seen, seen)
        if not session.is_as_expected(market, seen):
            self._conclude(host, "switched", pricing)
            return
        market.check = Check()
        if market.unchecked.suspects:
            self.begin(host)

    def _undo(self, host: Host, put_back: list[Cookie]) -> None:
        url = _reference_url(host.market)
        cookies = _merged(self._work.jar.cookies(url), put_back)
        _begin_step(host.market, "undo", [url], cookies)

    def _enter_anew(self, host: Host) -> None:
        """Begins the visit again with only the user's cookies. A login keeps the value that the shop last gave it."""
        market = host.market
        url = _reference_url(market)
        present = {cookie.key: cookie for cookie in self._work.jar.cookies(url)}
        cookies = []
        for given in self._users_cookies:
            if given.key in present:
                may_be_renewed = session.rotates(market, given) or _may_be_login(given)
                cookies.append(present[given.key] if may_be_renewed else given)
        entrances = self._home.entrances(host)
        _begin_step(market, "enter" if entrances else "fresh", [*entrances, url], cookies)

    def _conclude(self, host: Host, ending: Ending, expected: Pricing | None) -> None:
        url = _reference_url(host.market)
        outcome = outcomes.conclude(host.market, ending, expected)
        if outcome.cookies is not None:
            expired = [cookie._replace(expires=0) for cookie in self._work.jar.cookies(url)]
            self._work.jar.put(expired + outcome.cookies)
        self._take_back(host, outcome)
        link = outcome.switching_urls[0] if outcome.switching_urls else None
        if ending == "lost":
            self._give_up(host, link)
        elif link:
            notice("market.link_switches", link=link)
        elif ending == "switched" and not host.market.search.to_try_alone:
            notice("market.switched", host=host.name, pages=len(outcome.fetch_again))

    def _take_back(self, host: Host, outcome: Outcome) -> None:
        """Learns the links that switch, and queues the pages that they may have changed."""
        work = self._work
        entries = work.frontier.load(outcome.fetch_again).values()
        switching = [entry for entry in entries if entry.url in outcome.switching_urls]
        added = pages.added_pairs(work, switching)
        home = list(self._home.addresses(host))
        for entry in switching:
            switches.learn(host.switches, entry.url, added.get(entry.url_id, []), home)
        # A switch without a query is a page of its own, and has been read in its own market.
        pages.fetch_again(work, [entry for entry in entries if entry not in switching or "?" in entry.url])
        if any("?" in url for url in outcome.switching_urls):
            self._queue_skipped_switches(host)

    def _queue_skipped_switches(self, host: Host) -> None:
        """Has them judged again: with what is known now, their pages may have an address in the user's market."""
        for entry in self._work.frontier.load(map(urls.url_id, host.switches.addresses)).values():
            if entry.cause == "market":
                self._work.queue(entry)

    def _give_up(self, host: Host, link: str | None) -> None:
        """Leaves the host until the user has mended their session. A resume then begins with a check."""
        session.note_risk(host.market, self._work.now)
        self.begin(host)
        host.give_up(str(Notice("market.login_switched", link=link or Notice("market.some_link"))))

    def _has_login(self, host: Host) -> bool:
        """Does this host get any of the user's cookies? Those for another shop in the same crawl do not count."""
        run = self._work.run
        has_cookies = run.settings.has_cookies(run.sites.of_host(host.name))
        if not (has_cookies and run.sites.are_several):
            return has_cookies
        domains = cookie_domains(urls.host_name(host.market.reference.url or ""))
        return any(cookie.domain in domains for cookie in self._users_cookies)

    @cached_property
    def _users_cookies(self) -> list[Cookie]:
        return given_by_user(self._work.run.settings)


def _begin_step(market: Market, step: Step, addresses: list[str], cookies: list[Cookie]) -> None:
    if not market.is_being_checked:
        market.checks += 1
    market.check = Check(step, addresses, cookies)


def _drop_reference(market: Market) -> None:
    """Ends the check without an outcome. The next product page becomes the reference."""
    market.reference = Reference()
    market.check = Check()


def _reference_url(market: Market) -> str:
    """Returns the address to check. Until it is proven, it loses the pairs of the suspects: all links may have them."""
    url = market.reference.url or ""
    if market.reference.expected:
        return url
    return switches.without(url, [pair for each in market.unchecked.suspects for pair in switches.pairs(each)])


def _may_be_login(cookie: Cookie) -> bool:
    return cookie.expires != 0 and len(cookie.value) >= _TOKEN_LENGTH


def _merged(cookies: list[Cookie], newer: list[Cookie]) -> list[Cookie]:
    latest = {cookie.key: cookie for cookie in cookies + newer}
    return list(latest.values())[-session.MOST_COOKIES :]
