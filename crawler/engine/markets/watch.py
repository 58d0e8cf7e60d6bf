"""Watches a turn's answers for requests that may have switched the market, and begins the checks that are due."""

from crawler.engine.admission import Admission
from crawler.engine.markets import pages, session, signs, switches
from crawler.engine.markets.checks import Checks
from crawler.engine.markets.home import Home
from crawler.model.cookies import Cookie
from crawler.model.tasks import GONE_STATUSES, Result, Task
from crawler.store.entry import Entry
from crawler.store.hosts import Host
from crawler.store.market import Pricing, Suspect
from crawler.store.unit_of_work import UnitOfWork


class Watch:
    """Notes what each page's answer says of its host's session."""

    def __init__(self, work: UnitOfWork, admission: Admission, checks: Checks, home: Home) -> None:
        self._home = home
        self._work = work
        self._admission = admission
        self._checks = checks

    def record(self, answers: list[tuple[Entry, Task, Result]]) -> None:
        """Takes the answers of pages that were asked for in the crawl's session."""
        hosts = self._work.hosts
        read = []
        for entry, task, result in answers:
            host = hosts[entry.host]
            may_be_switched = task.cookies or result.cookies or "?" in entry.url
            is_of_use = may_be_switched or not host.market.reference.url
            pricing = signs.pricing_of(result) if is_of_use else None
            self._note_answer(host, entry, task, result, pricing)
            read.append((entry, pricing))
        abroad = [entry for entry, pricing in read if self._is_in_other_currency(entry, pricing)]
        self._learn_currency_parameters(abroad)
        self._queue_as_linked([entry for entry, _ in read if entry.state == "failed"])
        for name in {entry.host for entry, _ in read}:
            if session.is_check_due(hosts[name].market):
                self._checks.begin(hosts[name])

    def _note_answer(self, host: Host, entry: Entry, task: Task, result: Result, pricing: Pricing | None) -> None:
        market = host.market
        changed = signs.changed_cookies(task, result)
        for cookie in changed:
            session.note_cookie_change(market, cookie)
        if entry.is_start:
            session.note_entrance(market, task.url)
        elif task.cookies or result.cookies:
            self._note_in_session(host, entry, task, result, pricing, changed)
        may_be_a_switch = "?" in entry.url and entry.url in market.unchecked.suspects
        if pricing and not market.reference.url and not may_be_a_switch:
            session.take_reference(market, task.url, pricing, self._work.now)
        elif pricing and pricing.tax and not may_be_a_switch:
            has_login = self._work.run.settings.has_cookies(self._work.run.sites.of_host(host.name))
            session.take_labelled_reference(market, task.url, pricing, self._work.now, has_login)

    def _note_in_session(
        self, host: Host, entry: Entry, task: Task, result: Result, pricing: Pricing | None, changed: list[Cookie]
    ) -> None:
        market, now = host.market, self._work.now
        changed = [cookie for cookie in changed if not session.rotates(market, cookie)]
        found = signs.of_answer(market, entry, result, pricing, changed)
        found = signs.worth_a_check(market, found, host.pace.answers)
        # A product at a plain address is no switch, and nor is a page that is gone. Anything else may be one.
        is_plain_product = pricing is not None and "?" not in entry.url
        looks_harmless = is_plain_product or result.status in GONE_STATUSES
        is_risk = bool(found or result.cookies) or not looks_harmless
        if is_risk and entry.url not in market.unchecked.suspects:  # a suspect was noted as it went out
            session.note_risk(market, task.sent_at)
        if found:
            sent = {cookie.key: cookie for cookie in task.cookies}
            before = [sent.get(cookie.key) or cookie._replace(expires=0) for cookie in changed]
            session.note_suspect(market, entry.url, Suspect(entry.url_id, found), before)
        has_prices = result.observations or (result.listing and result.listing.tiles)
        if entry.state == "ok" and has_prices:
            session.note_prices(market, entry.url_id, now)

    def _is_in_other_currency(self, entry: Entry, pricing: Pricing | None) -> bool:
        """Does a page with a query show another currency, although nothing can have switched the session?"""
        market = self._work.hosts[entry.host].market
        expected = market.reference.expected
        if "?" not in entry.url or entry.is_start or market.unchecked.requests:
            return False
        if not (pricing and pricing.currencies and expected and expected.currencies):
            return False
        return pricing.currencies != expected.currencies and not self._admission.scope.insists_on(entry.url)

    def _learn_currency_parameters(self, entries: list[Entry]) -> None:
        """Learns, without a check, the one parameter by which each of these pages differs from a known one."""
        added = pages.added_pairs(self._work, entries)
        switching = [entry for entry in entries if len(added.get(entry.url_id, ())) == 1]
        for entry in switching:
            host = self._work.hosts[entry.host]
            switches.learn(host.switches, entry.url, added[entry.url_id], list(self._home.addresses(host)))
        pages.fetch_again(self._work, switching)

    def _queue_as_linked(self, failed: list[Entry]) -> None:
        """Queues the skipped URLs that these stood in for, as some pages exist only with their parameter."""
        sources = self._work.frontier.load(entry.route.found_on for entry in failed if entry.route.found_on)
        for source in sources.values():
            if source.cause == "market":
                self._work.queue(source)
