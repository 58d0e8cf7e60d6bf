"""Decides whether a URL is queued or skipped, and where in the queue it goes."""

from collections.abc import Iterable

from crawler import urls
from crawler.engine.budgets import Budgets
from crawler.engine.robots_gate import RobotsGate
from crawler.model.tasks import Cause, Problem, Result, Role
from crawler.policy import priority, traps
from crawler.policy.file_kinds import kind_by_name
from crawler.policy.scope import OUTSIDE, Scope
from crawler.policy.shapes import shape
from crawler.store import contents
from crawler.store.entry import UNREACHED, Entry
from crawler.store.shapes import shape_id
from crawler.store.unit_of_work import UnitOfWork


class Admission:
    def __init__(self, work: UnitOfWork, gate: RobotsGate | None) -> None:
        """Without a gate, robots.txt has its say only at the claim."""
        self._work = work
        self._settings = work.run.settings
        self._gate = gate
        self.budgets = Budgets(work)
        self._moved_to: list[str] = []
        self._scope = Scope(self._settings)

    @property
    def scope(self) -> Scope:
        if self._moved_to != self._work.run.moved_to:
            self._moved_to = list(self._work.run.moved_to)
            self._scope = Scope(self._settings, self._moved_to)
        return self._scope

    def prepare(self, entries: list[Entry]) -> None:
        """Reads in one go what judging these will need."""
        self._work.hosts.load(entry.host for entry in entries)
        shapes = [entry.shape for entry in entries if entry.shape is not None]
        self._work.shapes.load(shapes + [shape_id(entry.trap) for entry in entries if entry.trap])

    def judge(self, entry: Entry, depth: int | None = None) -> None:
        """`depth` stands in for the entry's own, which is unknown at the start of a recrawl."""
        if depth is None:
            depth = 1 if entry.distance > UNREACHED else entry.depth  # where a known page has moved to
        if problem := self._objection(entry, depth) or self.late_objection(entry):
            entry.skip(problem)
        else:
            entry.place(self.rank(entry))
            self._work.queue(entry)

    def require(self, addresses: Iterable[str], role: Role = "page") -> list[Entry]:
        """Queues these URLs first, whatever their families and --catalogue say, and returns their entries.

        The user's filters and robots.txt still apply. A URL that the run has fetched is not fetched again.
        """
        wanted = {urls.url_id(url): url for url in addresses}
        known = self._work.frontier.load(wanted)
        contents.add_urls(self._work.database, wanted)
        entries = [known.get(url_id) or new_entry(url, url_id, role) for url_id, url in wanted.items()]
        self.prepare(entries)
        for entry in entries:
            self._work.frontier.add(entry)
            entry.require()
            if entry.state in ("queued", "skipped"):
                self.judge(entry, None if entry.distance < UNREACHED else 1)
        return entries

    def judge_skipped(self, *causes: Cause) -> None:
        """Judges again every URL that was skipped for one of these causes."""
        for entries in self._work.frontier.skipped_for(list(causes)):
            self.prepare(entries)
            for entry in entries:
                self.judge(entry, None if entry.distance < UNREACHED else 1)

    def learn(self, read: list[tuple[Entry, Result]], gave_new_product: set[int]) -> None:
        """Counts what these pages yielded, once their links have been applied."""
        self.budgets.charge(read, gave_new_product)

    def late_objection(self, entry: Entry) -> Problem | None:
        """What may have changed while the URL was queued."""
        if self._gate and (problem := self._gate.objection(entry.address)):
            return problem
        if (
            entry.trap
            and not entry.required
            and (problem := traps.objection(entry.trap, self.budgets.barren(entry), entry.url))
        ):
            return None if self.scope.insists_on(entry.url) else problem
        return None

    def rank(self, entry: Entry) -> int:
        if entry.is_start or entry.role == "feed" or entry.required:
            return priority.FIRST
        if entry.role == "sitemap":
            return priority.FIRST + 1
        learnt = self._work.shapes[entry.shape].rank if entry.shape is not None else None
        is_suspect = traps.goes_last(entry.trap, self.budgets.barren(entry)) and not priority.is_productive(learnt)
        if entry.role != "page" or is_suspect:
            return priority.LAST
        return priority.rank(self._settings.order, entry.url, entry.depth, entry.promising, learnt)

    def _objection(self, entry: Entry, depth: int) -> Problem | None:
        if self._settings.products_only and not (entry.promising or entry.required):
            return Problem("products-only", "no known product page, and --products-only is set")
        if entry.is_start or (entry.role == "sitemap" and len(entry.url) <= urls.MAX_LENGTH):
            return None
        if entry.role != "page":
            return self.scope.objection(entry.url, None)
        if not self.scope.holds(entry.url):
            return OUTSIDE
        if kind_by_name(entry.url) != "page" and not self.scope.insists_on(entry.url):
            return Problem("document", "a file, not a page")
        return self.scope.objection(entry.url, depth)


def new_entry(url: str, url_id: int, role: Role = "page") -> Entry:
    """Returns the entry of a URL that no link has led to."""
    return Entry(url, url_id, urls.site(url), role, shape=shape_id(shape(url)) if role == "page" else None)
