"""Decides whether a URL is queued or skipped, and where in the queue it goes."""

from crawler import urls
from crawler.engine.budgets import Budgets
from crawler.engine.robots_gate import RobotsGate
from crawler.model.tasks import Problem
from crawler.policy import priority, traps
from crawler.policy.file_kinds import kind_by_name
from crawler.policy.scope import OUTSIDE, Scope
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
            entry.move("skipped", problem)
        else:
            entry.rank = self.rank(entry)
            self._work.queue(entry)

    def late_objection(self, entry: Entry) -> Problem | None:
        """What may have changed while the URL was queued."""
        if self._gate and (problem := self._gate.objection(entry.address)):
            return problem
        if entry.trap and (problem := traps.objection(entry.trap, self.budgets.barren(entry), entry.url)):
            return None if self.scope.insists_on(entry.url) else problem
        return None

    def rank(self, entry: Entry) -> int:
        if entry.is_start or entry.role == "sitemap":
            return priority.FIRST + (entry.role == "sitemap")
        learnt = self._work.shapes[entry.shape].rank if entry.shape is not None else None
        is_suspect = traps.goes_last(entry.trap, self.budgets.barren(entry)) and not priority.is_productive(learnt)
        if entry.role != "page" or is_suspect:
            return priority.LAST
        return priority.rank(self._settings.order, entry.url, entry.depth, entry.promising, learnt)

    def _objection(self, entry: Entry, depth: int) -> Problem | None:
        if self._settings.products_only and not entry.promising:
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
