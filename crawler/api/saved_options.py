"""Which saved settings a resume or a recrawl takes over. One machine's paths, proxy and code never go to another."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from crawler import hooks
from crawler.api import preflight
from crawler.config.settings import LOCAL, Options, flag, merged
from crawler.errors import UsageError
from crawler.log import notice
from crawler.store import machines
from crawler.store.database import Database
from crawler.store.runs import Run


def effective(database: Database, run: Run, given: Options, unset: Collection[str] = ()) -> Options:
    """Returns the given options over those of the run, checked."""
    inherited = {name: value for name, value in run.options.items() if name not in {*unset, "hooks_digest"}}
    if database.is_shared:
        if "hooks" in inherited and "hooks" not in given:
            insist_on_same_hooks(run, run.settings.hooks)
        if not machines.saved_the_settings(database):
            foreign = inherited.keys() & LOCAL - {"hooks"}
            inherited = {name: value for name, value in inherited.items() if name not in foreign}
            if dropped := foreign - given.keys():
                notice("Not taken over from another machine: %s.", ", ".join(sorted(map(flag, dropped))))
    with naming_saved_files(inherited, given):
        return preflight.checked(merged(inherited, given))


@contextmanager
def naming_saved_files(options: Options, given: Options) -> Iterator[None]:
    """Adds to an error about a saved file why it is wanted, and how to be rid of it."""
    try:
        yield
    except UsageError as error:
        for name in "csv", "xlsx", "hooks", "cookie_file", "cacert", "browser":
            if name in options and name not in given and options[name] in str(error):
                advice = f"name another, or drop it with --unset {flag(name)[2:]}"
                raise UsageError(f"{error} It is the saved {flag(name)}: {advice}.") from None
        raise


def insist_on_same_hooks(run: Run, path: str | None) -> None:
    """Refuses hooks that differ from the run's. It compares their text and runs none of it."""
    wanted, advice = run.settings.hooks_digest, "Name a copy on this machine with --hooks."
    if run.settings.hooks is None:
        if path:
            raise UsageError(f"Run {run.id} has no hooks, and all machines must run the same code. Leave out --hooks.")
        return
    if path is None:
        raise UsageError(f"Run {run.id} uses the hooks in {run.settings.hooks}. {advice}")
    try:
        found = hooks.digest(path)
    except UsageError as error:
        raise UsageError(f"{error} {advice}") from None
    if found != wanted:
        raise UsageError(f"The hooks in {path} differ from those of run {run.id}. {advice}")
