"""Keeps each suspected trap's account: what its pages yield, and how many have yielded nothing."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from crawler import urls
from crawler.model.links import Links, link_kind
from crawler.model.tasks import Result
from crawler.packing import fingerprint
from crawler.policy import combinations, traps
from crawler.store.entry import Entry
from crawler.store.shapes import shape_id
from crawler.store.unit_of_work import UnitOfWork

_DULL = 20  # pages of a shape in a row that say nothing new
_SAMPLES = 2  # of the links that resemble their page; one could be a combination by chance


class Budgets:
    def __init__(self, work: UnitOfWork) -> None:
        self._work = work
        self._shapes = work.shapes
        # By source: the new URLs that were no finds, and how many of them are of a shape that says nothing.
        self._duds: defaultdict[int, set[int]] = defaultdict(set)
        self._dull: Counter[int] = Counter()

    def barren(self, entry: Entry) -> float:
        return self._shapes[shape_id(entry.trap)].barren if entry.trap else 0.0

    def suspect_combinations(self, found: Iterable[tuple[Entry, Entry]]) -> None:
        """Takes new entries, each with its source. Unlike other traps, these show only beside the known URLs."""
        by_source: dict[int, tuple[Entry, list[Entry]]] = {}
        for entry, source in found:
            if source.depth > 1 and entry.role == "page" and not traps.is_evident(entry.trap):
                by_source.setdefault(source.url_id, (source, []))[1].append(entry)
        doubts = []
        for source, entries in by_source.values():
            least = 1 if traps.is_evident(source.trap) else _SAMPLES
            if len(entries) < least or (source.shape and self._shapes[source.shape].with_products):
                continue
            if len(akin := sorted(_akin(entries, source), key=lambda entry: -len(entry.url))) >= least:
                doubts.append((akin, [combinations.choices(entry.url) for entry in akin[:_SAMPLES]]))
        ids = {choice[-1] for _, samples in doubts for sample in samples for choice in sample}
        known = self._work.frontier.routes(ids)
        for akin, samples in doubts:
            if all(combinations.is_combination(sample, known) for sample in samples):
                for entry in akin:
                    entry.trap = f"filters {traps.section(entry.url)}"

    def is_find(self, entry: Entry, source: Entry) -> bool:
        """Does this new entry show that its source was worth fetching? A calendar's empty days do not."""
        if not source.trap or entry.state != "queued" or entry.shape is None:
            return False
        if traps.is_find(entry.url, entry.trap, source.trap):
            if self._shapes[entry.shape].barren < _DULL:
                return True
            self._dull[source.url_id] += 1
        self._duds[source.url_id].add(entry.url_id)
        return False

    def charge(self, read: list[tuple[Entry, Result]], fruitful: Container[int]) -> None:
        """`fruitful` are the pages that gave a new product or a find."""
        sayings = [self._sayings(entry, result, entry.url_id in fruitful) for entry, result in read]
        self._work.sayings.load(saying for pair in sayings for saying in pair if saying)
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
                    barren = family.barren + self._dull[entry.url_id]  # the pages that it brings in cost as it does
                    family.barren = traps.spent(entry.trap, barren, self._is_new(in_family), family.fetched)
                entry.trap = None
        self._duds.clear()
        self._dull.clear()

    def _sayings(self, entry: Entry, result: Result, is_fruitful: bool) -> tuple[int | None, int | None]:
        """Ids for what the page says among those of its shape and of its family; None where that need not be asked."""
        in_shape = None if is_fruitful and result.products else fingerprint(f"{entry.shape} {result.gist}")
        if is_fruitful or not entry.trap:
            return in_shape, None
        said: object = result.gist
        if traps.kind(entry.trap) == "copies":
            said = result.content and result.content.text_hash
        elif not traps.is_evident(entry.trap) and result.links:
            duds = self._duds[entry.url_id] if traps.kind(entry.trap) == "sequence" else ()
            said = result.gist, [target for target in _listed(entry.url, result.links) if target not in duds]
        return in_shape, fingerprint(f"{entry.trap} {said}")

    def _is_new(self, saying: int | None) -> bool:
        if saying is None:
            return True
        record, run = self._work.sayings[saying], self._work.run.id
        is_new, record.run = record.run != run, run
        return is_new


def _akin(entries: list[Entry], source: Entry) -> list[Entry]:
    """`traps.family` has already told a list's own long pager from its filters."""
    words = combinations.words(source.url)
    return [
        entry
        for entry in entries
        if combinations.is_akin(entry.url, words) and not ("?" in entry.url and traps.kind(entry.trap or "") == "pager")
    ]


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
