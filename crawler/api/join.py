"""Adding this machine to a run in PostgreSQL."""

from typing import Unpack

from crawler.api import preflight
from crawler.api.saved_options import insist_on_same_hooks
from crawler.api.session import OnProgress, Session
from crawler.api.state import State, location, occupied
from crawler.config.keywords import RunOptions
from crawler.config.options import run_options
from crawler.config.settings import LOCAL, Settings, flag
from crawler.engine import products
from crawler.errors import UsageError
from crawler.log import notice
from crawler.model.status import Status
from crawler.stop import Stop
from crawler.store import runs
from crawler.store.unit_of_work import UnitOfWork


def join(
    *, state: State = None, progress: OnProgress = None, stop: Stop | None = None, **options: Unpack[RunOptions]
) -> Status:
    """Works on the latest run beside other machines, with its settings. `options` name this machine's resources.

        crawler.join(state="postgresql://crawl@db.example/shop", workers=4)

    Raises UsageError for a state that is not in PostgreSQL, and for options or hooks that differ from the run's.
    Otherwise it raises as `start` does.
    """
    given = run_options(options)
    own = {name: value for name, value in given.items() if name in LOCAL}
    if "://" not in location(state):
        raise UsageError("Only a crawl in PostgreSQL can be joined. Name it with --state postgresql://...")
    with occupied(state, alone=False) as database:
        run = runs.latest(database)
        # The config file that began the run may be given again, so a setting that agrees is no fault.
        if other := [name for name in given if name not in own and given[name] != run.settings.value(name)]:
            raise UsageError(
                f"A machine joins with the run's settings, and {flag(other[0])} differs from them."
                " To change them, stop all machines and resume the run with the new ones."
            )
        effective = {name: value for name, value in run.options.items() if name not in LOCAL} | own
        if run.state == "open":
            insist_on_same_hooks(run, own.get("hooks"))
            effective = preflight.checked(effective)
            if missing := [flag(name) for name in ("proxy", "cacert") if name in run.options and name not in own]:
                notice("The run was set up with %s; this machine has been given none.", " and ".join(missing))
            work = UnitOfWork(database, run)
            with work.transaction():
                products.note_release(work)
        return Session(database, state, progress, stop).crawl(run, "Joining", Settings.of(effective))
