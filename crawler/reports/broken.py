"""Broken links: each target once, with a page that links to it and how many do."""

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from crawler.model.links import Links
from crawler.model.tasks import GONE_STATUSES, Cause, Role
from crawler.policy.scope import Patterns
from crawler.reports.fragments import missing_anchors
from crawler.reports.table import Table
from crawler.store import contents
from crawler.store.database import Database
from crawler.store.queries import dead_ends, graph
from crawler.store.queries.dead_ends import DeadEnd
from crawler.store.runs import Run

_TARGETS_IN_ONE_SCAN = 50_000


class Finding(NamedTuple):
    """A row of the broken table."""

    url: str
    verdict: str  # broken or unverified
    status: int | None
    reason: str
    found_on: str | None
    text: str | None
    pages: int


def broken(database: Database, run: Run) -> Table:
    return Table(list(Finding._fields), findings(database, run))


def findings(database: Database, run: Run) -> Iterator[Finding]:
    """Yields the broken and unverified targets of a run, by URL."""
    ignored = Patterns(run.settings.ignore)
    for finding in heapq.merge(_dead_links(database, run), _dead_fragments(database, run), key=itemgetter(0)):
        if not ignored.match(finding.url):
            yield finding


def is_broken(role: Role, cause: Cause, status: int | None) -> bool:
    """Says whether a visitor would surely meet the same failure. If not, the link is only unverified."""
    if cause in ("dns", "malformed", "soft-404") or (cause == "status" and status in GONE_STATUSES):
        return True
    if role == "external":
        return False
    if cause == "status":
        return status not in (None, 429)  # without a status, it was robots.txt that failed
    return cause in ("refused", "tls", "timeout", "connection", "redirect")


def _dead_links(database: Database, run: Run) -> Iterator[Finding]:
    every = dead_ends.dead_ends(database, run.id)
    while ends := {end.url_id: end for end in islice(every, _TARGETS_IN_ONE_SCAN)}:
        counts, witnesses = _who_links(database, run, ends)
        # No page links to a mere step in a redirect, or to a page that only an earlier run knew.
        listed = [end for end in ends.values() if counts[end.url_id] or end.in_sitemap or end.distance == 0]
        sources = {end.url_id: witnesses.get(end.url_id, end.found_on) or 0 for end in listed}
        names = contents.urls_by_id(database, set(sources.values()))
        for end in listed:
            source = sources[end.url_id]
            yield Finding(
                end.url,
                "broken" if is_broken(end.role, end.cause, end.status) else "unverified",
                end.status,
                f"redirects to {end.end}: {end.reason}" if end.end else end.reason,
                names.get(source),
                end.text if source == end.text_on else None,
                counts[end.url_id],
            )


def _who_links(database: Database, run: Run, ends: dict[int, DeadEnd]) -> tuple[Counter[int], dict[int, int]]:
    """Counts the pages that link to each, and names one: that whose link text is known, else the nearest."""
    wanted = set(ends)
    counts: Counter[int] = Counter()
    best: dict[int, tuple[bool, int, int]] = {}
    for source, distance, data in graph.link_lists(database, run.id):
        for target in wanted.intersection(Links.unpacked(data).ids):
            counts[target] += 1
            claim = source != ends[target].text_on, distance, source
            best[target] = min(claim, best.get(target, claim))
    return counts, {target: claim[-1] for target, claim in best.items()}


def _dead_fragments(database: Database, run: Run) -> Iterator[Finding]:
    if run.settings.fragments:
        for url, status, source, text, pages in dead_ends.sorted_misses(database, missing_anchors(database, run)):
            yield Finding(url, "broken", status, "the page has no such anchor", source, text, pages)
