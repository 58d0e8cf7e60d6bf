"""Opening a state, and choosing one of its runs."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from crawler.errors import StateError, UsageError
from crawler.log import warn
from crawler.notices import Action
from crawler.store import runs
from crawler.store.database import Database
from crawler.store.runs import Run, no_crawl
from crawler.store.schema import open_database

State = str | os.PathLike[str] | None


def location(state: State) -> str:
    return os.fspath(state or os.environ.get("CRAWL_STATE") or "state")


@contextmanager
def reading(state: State) -> Iterator[Database]:
    """Opens a state for one unchanging view, also of a crawl that is running."""
    with closing(open_database(location(state))) as database, database.reading():
        yield database


@contextmanager
def occupied(state: State, create: bool = False, alone: bool = True) -> Iterator[Database]:
    """Opens a state for writing, with the crawl marked as running."""
    with closing(open_database(location(state), create)) as database:
        if not database.occupy(alone):
            then = Action("join" if database.is_shared else "status")
            raise StateError("database.in_use", state=database.name, then=then)
        yield database


def warn_if_no_map(run: Run) -> None:
    """Warns, for a command that shows a site's pages or links, if the run went only where the products are."""
    if run.settings.catalogue:
        option = "category" if run.settings.category else "catalogue"
        unset = [name for name in ("catalogue", "category") if run.options.get(name)]
        warn("site_map.only_products", run=run.id, option=option, then=Action("recrawl", unset=unset))


def chosen_run(database: Database, number: int | None, may_be_a_check: bool = False) -> Run:
    """Returns the run that was asked for, else the latest that has ended, else the one under way."""
    every = runs.every(database) if may_be_a_check else runs.of_products(database)
    if not every:
        raise no_crawl(database.name)
    ended = [run for run in every if run.has_ended]
    if number is None:
        run = (ended or [run for run in every if run.got_a_page] or every)[-1]
    else:
        run = runs.numbered(database, number)
    if number is None and not run.got_a_page:
        raise UsageError("chosen_run.no_page", state=database.name)
    if not run.has_ended:
        warn("chosen_run.unfinished", run=run.id)
    elif number is None and run is not every[-1]:
        warn("chosen_run.not_the_latest", run=run.id, latest=every[-1].id)
    return run
