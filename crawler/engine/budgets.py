"""Keeps each suspected trap's account: what its pages yield, and how many have yielded nothing."""

from collections.abc import Container, Iterable

from crawler import urls
from crawler.model import Links, Result, link_kind
from crawler.policy import combinations, traps
from crawler.store.entry import Entry
from crawler.store.shapes import shape_id
from crawler.store.workspace import Workspace
from crawler.text import fingerprint

_DULL = 20  # pages of a shape in a row that say nothing new


class Budgets:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._shapes = workspace.shapes
        self._onward: set[int] = set()  # new URLs that only carry a sequence on, which is no news

    def barren(self, entry: Entry) -> float:
        return self._shapes[shape_id(entry.trap)].barren if entry.trap else 0.0

    def suspect_combinations(self, found: Iterable[tuple[Entry, Entry]]) -> None:
        """Takes new entries, each with its source. Unlike other traps, these show only beside the known URLs."""
        by_source: dict[int, tuple[Entry, list[Entry]]] = {}
        self._onward.clear()
        for entry, source in found:
            if entry.trap and entry.trap.startswith("sequence"):
                self._onward.add(entry.url_id)
            if source.depth > 1 and entry.role == source.role == "page" and not traps.is_evident(entry.trap):
                by_source.setdefault(source.url_id, (source, []))[1].append(entry)
        doubts = []
        for source, entries in by_source.values():
            words = combinations.words(source.url)
            if source.trap and traps.kind(source.trap) in ("filters", "path"):
                for entry in entries:
                    is_own_pager = "?" in entry.url and traps.kind(entry.trap or "") == "pager"
                    if not is_own_pager and combinations.is_akin(entry.url, words):
                        entry.trap = source.trap
            elif len(words) > 2 and (finer := [e for e in entries if combinations.refines(e.url, source.url, words)]):
                tried = {finer[len(finer) // 2].url, finer[-1].url}
                doubts.append((finer, [combinations.omissions(url) for url in tried]))
        if doubts:
            ids = {url_id for _, samples in doubts for sample in samples for _, _, url_id in sample}
            known = self._workspace.frontier.routes(ids)
            for finer, samples in doubts:
                if any(combinations.is_combination(sample, known) for sample in samples):
                    for entry in finer:
                        entry.trap = f"filters {traps.section(entry.url)}"

    def is_find(self, entry: Entry, source: Entry) -> bool:
        """Does this new entry show that its source was worth fetching? A calendar's empty days do not."""
        if not source.trap or entry.state != "queued" or entry.shape is None:
            return False
        return traps.is_find(entry.url, entry.trap, source.trap) and self._shapes[entry.shape].barren < _DULL

    def charge(self, read: list[tuple[Entry, Result]], fruitful: Container[int]) -> None:
        """`fruitful` are the pages that gave a new product or a find."""
        sayings = [self._sayings(entry, result, entry.url_id in fruitful) for entry, result in read]
        self._shapes.load(saying for pair in sayings for saying in pair if saying)
        for (entry, _), (in_shape, in_family) in zip(read, sayings, strict=True):
            if entry.shape is not None:
                shape = self._shapes[entry.shape]
                shape.barren = 0.0 if self._is_new(in_shape) else shape.barren + 1
            if entry.trap:
                family = self._shapes[shape_id(entry.trap)]
                if in_family is None:
                    family.barren, family.fetched = 0.0, 0
                else:
                    family.fetched += 1
                    family.barren = traps.spent(entry.trap, family.barren, self._is_new(in_family), family.fetched)
                entry.trap = None

    def _sayings(self, entry: Entry, result: Result, is_fruitful: bool) -> tuple[int | None, int | None]:
        """Ids for what the page says among those of its shape and of its family; None where that need not be asked."""
        in_shape = None if is_fruitful and result.sightings else fingerprint(f"{entry.shape} {result.gist}")
        if is_fruitful or not entry.trap:
            return in_shape, None
        said: object = result.gist
        if traps.kind(entry.trap) == "copies":
            said = result.content and result.content.text_hash
        elif not traps.is_evident(entry.trap) and result.links:
            said = result.gist, [each for each in _listed(entry.url, result.links) if each not in self._onward]
        return in_shape, fingerprint(f"{entry.trap} {said}")

    def _is_new(self, saying: int | None) -> bool:
        if saying is None:
            return True
        # What has been said is kept beside the shapes: a row for each saying, with the run that last heard it.
        record, run = self._shapes[saying], self._workspace.run.id
        is_new, record.gist = record.gist != run, run
        return is_new


def _listed(url: str, links: Links) -> list[int]:
    """The pages that a list leads to, apart from its own other pages."""
    place = url.partition("?")[0].rstrip("0123456789/")
    own_names = _names(url)
    return [
        target_id
        for target_id, target, code in zip(links.ids, links.urls, links.codes, strict=True)
        if link_kind(code) == "page"
        and (target.partition("?")[0].rstrip("0123456789/") != place or _names(target).isdisjoint(own_names))
        and not urls.carries_address(target)
    ]


def _names(url: str) -> set[str]:
    return {pair.partition("=")[0] for pair in url.partition("?")[2].split("&")}
