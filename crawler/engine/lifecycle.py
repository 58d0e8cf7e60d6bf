"""Begins, reopens and closes a run. Each function works within the caller's transaction."""

import math
from collections.abc import Collection

from crawler.catalogue import shops
from crawler.config.settings import JUDGING, WIDENING, Options, Settings
from crawler.engine import products, sitemaps, unreached
from crawler.engine.admission import Admission
from crawler.engine.discovery import Discovery
from crawler.engine.interstitials import screen_run
from crawler.engine.known_pages import drop_former_members, queue_known_pages, queue_start_urls
from crawler.engine.markets.pages import withdraw_unchecked
from crawler.errors import UsageError
from crawler.fetch.credentials import given_by_user
from crawler.log import notice, warn
from crawler.notices import Action
from crawler.policy.retry import LONGEST_BACKOFF
from crawler.policy.run_policy import RunPolicy
from crawler.policy.scope import is_login
from crawler.store import contents, machines, runs
from crawler.store.database import Database
from crawler.store.entry import UNREACHED
from crawler.store.repeated_texts import RepeatedTexts
from crawler.store.runs import Run
from crawler.store.unit_of_work import UnitOfWork

_SLOW_TO_CLOSE = 50_000  # products, which take about two seconds


def begin(database: Database, options: Options, before: Run | None) -> Run:
    """Returns a new run, with the start URLs and the pages known from `before` in its queue."""
    if before:
        _take_charge(UnitOfWork(database, before)).flush()
    run = runs.create(database, options)
    work = UnitOfWork(database, run)
    if before:
        starts = run.sites.names
        run.moved_to = {host: site for host, site in before.moved_to.items() if site in starts and host not in starts}
        started_in = {shops.folder_of(before.shop_folders, url) for url in run.settings.url}
        run.shop_folders = [folder for folder in before.shop_folders if folder in started_in]
    is_new_visitor = not (before and _continues_visit(before.settings, run.settings))
    for host in work.hosts.every():
        host.begin_run(is_new_visitor, has_login=run.settings.has_cookies(host.name))
    _hold_moved_sites(work)
    RepeatedTexts(database).empty()
    if is_new_visitor:
        work.jar.empty()
    work.jar.put(given_by_user(run.settings))
    admission = Admission(work, None)
    if before:
        queue_known_pages(work, admission, before)
    work.flush()
    if run.policy.only_revisits and not run.unfinished and not run.got_a_page:
        raise UsageError("run.nothing_to_revisit")
    queue_start_urls(work, admission, is_new_visitor)
    unreached.give_up_on_long_waits(work)
    work.flush()
    return run


def reopen(database: Database, run: Run, options: Options, retry_failed: bool, new_cookies: bool) -> Run:
    """Readies a run to go on under these options, or closes it if nothing is left to do."""
    changed = {name for name in options.keys() | run.options.keys() if options.get(name) != run.options.get(name)}
    before, run = run.settings, runs.set_options(database, run, options)
    work = _take_charge(UnitOfWork(database, run))
    for host in work.hosts.every():
        host.resume()
    if run.got_a_page and run.settings.reading != before.reading:
        run.tally[runs.READ_OTHERWISE] = run.pages_read
        warn("run.settings_changed", pages=run.pages_read, then=Action("recrawl"))
    has_dropped_cookies = bool((changed - options.keys()) & {"cookie", "cookie_file"})
    if has_dropped_cookies:
        work.jar.empty()  # the shop's own cookies may remember them too
    if new_cookies or has_dropped_cookies:
        work.jar.put(given_by_user(run.settings))
    work.frontier.flush()
    _review_frontier(work, before, changed, retry_failed)
    unreached.give_up_on_long_waits(work)
    work.frontier.flush()
    if (run.unfinished and not run.is_at_limit) or work.frontier.with_pending_links(1):
        run.state, run.ended_at, run.unreached = "open", None, {}
        del run.tally[runs.LEFT_UNREACHED]
        products.reopen(work)
    elif run.state == "open" or (run.state == "limited") != bool(run.unfinished or run.unreached):
        close(work)
    work.flush()
    return run


