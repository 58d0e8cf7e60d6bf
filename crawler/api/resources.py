"""What belongs to one machine: its paths, its proxy, its code. A shared database must not hand these to another."""

from crawler import hooks
from crawler.config.settings import LOCAL, Options, flag
from crawler.errors import UsageError
from crawler.log import notice
from crawler.store import machines
from crawler.store.database import Database
from crawler.store.runs import Run


def saved_options(database: Database, run: Run, given: Options) -> Options:
    """Those of the run's options that a resume or recrawl on this machine may inherit."""
    if not database.is_shared:
        return run.options
    if run.settings.hooks and "hooks" not in given:
        insist_on_same_hooks(run, run.settings.hooks)
    if machines.saved_the_settings(database):
        return run.options
    foreign = run.options.keys() & LOCAL - {"hooks"}
    if dropped := foreign - given.keys():
        notice("Not taken over from another machine: %s.", ", ".join(sorted(map(flag, dropped))))
    return {name: value for name, value in run.options.items() if name not in foreign}


def insist_on_same_hooks(run: Run, path: str | None) -> None:
    """Compares the text and runs none of it."""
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
