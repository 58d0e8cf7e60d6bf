"""Applying changed selectors to a run that is stored."""

from collections.abc import Callable
from typing import Any

from crawler.api import saved_options
from crawler.api.state import State, occupied
from crawler.config.options import run_options
from crawler.config.settings import Options
from crawler.engine import products
from crawler.engine.rereading import Rereader
from crawler.errors import UsageError
from crawler.log import notice, warn
from crawler.model.status import Status
from crawler.notices import Action
from crawler.reports.summary import status_of
from crawler.store import lineage, runs
from crawler.store.database import Database
from crawler.store.queries import completeness
from crawler.store.runs import Run
from crawler.store.unit_of_work import UnitOfWork

_APPLIED = "field", "collect", "currency", "hooks"
_UNUSED = "csv", "cacert"  # so their files need not exist


def reextract(
    *, state: State = None, run: int | None = None, progress: Callable[[int, int], object] | None = None, **options: Any
) -> Status:
    """Reads the products of a run again from its stored pages, all or nothing, and saves the options with it.

    `progress` gets the number of pages done and of all pages. Of `options`, field, collect, currency and hooks apply.
    """
    given = {name: value for name, value in run_options(options).items() if name in _APPLIED}
    with occupied(state) as database, database.transaction():
        former = _chosen(database, run)
        chosen = _apply(database, former, given)
        rereader = Rereader(UnitOfWork(database, chosen), former.settings.reader)
        counts = rereader.read_all(lambda done: progress and progress(done, chosen.pages_read))
        for later in runs.every(database):
            if later.id >= chosen.id and later.has_ended:
                lineage.record(database, later)
                products.keep_unchecked(UnitOfWork(database, later))
                runs.set_findings(database, later, completeness.findings(database, later))
                runs.save(database, later)
            elif later.id > chosen.id and not later.got_a_page:  # the next recrawl takes its settings from this one
                _apply(database, later, given)
    now, before = chosen.tally["products"], former.tally["products"]
    notice("reextract.done", pages=counts["read"], run=chosen.id, products=now, before=before)
    if counts["feed"]:
        warn("reextract.feed_left_out", then=Action("recrawl"))
    if counts["left"]:
        warn("reextract.no_copy", pages=counts["left"])
    if counts["hook error"]:
        warn("reextract.hook_errors", pages=counts["hook error"], then=Action("why", "URL"))
    return status_of(chosen, is_running=False)


def _apply(database: Database, run: Run, given: Options) -> Run:
    unused = {name: run.options[name] for name in _UNUSED if name in run.options}
    options = saved_options.effective(database, run, given, unset=_UNUSED, sends_requests=False)
    return runs.set_options(database, run, unused | options)


def _chosen(database: Database, number: int | None) -> Run:
    if number is None:
        read = [run for run in runs.of_products(database) if run.got_a_page]
        run = read[-1] if read else runs.latest(database)
    else:
        run = runs.numbered(database, number)
    if not runs.has_stored_pages(database, run):
        raise UsageError("reextract.no_pages", run=run.id, then=Action("recrawl", keep_html=True))
    return run