def close(work: UnitOfWork) -> None:
    """Ends the run. One that got no page stays open, so that it never stands in for a good one."""
    run = work.run
    if run.tally["products"] >= _SLOW_TO_CLOSE:
        notice("run.closing", run=run.id, products=run.tally["products"])
    discovery = Discovery(work, Admission(work, None))
    while discovery.follow_stored_links():
        work.frontier.flush()
        work.frontier.forget()
    withdraw_unchecked(work)
    work.frontier.flush()
    screen_run(work)
    drop_former_members(work)
    if run.got_a_page:
        work.frontier.flush()
        unreached.note(work)
        run.state = "limited" if run.unfinished or run.unreached else "finished"
        run.ended_at = int(work.now)
        products.close(work)


def release_leases(work: UnitOfWork, alive: Collection[int]) -> None:
    for entry in work.frontier.leased():
        if entry.lease not in alive:
            work.queue(entry)


def correct_clock(work: UnitOfWork) -> None:
    """Shortens the waits that were set by a clock which has since gone back."""
    for host in work.hosts.every():
        host.correct_clock(work.now)
    if (work.frontier.next_retry() or 0) > work.now + LONGEST_BACKOFF:
        while entries := work.frontier.done_waiting(math.inf):
            for entry in entries:
                work.queue(entry)
            work.frontier.flush()


def _review_frontier(work: UnitOfWork, before: Settings, changed: set[str], retry_failed: bool) -> None:
    run, admission = work.run, Admission(work, None)
    if not run.got_a_page:
        _start_over(work, admission, before)
    elif unreached.may_end_without_some(work) and (hosts := unreached.hosts_without_a_page(work)):
        _start_over(work, admission, before, hosts)
    if retry_failed and run.got_a_page:
        _judge_again(work, admission, ["failed"], before)
        _retry_pages_behind_login(work, admission)
    if changed & JUDGING or not run.got_a_page:
        _judge_again(work, admission, ["queued", "skipped"], before)
    if changed & WIDENING:
        work.frontier.mark_all_links_pending()
    if run.policy.reads_sitemaps and not RunPolicy.of(before).reads_sitemaps:
        for host in work.hosts.every():
            sitemaps.catch_up(work, admission, host)


def _continues_visit(before: Settings, now: Settings) -> bool:
    """A run that may skip the start page needs the cookies that it set last time, unless the user's own changed."""
    is_same_visitor = (now.cookie, now.cookie_file, now.logins) == (before.cookie, before.cookie_file, before.logins)
    return RunPolicy.of(now).may_skip_start_page and is_same_visitor


def _take_charge(work: UnitOfWork) -> UnitOfWork:
    """The caller runs alone, so whoever held a lease is dead."""
    machines.forget_all(work.database)
    release_leases(work, ())
    correct_clock(work)
    return work


def _judge_again(
    work: UnitOfWork, admission: Admission, states: list[str], before: Settings, hosts: set[str] | None = None
) -> None:
    limit = work.run.settings.max_depth
    is_shallower = limit is not None and (before.max_depth is None or limit < before.max_depth)
    for entries in work.frontier.batches(states):
        admission.prepare(entries)
        for entry in entries:
            if entry.cause != "malformed" and (hosts is None or entry.host in hosts):
                if entry.state in ("failed", "redirect"):
                    entry.fetch.forget_requests()
                # A page from the run before has passed at its old depth, and may not have a new one yet.
                has_passed = entry.route.distance >= UNREACHED and entry.cause != "depth" and not is_shallower
                admission.judge(entry, 1 if has_passed else None)


def _retry_pages_behind_login(work: UnitOfWork, admission: Admission) -> None:
    for entries in work.frontier.batches(["redirect"]):
        targets = contents.urls_by_id(work.database, [entry.fetch.redirect_to or 0 for entry in entries])
        for entry in entries:
            if is_login(targets.get(entry.fetch.redirect_to or 0, "")):
                admission.judge(entry)


def _start_over(work: UnitOfWork, admission: Admission, before: Settings, hosts: set[str] | None = None) -> None:
    """Forgets what a run has met at hosts that gave no page, such as the redirects of a bad day. None is all hosts."""
    RepeatedTexts(work.database).empty(hosts)
    _judge_again(work, admission, ["failed", "redirect"], before, hosts)
    _hold_moved_sites(work, hosts)


def _hold_moved_sites(work: UnitOfWork, hosts: set[str] | None = None) -> None:
    """A site that a start URL once redirected to waits until one does so again."""
    for site in work.run.moved_to if not work.policy.only_revisits else ():
        if hosts is None or site in hosts:
            work.hosts[site].health.set_on_hold(True)
