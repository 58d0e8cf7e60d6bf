"""Starting, resuming and repeating a crawl."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Unpack

from crawler import urls
from crawler.api import listed_urls, preflight, saved_options
from crawler.api.session import OnProgress, Session
from crawler.api.state import State, occupied
from crawler.config.cookie_file import read_cookie_file
from crawler.config.keywords import RunOptions
from crawler.config.options import names_to_unset, run_options
from crawler.config.settings import ONE_RUN, Options, Settings, merged
from crawler.engine import lifecycle
from crawler.errors import UsageError
from crawler.fetch.credentials import are_of_use
from crawler.log import notice, warn
from crawler.model.status import Status
from crawler.notices import Action
from crawler.reports.summary import site_name
from crawler.stop import Stop
from crawler.store import runs
from crawler.store.database import Database
from crawler.store.runs import Run

_WITH_COOKIES = frozenset({"cookie", "cookie_file", "hosts"})


def start(
    url: str | Sequence[str] | None = None,
    *,
    state: State = None,
    resume: bool = False,
    restart: bool = False,
    progress: OnProgress = None,
    stop: Stop | None = None,
    **options: Unpack[RunOptions],
) -> Status:
    """Crawls the site at `url`, or at several, and returns where the run stands when it ends or is stopped.

        done = crawler.start("https://shop.example", state="shop", catalogue=True, csv="products.csv")

    `options` are those of the command, with underscores. If the state holds a paused run, `resume` continues it and
    `restart` gives it up.

    Raises UsageError for a wrong option, or a state with a paused run or another site; StateError for a state that is
    in use or cannot be written; and CrawlError if nothing could be fetched or the site went away.
    """
    return start_with(run_options({"url": url or None, **options}), state, resume, restart, progress, stop)


def resume(
    *,
    state: State = None,
    retry_failed: bool = False,
    unset: str | Sequence[str] = (),
    progress: OnProgress = None,
    stop: Stop | None = None,
    **options: Unpack[RunOptions],
) -> Status:
    """Continues the latest run with its saved settings, which `options` replace and `unset` names to drop.

        crawler.resume(state="shop", max_pages=5000, unset="exclude")

    Raises as `start` does, and UsageError if the state holds no crawl.
    """
    given = run_options(options)
    with occupied(state) as database:
        run = _reopen(database, given, names_to_unset(unset, given), retry_failed)
        return Session(database, state, progress, stop).crawl(run, "Resuming")


def recrawl(
    *,
    state: State = None,
    unset: str | Sequence[str] = (),
    progress: OnProgress = None,
    stop: Stop | None = None,
    **options: Unpack[RunOptions],
) -> Status:
    """Begins the next run with the saved settings, or continues a paused one.

        crawler.recrawl(state="shop")
        changes = list(crawler.rows("changes", state="shop"))

    Takes `options` and `unset`, and raises, as `resume` does.
    """
    given = run_options(options)
    dropped = names_to_unset(unset, given)
    with occupied(state) as database:
        session, last, every = Session(database, state, progress, stop), runs.latest(database), runs.every(database)
        repeated = _latest_of_kind(every, is_check=False) or last  # a check in between must not end a weekly crawl
        if repeated.id == last.id and last.state == "open" and last.got_a_page:
            return session.crawl(_reopen(database, given, dropped), "Resuming")
        given = listed_urls.read_again(database, repeated, given)
        _insist_on_same_site(database, last, given)
        effective = saved_options.effective(database, repeated, given, dropped | ONE_RUN)
        with saved_options.naming_saved_files(effective, given), database.transaction():
            run = lifecycle.begin(database, effective, _make_way(database, every, given, restart=True))
        return session.crawl(run, "Recrawling")


def start_with(
    given: Options, state: State, resume: bool, restart: bool, progress: OnProgress, stop: Stop | None
) -> Status:
    """Does what `start` does, with options that are checked already."""
    if resume and restart:
        raise UsageError("run.resume_and_restart")
    if "url" not in given and not resume:
        raise UsageError("run.no_site")
    effective = preflight.checked(given, state)
    _check_cookie_file(effective)
    with occupied(state, create="url" in given) as database:
        session, every = Session(database, state, progress, stop), runs.every(database)
        holds_crawl = any(run.got_a_page or run.settings.url == given.get("url") for run in every)
        if resume and (holds_crawl or "url" not in given):
            return session.crawl(_reopen(database, given), "Resuming")
        with database.transaction():
            before = _make_way(database, every, given, restart)
            run = lifecycle.begin(database, effective, before)
        if before:
            _say_what_is_left_behind(every, run)
        return session.crawl(run, "Crawling")


def follow(given: Options, state: State, progress: OnProgress, stop: Stop, retry_failed: bool) -> Status:
    """Continues a paused run or begins the next, with just these options, for a caller that keeps them itself."""
    effective = preflight.checked(given, state)
    with occupied(state, create=True) as database:
        session, every = Session(database, state, progress, stop), runs.every(database)
        last = every[-1] if every else None
        if last and last.state == "open" and last.got_a_page and last.settings.url == given["url"]:
            options = {name: value for name, value in effective.items() if name not in ONE_RUN}
            options |= {name: value for name, value in last.options.items() if name in ONE_RUN}
            has_new_cookies = any(options.get(name) != last.options.get(name) for name in _WITH_COOKIES)
            with database.transaction():
                run = lifecycle.reopen(database, last, options, retry_failed, has_new_cookies)
            return session.crawl(run, "Resuming")
        with database.transaction():
            run = lifecycle.begin(database, effective, _make_way(database, every, given, restart=True))
        return session.crawl(run, "Recrawling" if run.id > 1 else "Crawling")


def _make_way(database: Database, every: list[Run], given: Options, restart: bool) -> Run | None:
    """Returns the run that the new one follows. A last run without a page is deleted, also from `every`."""
    if every and not every[-1].got_a_page:
        runs.delete(database, every.pop())
    if not every:
        return None
    last = every[-1]
    _insist_on_same_site(database, last, given)
    if last.state == "open":
        if not restart:
            raise UsageError("run.paused", run=last.id, site=site_name(last), then=Action("resume"))
        last.state = "abandoned"
        runs.save(database, last)
    return last


def _insist_on_same_site(database: Database, run: Run, given: Options) -> None:
    sites = {*map(urls.site, run.settings.url), *run.moved_to}
    if "url" in given and sites.isdisjoint(map(urls.site, given["url"])):
        raise UsageError("run.other_site", state=database.name, site=site_name(run))


def _check_cookie_file(options: Options) -> None:
    settings = Settings.of(options)
    if settings.cookie_file:
        found = read_cookie_file(Path(settings.cookie_file))
        if settings.url and not are_of_use(found, settings):
            warn("run.useless_cookies", file=settings.cookie_file)


def _latest_of_kind(every: list[Run], is_check: bool) -> Run | None:
    return next((run for run in reversed(every) if run.settings.check == is_check), None)


def _say_what_is_left_behind(earlier: list[Run], run: Run) -> None:
    if like := _latest_of_kind(earlier, run.settings.check):
        names = merged(like.options, run.options).keys() - run.options.keys() - ONE_RUN - {"hooks_digest", "url_list"}
        if names:
            notice("run.not_carried_over", run=like.id, options=sorted(names))


def _reopen(database: Database, given: Options, unset: Collection[str] = (), retry_failed: bool = False) -> Run:
    run = runs.latest(database)
    _insist_on_same_site(database, run, given)
    if unknown := [url for url in given.get("url", ()) if url not in run.settings.url]:
        notice("run.keeps_start_urls", url=unknown[0])
    its_list = {"url_list": run.settings.url_list} if run.settings.url_list else {}
    options = saved_options.effective(database, run, its_list | given | {"url": run.settings.url}, unset)
    if "cookie_file" in given:
        _check_cookie_file(options)
    has_new_cookies = bool(given.keys() & _WITH_COOKIES)
    with database.transaction():
        return lifecycle.reopen(database, run, options, retry_failed, has_new_cookies)
