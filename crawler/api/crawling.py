"""Starting, resuming and repeating a crawl."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from crawler import urls
from crawler.api import preflight
from crawler.api.opening import State, occupied
from crawler.api.resources import saved_options
from crawler.api.session import OnProgress, Session
from crawler.config.cookie_file import read_cookie_file
from crawler.config.options import run_options
from crawler.config.settings import ONE_RUN, Options, Settings, flag, merged
from crawler.engine import lifecycle
from crawler.errors import UsageError
from crawler.fetch.credentials import are_of_use
from crawler.log import log, notice
from crawler.model import Status
from crawler.reports.summary import site_name
from crawler.stop import Stop
from crawler.store import runs
from crawler.store.database import Database
from crawler.store.runs import Run


def start(
    url: str | Sequence[str] | None = None,
    *,
    state: State = None,
    resume: bool = False,
    restart: bool = False,
    progress: OnProgress = None,
    stop: Stop | None = None,
    **options: Any,
) -> Status:
    """Begins a run, as `crawl start` does. `options` are the command's, with underscores."""
    return start_with(run_options({"url": url or None, **options}), state, resume, restart, progress, stop)


def resume(
    *,
    state: State = None,
    retry_failed: bool = False,
    progress: OnProgress = None,
    stop: Stop | None = None,
    **options: Any,
) -> Status:
    """Continues the latest run with its saved settings, which `options` replace."""
    given = run_options(options)
    with occupied(state) as database:
        run = _reopen(database, given, retry_failed)
        return Session(database, state, progress, stop).crawl(run, "Resuming")


def recrawl(*, state: State = None, progress: OnProgress = None, stop: Stop | None = None, **options: Any) -> Status:
    """Begins the next run with the saved settings, or continues a paused one."""
    given = run_options(options)
    with occupied(state) as database:
        session, last = Session(database, state, progress, stop), runs.latest(database)
        if last.state == "open" and last.got_a_page:
            return session.crawl(_reopen(database, given), "Resuming")
        _insist_on_same_site(database, last, given)
        every = runs.every(database)
        # A link check in between must not cost a weekly crawl its settings.
        crawl = next((run for run in reversed(every) if not run.settings.check), last)
        saved = saved_options(database, crawl, given)
        inherited = {name: value for name, value in saved.items() if name not in ONE_RUN}
        settled = preflight.checked(merged(inherited, given))
        with database.transaction():
            run = lifecycle.begin(database, settled, _make_way(database, every, given, restart=False))
        return session.crawl(run, "Recrawling")


def start_with(
    given: Options, state: State, resume: bool, restart: bool, progress: OnProgress, stop: Stop | None
) -> Status:
    if resume and restart:
        raise UsageError("Give either --resume or --restart, not both.")
    if "url" not in given and not resume:
        raise UsageError("Name the site to crawl, as in: crawl start https://shop.example")
    settled = preflight.checked(given)
    _check_cookie_file(settled)
    with occupied(state, create="url" in given) as database:
        session, every = Session(database, state, progress, stop), runs.every(database)
        holds_crawl = any(run.got_a_page or run.settings.url == given.get("url") for run in every)
        if resume and (holds_crawl or "url" not in given):
            return session.crawl(_reopen(database, given), "Resuming")
        with database.transaction():
            before = _make_way(database, every, given, restart)
            run = lifecycle.begin(database, settled, before)
        if before and (dropped := _dropped(before.options, settled)):
            notice("Not carried over from run %d: %s. Give them again to have them.", before.id, ", ".join(dropped))
        return session.crawl(run, "Crawling")


def _make_way(database: Database, every: list[Run], given: Options, restart: bool) -> Run | None:
    """Returns the run that the new one follows."""
    if every and not every[-1].got_a_page:
        runs.delete(database, every.pop())
    if not every:
        return None
    last = every[-1]
    _insist_on_same_site(database, last, given)
    if last.state == "open":
        if not restart:
            raise UsageError(
                f"Run {last.id} of {site_name(last)} is paused. Continue it with crawl resume,"
                " or add --restart to give it up and begin another."
            )
        last.state = "abandoned"
        runs.save(database, last)
    return last


def _insist_on_same_site(database: Database, run: Run, given: Options) -> None:
    sites = {*map(urls.site, run.settings.url), *run.moved_to}
    if "url" in given and sites.isdisjoint(map(urls.site, given["url"])):
        raise UsageError(f"{database.name} holds a crawl of {site_name(run)}. Give another site its own --state.")


def _check_cookie_file(options: Options) -> None:
    settings = Settings(**options)
    if settings.cookie_file:
        found = read_cookie_file(Path(settings.cookie_file))
        if settings.url and not are_of_use(found, settings):
            log.warning("The cookies in %s have expired or are for other sites.", settings.cookie_file)


def _dropped(before: Options, now: Options) -> list[str]:
    kept = merged(before, now).keys() - now.keys() - ONE_RUN - {"hooks_digest", "check"}
    return sorted(map(flag, kept))


def _reopen(database: Database, given: Options, retry_failed: bool = False) -> Run:
    run = runs.latest(database)
    _insist_on_same_site(database, run, given)
    if unknown := [url for url in given.get("url", ()) if url not in run.settings.url]:
        notice("The run keeps its start URLs; %s is not added.", unknown[0])
    options = preflight.checked(merged(saved_options(database, run, given), given) | {"url": run.settings.url})
    if "cookie_file" in given:
        _check_cookie_file(options)
    with database.transaction():
        return lifecycle.reopen(database, run, options, retry_failed, bool(given.keys() & {"cookie", "cookie_file"}))
