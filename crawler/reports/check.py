"""The verdict of a link check: what is broken, and whether the whole site was seen."""

from collections import Counter
from dataclasses import dataclass

from crawler.reports.broken import is_broken
from crawler.store.database import Database
from crawler.store.hosts import Hosts
from crawler.store.queries import dead_ends, outcomes
from crawler.store.runs import Run

# The user or the site asked for these to be left alone, so they do not make a check partial.
_BY_CHOICE = ("ignore", "exclude", "include", "hook", "robots", "action", "scope")
_MOST_REASONS = 20


@dataclass
class Verdict:
    """What a check found, and what it did not see."""

    run: int
    state: str  # the run's: finished, limited or open
    broken: int
    unverified: int
    checked: dict[str, int]  # URLs by role: page, asset and, if they were wanted, external
    left_alone: Counter[str]  # URLs by reason
    unseen: Counter[str]  # likewise, those that make the check partial
    queued: int
    lost_hosts: dict[str, str]  # each with the reason
    cut_short: int  # pages that were read only in part
    unrendered: int  # pages to which scripts may add links

    @property
    def is_partial(self) -> bool:
        return self.state != "finished" or bool(self.unseen or self.cut_short)

    @property
    def exit_code(self) -> int:
        return 1 if self.broken else 3 if self.is_partial else 0


def judge(database: Database, run: Run, verdicts: Counter[str]) -> Verdict:
    """Returns the verdict on a run. `verdicts` counts its findings, broken and unverified."""
    left_alone: Counter[str] = Counter()
    unseen: Counter[str] = Counter()
    for group in dead_ends.unread(database, run.id):
        if group.state == "skipped" or not is_broken(group.role, group.cause, group.status):
            reasons = left_alone if group.cause in _BY_CHOICE else unseen
            is_named = group.reason in reasons or len(reasons) < _MOST_REASONS
            reasons[group.reason if is_named else "other reasons"] += group.size
    remarks = outcomes.remarks(database, run.id)
    roles = ["page", "asset"] + ["external"] * run.settings.external
    return Verdict(
        run=run.id,
        state=run.state,
        broken=verdicts["broken"],
        unverified=verdicts["unverified"],
        checked={role: _done(run, role) for role in roles},
        left_alone=left_alone,
        unseen=unseen,
        queued=run.unfinished,
        lost_hosts=lost_hosts(database),
        cut_short=remarks.cut_short,
        unrendered=remarks.shells if run.settings.render == "never" else 0,
    )


def lost_hosts(database: Database) -> dict[str, str]:
    """Returns the hosts that the crawl gave up on, each with the reason."""
    return {host.name: why for host in Hosts(database).every() if (why := host.health.given_up)}


def _done(run: Run, role: str) -> int:
    return sum(run.tally[f"{role} {state}"] for state in ("ok", "kept", "redirect", "failed"))
