"""Keeps the crawl in the market that the user started in, whatever its links do to the session.

`policy/market.py` describes a check. This file says which requests are suspect, sends the check's requests, and takes
back the pages that were read in another market.
"""

from crawler import urls
from crawler.engine import products
from crawler.engine.admission import Admission
from crawler.engine.discovery import Discovery
from crawler.engine.robots_gate import RobotsGate
from crawler.fetch.credentials import given_by_user
from crawler.log import notice, warn
from crawler.model.cookies import Cookie
from crawler.model.tasks import GONE_STATUSES, Content, Problem, Result, Task
from crawler.packing import fingerprint
from crawler.policy import priority, retry
from crawler.policy.market import PAGES_BETWEEN_CHECKS, Mark, Market, Offer, Outcome, Verdict
from crawler.policy.switches import pairs, without
from crawler.store import contents
from crawler.store.entry import Entry
from crawler.store.hosts import Host
from crawler.store.unit_of_work import UnitOfWork
from crawler.text import counted

_SWITCHES = Problem("market", "it shows another currency, tax or language; --follow visits it")
_TOKEN_LENGTH = 12  # a cookie's value this long may be a login
_MOST_PAIRS = 8


class Markets:
    """Watches each host's session at the claim and as results come in."""

    def __init__(self, work: UnitOfWork, gate: RobotsGate, admission: Admission, discovery: Discovery) -> None:
        self._work = work
        self._settings = work.run.settings
        self._admission = admission
        self._discovery = discovery
        self._checks = _Checks(work, gate, admission)
        # Of the present claim, by URL: the entry of its address in our market, and what it adds to a known URL.
        self._neutral: dict[int, Entry] = {}
        self._added: dict[int, list[str]] = {}
        self._has_diverted = False

    # At the claim

    def prepare(self, heads: list[Entry]) -> None:
        """Reads in one go what these entries' claims will need."""
        varied = [entry for entry in heads if "?" in entry.url and entry.role == "page" and not entry.is_start]
        neutral = {entry.url_id: url for entry in varied if (url := self._neutral_address(entry)) != entry.url}
        known = self._work.frontier.load(map(urls.url_id, neutral.values()))
        self._neutral = {key: known[target] for key, url in neutral.items() if (target := urls.url_id(url)) in known}
        self._added = self._added_pairs([entry for entry in varied if self._work.jar.cookies(entry.url)])

    def needs_host_alone(self, host: Host, entry: Entry) -> bool:
        """Must nothing else be in flight, so that what a check shows can be put down to one request?"""
        market = host.market
        return bool(market.step or (market.reference and (entry.url_id in market.retrial or self._marks(host, entry))))

    def probe(self, host: Host, entry: Entry) -> Task | None:
        """Returns the request of a check that must come before the entry's own."""
        market = host.market
        if entry.url_id in market.retrial and market.unchecked:
            self._checks.begin(host)
        return self._checks.task(host, entry) if market.step else None

    def diverts(self, host: Host, entry: Entry) -> bool:
        """Skips a URL of another market, and queues its page's address in ours. Call `finish_claim` afterwards."""
        if entry.role != "page" or entry.is_start or "?" not in entry.url:
            return False
        neutral = self._neutral_address(entry)
        if self._is_isolated(host, entry) or (neutral == entry.url and not host.switches.covers(entry.url)):
            return False
        if self._admission.scope.insists_on(entry.url):
            return False
        entry.skip(_SWITCHES)
        host.market.end_retrial(entry.url_id)
        if neutral != entry.url:
            self._has_diverted = True
            self._discovery.follow_redirect(entry, urls.url_id(neutral), neutral)
        return True

    def finish_claim(self) -> None:
        if self._has_diverted:
            self._has_diverted = False
            self._discovery.apply()

    def send(self, host: Host, entry: Entry, task: Task) -> None:
        """Takes the cookies from a request that is known to switch, and has a check follow one that may."""
        market, marks = host.market, self._marks(host, entry)
        if self._is_isolated(host, entry):
            task.cookies, task.is_isolated = [], True
            market.end_retrial(entry.url_id)
        elif marks or entry.url_id in market.retrial:
            # Noted now, since the server may act on a request whose answer a kill keeps from us.
            market.note_risk(self._work.now, self._work.now)
            market.suspect(entry.url, entry.url_id, marks, [])
            self._checks.begin(host)

    # As results come in

    def record_probe(self, host: Host, task: Task, result: Result) -> None:
        self._checks.record(host, task, result)

    def record(self, answers: list[tuple[Entry, Task, Result]]) -> None:
        """Takes a turn's results, once they are in the catalogue."""
        pages = [each for each in answers if each[1].role == "page" and not each[1].is_isolated]
        if self._settings.check:
            return
        hosts = self._work.hosts
        for entry, task, result in pages:
            self._watch(hosts[entry.host].market, entry, task, result)
        self._judge_other_currencies(pages)
        self._queue_as_linked([entry for entry, _, _ in pages if entry.state == "failed"])
        for host in map(hosts.__getitem__, {entry.host for entry, _, _ in pages}):
            market = host.market
            is_due = market.suspects or market.offer is None or len(market.window) >= PAGES_BETWEEN_CHECKS
            if is_due and market.unchecked:
                self._checks.begin(host)

    def queue_last_checks(self) -> bool:
        """Gives each host that is owed a check an entry to go out on, as it may have none left. False if none is."""
        work, queued = self._work, False
        for host in work.hosts.every():
            if host.health.given_up or not (host.market.step or host.market.owes_a_check):
                continue
            self._checks.begin(host)
            url, url_id = host.market.reference or "", fingerprint(f"probe {host.name}")
            entry = work.frontier.get(url_id) or Entry(url, url_id, host.name, "probe")
            if host.market.step and entry.state not in ("failed", "skipped"):
                contents.add_urls(work.database, {url_id: url})
                work.frontier.add(entry)
                work.queue(entry)
                queued = True
        return queued

    def _watch(self, market: Market, entry: Entry, task: Task, result: Result) -> None:
        before = {cookie.key: cookie for cookie in task.cookies}
        changed = [each for each in result.cookies if each.key not in before or before[each.key].value != each.value]
        for cookie in changed:
            market.note_cookie_change(cookie)
        offer, marks = _offer(result), []
        if entry.is_start:
            market.note_entrance(task.url)
        elif task.cookies or result.cookies:
            changed = [cookie for cookie in changed if not market.rotates(cookie)]
            marks = [Mark("cookie", cookie.name, cookie.value[:40]) for cookie in changed]
            marks += self._marks_of_answer(market, entry, result, offer, bool(changed))
            is_gate = entry.is_gate or (result.redirect and urls.url_id(result.redirect) == entry.url_id)
            marks = [mark for mark in marks if not is_gate and market.is_news(mark, self._work.run.fetched)]
            is_plain = (offer and "?" not in entry.url) or result.status in GONE_STATUSES
            if entry.url not in market.suspects and (marks or result.cookies or not is_plain):
                market.note_risk(task.sent_at, self._work.now)
            if marks:
                undo = [before.get(cookie.key) or cookie._replace(expires=0) for cookie in changed]
                market.suspect(entry.url, entry.url_id, marks, undo)
            if entry.state == "ok" and (result.observations or (result.listing and result.listing.tiles)):
                market.note_prices(entry.url_id, self._work.now)
        if offer and not market.reference and (entry.url not in market.suspects or "?" not in entry.url):
            market.adopt(task.url, offer, task.sent_at, self._work.now)

    def _marks(self, host: Host, entry: Entry) -> list[Mark]:
        marks = [Mark("parameter", *pair.partition("=")[::2]) for pair in self._added.get(entry.url_id, ())]
        return [mark for mark in marks if host.market.is_news(mark, self._work.run.fetched)]

    def _marks_of_answer(
        self, market: Market, entry: Entry, result: Result, offer: Offer | None, sets_cookie: bool
    ) -> list[Mark]:
        if offer and market.offer and offer[1:] != market.offer[1:]:
            return [Mark("offer", "", " ".join(offer[1:]))]
        if (target := result.redirect) is None or (result.status in (301, 308) and not sets_cookie):
            return []
        is_home = target in market.entrances or urls.split(target)[2] == "/"
        leads_back = is_home or entry.redirect_to == entry.found_on or urls.carries_address(entry.url)
        folder = urls.split(entry.url)[2].partition("?")[0].rstrip("/").rpartition("/")[0]
        return [Mark("redirect", folder, entry.url[-200:])] if leads_back else []

    def _judge_other_currencies(self, pages: list[tuple[Entry, Task, Result]]) -> None:
        """A known page that one more parameter shows in another currency needs no check, and no session."""
        hosts, others = self._work.hosts, []
        for entry, _, result in pages:
            market, offer = hosts[entry.host].market, _offer(result) if "?" in entry.url else None
            is_other = offer and market.offer and all((offer[1], market.offer[1])) and offer[1] != market.offer[1]
            if is_other and not (market.unchecked or entry.is_start or self._admission.scope.insists_on(entry.url)):
                others.append(entry)
        added = self._added_pairs(others)
        others = [entry for entry in others if len(added.get(entry.url_id, ())) == 1]
        for entry in others:
            hosts[entry.host].switches.add(entry.url, added[entry.url_id], _home(self._work, hosts[entry.host]))
        _fetch_again(self._work, others)

    def _queue_as_linked(self, failed: list[Entry]) -> None:
        """Some pages exist only with the parameter that was left out."""
        sources = self._work.frontier.load(entry.found_on for entry in failed if entry.found_on)
        for source in sources.values():
            if source.cause == "market":
                self._work.queue(source)

    def _is_isolated(self, host: Host, entry: Entry) -> bool:
        if entry.role != "page" or entry.is_start:
            return False
        if neutral := self._neutral.get(entry.url_id):
            return neutral.state == "failed" or self._admission.scope.insists_on(entry.url)
        if "?" not in entry.url or self._admission.scope.insists_on(entry.url):
            return host.switches.covers(entry.url)
        return host.switches.covers(entry.url.partition("?")[0]) and entry.url not in host.switches.addresses

    def _neutral_address(self, entry: Entry) -> str:
        host = self._work.hosts[entry.host]
        return host.switches.neutral(entry.url, _home(self._work, host))

    def _added_pairs(self, entries: list[Entry]) -> dict[int, list[str]]:
        return {} if self._settings.check else _added_pairs(self._work, entries)


