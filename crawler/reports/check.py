"""The verdict of `crawl check`: what is broken, and whether the whole site was seen."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from crawler.reports.broken import Finding, is_broken
from crawler.store.database import Database
from crawler.store.hosts import Hosts
from crawler.store.queries import dead_ends, outcomes
from crawler.store.runs import Run
from crawler.text import counted

# The user or the site asked for these to be left alone, so they do not make a check partial.
_BY_CHOICE = ("ignore", "exclude", "include", "hook", "robots", "action", "scope")
_MOST_REASONS = 20


@dataclass
class Verdict:
    broken: int
    unverified: int
    checked: str  # what was requested, in words
    left_alone: list[str]
    gaps: list[str]  # why a part of the site was not seen

    @property
    def exit_code(self) -> int:
        return 1 if self.broken else 3 if self.gaps else 0

    def lines(self) -> list[str]:
        found = f"{self.broken:,} broken" if self.broken else "none broken"
        lines = [f"Checked {self.checked}: {found}{f', {self.unverified:,} unverified' if self.unverified else ''}."]
        lines += [f"  Not checked: {note}" for note in self.left_alone]
        if self.gaps:
            lines += ["The check saw only part of the site, so it cannot pass:", *(f"  {gap}" for gap in self.gaps)]
        return lines


def judge(database: Database, run: Run, verdicts: Counter[str]) -> Verdict:
    left_alone: Counter[str] = Counter()
    unseen: Counter[str] = Counter()
    for group in dead_ends.unread(database, run.id):
        if group.state == "skipped" or not is_broken(group.role, group.cause, group.status):
            reasons = left_alone if group.cause in _BY_CHOICE else unseen
            is_named = group.reason in reasons or len(reasons) < _MOST_REASONS
            reasons[group.reason if is_named else "other reasons"] += group.size
    remarks, gaps, notes = outcomes.remarks(database, run.id), _in_words(unseen), _in_words(left_alone)
    if run.state != "finished":
        why = "the check reached its limit" if run.state == "limited" else "the check ended early"
        gaps = [f"{counted(run.unfinished, 'URL')}: still queued when {why}", *abandoned_hosts(database), *gaps]
    if remarks.cut_short:
        gaps.append(f"{counted(remarks.cut_short, 'page')}: read only in part")
    if remarks.shells and run.settings.render == "never":
        notes.append(f"any links that scripts add to {counted(remarks.shells, 'nearly empty page')}; see --render")
    if not run.settings.external:
        notes.append("links to other sites; --external checks them")
    return Verdict(verdicts["broken"], verdicts["unverified"], _checked(run), notes, gaps)


def abandoned_hosts(database: Database) -> list[str]:
    return [f"gave up on {host.name}: {why}" for host in Hosts(database).every() if (why := host.health.given_up)]


def describe(finding: Finding) -> Iterator[str]:
    yield f"{finding.verdict:<11} {finding.url}"
    yield f"{'':<11} {finding.reason}"
    if finding.found_on:
        text = f' as "{finding.text}"' if finding.text else ""
        others = f", and on {counted(finding.pages - 1, 'other page')}" if finding.pages > 1 else ""
        yield f"{'':<11} on {finding.found_on}{text}{others}"


def _in_words(reasons: Counter[str]) -> list[str]:
    return [f"{counted(count, 'URL')}: {reason}" for reason, count in reasons.most_common()]


def _checked(run: Run) -> str:
    nouns = {"page": "page", "asset": "asset"} | ({"external": "external link"} if run.settings.external else {})
    *rest, last = (
        counted(sum(run.tally[f"{role} {state}"] for state in ("ok", "kept", "redirect", "failed")), noun)
        for role, noun in nouns.items()
    )
    return f"{', '.join(rest)} and {last}"
