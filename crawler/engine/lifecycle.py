"""Beginning, reopening and closing a run. Each function works within the caller's transaction."""

from collections.abc import Collection

from crawler import urls
from crawler.config.settings import Options, Settings
from crawler.engine import products, sitemaps
from crawler.engine.admission import Admission
from crawler.engine.discovery import Discovery
from crawler.engine.known_pages import queue_known_pages
from crawler.errors import UsageError
from crawler.fetch.credentials import given_by_user
from crawler.log import log
from crawler.policy.pace import Pace
from crawler.policy.retry import Health
from crawler.policy.scope import is_login
from crawler.policy.shapes import shape
from crawler.store import contents, machines, runs
from crawler.store.database import Database
from crawler.store.entry import UNREACHED, Entry
from crawler.store.runs import Run
from crawler.store.shapes import shape_id
from crawler.store.unit_of_work import UnitOfWork
from crawler.text import counted

_WIDENING = {"subdomains", "allow_host", "external"}
_JUDGING = _WIDENING | {
    "include", "exclude", "follow", "ignore", "max_depth", "ignore_robots", "order", "hooks_digest", "products_only",
}  # fmt: skip


def begin(database: Database, options: Options, before: Run | None) -> Run:
    """A new run, with the start URLs and the pages known from `before` in its queue."""
    if before:
        _take_charge(UnitOfWork(database, before)).flush()
    run = runs.create(database, options)
    work = UnitOfWork(database, run)
    if before and set(map(urls.site, before.settings.url)) == set(map(urls.site, run.settings.url)):
        run.moved_to = list(before.moved_to)
    for host in work.hosts.every():
        host.ready, host.pace, host.health = False, Pace(due=host.pace.due), Health()
    is_new_visitor = not (before and _continues_visit(before.settings, run.settings))
    if is_new_visitor:
        work.jar.empty()
    work.jar.put(given_by_user(run.settings))
    admission = Admission(work, None)
    if before:
        queue_known_pages(work, admission, before)
    work.flush()
    if run.settings.products_only and not run.unfinished and not run.got_a_page:
        raise UsageError("--products-only has nothing to revisit: no product page is known. Crawl without it first.")
    _queue_start_urls(work, admission, is_new_visitor)
    work.flush()
    return run


def reopen(database: Database, run: Run, options: Options, retry_failed: bool, new_cookies: bool) -> Run:
    changed = {name for name in options.keys() | run.options.keys() if options.get(name) != run.options.get(name)}
    before, run = run.settings, runs.set_options(database, run, options)
    work = _take_charge(UnitOfWork(database, run))
    admission = Admission(work, None)
    for host in work.hosts.every():
        host.ready = True
        host.health.given_up = host.health.written_off = host.health.down_since = None
        host.health.failures = 0
    if run.got_a_page and run.settings.reading != before.reading:
        run.tally[runs.READ_OTHERWISE] = run.pages_read
        log.warning(
            "This run has read %s with the earlier settings. Once it has ended, crawl recrawl reads all with these.",
            counted(run.pages_read, "page"),
        )
    if new_cookies:
        work.jar.put(given_by_user(run.settings))
    work.frontier.flush()
    if retry_failed or not run.got_a_page:
        _judge_again(work, admission, ["failed"], before)
    if retry_failed:
        _retry_pages_behind_login(work, admission)
    if changed & _JUDGING or not run.got_a_page:
        _judge_again(work, admission, ["queued", "skipped"], before)
    if changed & _WIDENING:
        work.frontier.unsettle_all()
    if sitemaps.are_wanted(run.settings) and not sitemaps.are_wanted(before):
        for host in work.hosts.every():
            sitemaps.catch_up(work, admission, host)
    work.frontier.flush()
    if (run.unfinished and not run.is_at_limit) or work.frontier.unsettled(1):
        run.state, run.ended_at = "open", None
        products.reopen(work)
    elif run.state == "open" or (run.state == "limited") != bool(run.unfinished):
        close(work)
    work.flush()
    return run


def close(work: UnitOfWork) -> None:
    """A run that got no page stays open, so that it never stands in for a good one."""
    run = work.run
    discovery = Discovery(work, Admission(work, None))
    while discovery.settle():
        work.frontier.flush()
        work.frontier.forget()
    if run.got_a_page:
        run.state, run.ended_at = "limited" if run.unfinished else "finished", int(work.now)
        work.frontier.flush()
        products.close(work)


def release_leases(work: UnitOfWork, alive: Collection[int]) -> None:
    for entry in work.frontier.leased():
        if entry.lease not in alive:
            work.queue(entry)


def _continues_visit(before: Settings, now: Settings) -> bool:
    """A run that may skip the start page needs the cookies that it set last time, unless the user's own changed."""
    is_partial = now.products_only or now.stale_after is not None
    return is_partial and (now.cookie, now.cookie_file) == (before.cookie, before.cookie_file)


def _take_charge(work: UnitOfWork) -> UnitOfWork:
    """The caller runs alone, so whoever held a lease is dead."""
    machines.forget_all(work.database)
    release_leases(work, ())
    return work


def _judge_again(work: UnitOfWork, admission: Admission, states: list[str], before: Settings) -> None:
    limit = work.run.settings.max_depth
    is_shallower = limit is not None and (before.max_depth is None or limit < before.max_depth)
    for entries in work.frontier.batches(states):
        admission.prepare(entries)
        for entry in entries:
            if entry.cause != "malformed":
                if entry.state == "failed":
                    entry.attempts = entry.deferrals = entry.crashes = entry.refetches = 0
                    entry.status = entry.fetched_at = None
                # A page from the run before has passed at its old depth, and may not have a new one yet.
                has_passed = entry.distance >= UNREACHED and entry.cause != "depth" and not is_shallower
                admission.judge(entry, 1 if has_passed else None)


def _retry_pages_behind_login(work: UnitOfWork, admission: Admission) -> None:
    for entries in work.frontier.batches(["redirect"]):
        targets = contents.urls_by_id(work.database, [entry.redirect_to or 0 for entry in entries])
        for entry in entries:
            if is_login(targets.get(entry.redirect_to or 0, "")):
                admission.judge(entry)


def _queue_start_urls(work: UnitOfWork, admission: Admission, is_new_visitor: bool) -> None:
    spellings = {urls.url_id(url): url for url in reversed(work.run.settings.url)}
    known = work.frontier.load(spellings)
    for url_id, url in reversed(spellings.items()):
        entry = known.get(url_id) or Entry(url, url_id, urls.site(url), shape=shape_id(shape(url)))
        entry.spell(url)
        entry.distance = 0
        if is_new_visitor and work.run.settings.products_only:
            entry.promising = True  # it is fetched after all, for the cookies that it sets
        work.frontier.add(entry)
        contents.add_urls(work.database, {url_id: entry.url}, respell=True)
        if not entry.kept:
            admission.judge(entry)