class _Checks:
    """Takes a host's check from step to step, and carries out its outcome."""

    def __init__(self, work: UnitOfWork, gate: RobotsGate, admission: Admission) -> None:
        self._work = work
        self._gate = gate
        self._admission = admission
        settings = work.run.settings
        self._has_login = bool(settings.cookie or settings.cookie_file)

    def begin(self, host: Host) -> None:
        market = host.market
        if market.step or not market.reference:
            return
        if market.offer is not None:
            market.begin("check", [market.reference])
        elif self._has_login:  # a new visitor is no measure of a member's prices
            safe = [each for each in _undo(market) if each.expires == 0 or len(each.value) < _TOKEN_LENGTH]
            if not self._try_undoing(host, safe):
                self._prove(host, None)
        else:
            self._enter(host)

    def task(self, host: Host, entry: Entry) -> Task:
        market = host.market
        task = Task(entry.url_id, market.route[0], "page", probe="market", is_isolated=market.step != "check")
        trial = [Cookie(*each) for each in market.trial_cookies]
        task.cookies = trial if task.is_isolated else self._work.jar.cookies(task.url)
        return task

    def record(self, host: Host, task: Task, result: Result) -> None:
        market, now = host.market, self._work.now
        if not market.step:
            return
        if task.is_isolated:
            market.put_trial_cookies(result.cookies)
            self._work.jar.put(cookie for cookie in result.cookies if self._has_login and market.rotates(cookie))
        target = result.redirect if market.step != "enter" else None
        target = target if target and urls.site(target) == host.name and not self._gate.objection(target) else None
        if is_outage := bool(result.problem and retry.may_be_outage(result)):
            host.pace.pause(now, result.retry_after and min(result.retry_after, retry.MAX_RETRY_AFTER))
            host.health.note_failure(task.url_id, True, now)
        if (is_outage or target) and market.try_again(target):
            return
        if market.step == "enter":
            market.begin("enter" if len(market.route) > 2 else "fresh", market.route[1:])
        elif market.step == "check":
            self._judge_session(host, _offer(result), result.problem is not None)
        else:
            self._judge_trial(host, _offer(result))

    def _judge_session(self, host: Host, offer: Offer | None, has_failed: bool) -> None:
        market = host.market
        market.see(offer)
        if market.is_same(offer, market.offer):
            self._conclude(host, "same", market.offer)
        elif has_failed or (offer is None and not market.suspects):
            market.drop_reference()  # the next product page takes its place
        elif not self._try_undoing(host, _undo(market)):
            self._enter(host)

    def _judge_trial(self, host: Host, offer: Offer | None) -> None:
        market = host.market
        if market.offer is None:
            self._prove(host, offer)
        elif market.is_same(offer, market.offer):
            self._conclude(host, "switched", market.offer)
        elif market.step == "undo":
            self._enter(host)
        elif offer and not self._has_login:
            self._conclude(host, "repriced" if market.is_same(offer, market.seen) else "unsure", offer)
        elif market.seen is None:
            market.drop_reference()
        elif market.seen[1:] == market.offer[1:] and (market.was_lost or not market.suspects):
            warn("The price on %s has changed during the crawl. Check that its market has not.", market.reference)
            self._conclude(host, "repriced", market.seen)
        else:
            self._conclude(host, "lost", market.offer)

    def _prove(self, host: Host, offer: Offer | None) -> None:
        """Takes the reference's offer to a visitor who has followed no link. Without one, the offer seen stands."""
        market = host.market
        market.prove(_reference(market) if offer else market.reference or "", offer or market.seen)
        if not market.is_same(market.offer, market.seen):
            self._conclude(host, "switched", offer)
            return
        market.put_off()
        if market.suspects:
            self.begin(host)

    def _try_undoing(self, host: Host, undo: list[Cookie]) -> bool:
        market = host.market
        if undo:
            market.begin("undo", [_reference(market)], self._work.jar.cookies(_reference(market)))
            market.put_trial_cookies(undo)
        return bool(undo)

    def _enter(self, host: Host) -> None:
        """A login that the shop has renewed is kept."""
        market, settings = host.market, self._work.run.settings
        present = {cookie.key: cookie for cookie in self._work.jar.cookies(_reference(market))}
        given = [cookie for cookie in given_by_user(settings) if cookie.key in present]
        cookies = [
            present[each.key] if market.rotates(each) or len(each.value) >= _TOKEN_LENGTH else each for each in given
        ]
        entrances = market.entrances or [url for url in settings.url if urls.site(url) == host.name][:1]
        market.begin("enter" if entrances else "fresh", [*entrances, _reference(market)], cookies)

    def _conclude(self, host: Host, verdict: Verdict, offer: Offer | None) -> None:
        work, market = self._work, host.market
        reference = _reference(market)
        outcome = market.conclude(verdict, offer)
        if outcome.cookies is not None:
            work.jar.put([*(each._replace(expires=0) for each in work.jar.cookies(reference)), *outcome.cookies])
        entries = work.frontier.load(outcome.again).values()
        culprits = [entry for entry in entries if entry.url in outcome.culprits]
        added = _added_pairs(work, culprits)
        for entry in culprits:
            host.switches.add(entry.url, added.get(entry.url_id, []), _home(work, host))
        # A culprit without a query is a page of its own, and has been read in its own market.
        _fetch_again(work, [entry for entry in entries if entry not in culprits or "?" in entry.url])
        if any("?" in url for url in outcome.culprits):
            self._queue_earlier_culprits(host)
        self._tell(host, outcome)

    def _queue_earlier_culprits(self, host: Host) -> None:
        """With what is known now, their pages may have an address in our market."""
        for entry in self._work.frontier.load(map(urls.url_id, host.switches.addresses)).values():
            if entry.cause == "market":
                self._work.queue(entry)

    def _tell(self, host: Host, outcome: Outcome) -> None:
        link = next(iter(outcome.culprits), "a link")
        if outcome.verdict == "lost":
            host.market.note_risk(self._work.now, self._work.now)
            self.begin(host)
            host.give_up(
                f"{link} switched the currency, tax or language of your own session, which a crawl cannot undo."
                " Switch it back in your browser, or give new cookies"
            )
        elif outcome.culprits:
            notice("%s switches the currency, tax or language. The crawl stays in the market that it began in.", link)
        elif outcome.verdict == "switched" and not host.market.retrial:
            pages = counted(len(outcome.again), "page")
            notice("A link switched the currency, tax or language on %s. Reading %s again.", host.name, pages)


def withdraw_unchecked(work: UnitOfWork) -> None:
    """Takes back the pages that were read after a suspect request, for a run that ends before its check."""
    for host in work.hosts.every():
        if host.market.step and host.market.suspects:
            _fetch_again(work, list(work.frontier.load(page[0] for page in host.market.window).values()))


def _fetch_again(work: UnitOfWork, entries: list[Entry]) -> None:
    read = [entry for entry in entries if entry.state == "ok"]
    products.withdraw(work, read)
    for entry in read:
        work.frontier.set_content(entry, Content())
    for entry in entries:
        if entry.state in ("ok", "redirect", "failed"):
            entry.require()  # no budget may keep out a page that has been taken back
            entry.place(priority.FIRST)
            work.queue(entry)


def _added_pairs(work: UnitOfWork, entries: list[Entry]) -> dict[int, list[str]]:
    """Returns, for each URL that is a known page with more parameters, those parameters."""
    choices = {}
    for entry in entries:
        own = pairs(entry.url)[-_MOST_PAIRS:]
        parts = [[pair] for pair in own] + [own[-count:] for count in range(2, len(own) + 1)]
        choices[entry.url_id] = {urls.url_id(without(entry.url, part)): part for part in parts}
    known = work.frontier.routes({target for each in choices.values() for target in each})
    added = {}
    for entry in entries:
        found = {target: part for target, part in choices[entry.url_id].items() if target in known}
        if found:
            every = list(dict.fromkeys(pair for part in found.values() for pair in part))
            added[entry.url_id] = found.get(entry.found_on or 0, every)
    return added


def _offer(result: Result) -> Offer | None:
    if result.problem or not (rows := [row for row in result.products if row.price]):
        return None
    prices = fingerprint(repr(sorted((row.price, row.tax or "") for row in rows)))
    language = result.traits.language if result.traits else None
    return [str(prices), " ".join(sorted({row.currency or "" for row in rows})), language or ""]


def _reference(market: Market) -> str:
    """An unproven reference loses the parameters that it shares with a suspect: all product links may have them."""
    shared = [] if market.offer else [pair for url in market.suspects for pair in pairs(url)]
    return without(market.reference or "", shared)


def _undo(market: Market) -> list[Cookie]:
    return [cookie for each in market.undo if not market.rotates(cookie := Cookie(*each))]


def _home(work: UnitOfWork, host: Host) -> list[str]:
    """Returns addresses that are known to be in the user's market."""
    market = host.market
    return [
        *([market.reference] if market.reference and market.offer else []),
        *market.entrances,
        *work.run.settings.url,
    ]
