"""What the run before saw on products' pages: the barcodes and trails that a feed lacks, and where the feed errs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from crawler import urls
from crawler.catalogue.identity import Evidence, is_same_model
from crawler.catalogue.resolve import contradicts_feed, divide
from crawler.store import observations, runs
from crawler.store.observations import Groups, Observed
from crawler.store.unit_of_work import UnitOfWork

_Known = list[Observed]  # all that a run held of one product, the most trusted first


@dataclass
class Recalled:
    """What is known of some products that a feed gives. Pages are named by their addresses."""

    carried: list[Observed] = field(default_factory=list)  # what their pages last said
    disputed: list[str] = field(default_factory=list)  # the feed cannot be believed without the page
    replaced: list[str] = field(default_factory=list)  # another product had the address, and a barcode


class EarlierRun:
    """The observations of the run before, for each site whose pages it read with the same settings."""

    def __init__(self, work: UnitOfWork) -> None:
        self._database = work.database
        before = runs.ended_before(work.database, work.run)
        self._run = before.id if before else None
        self._settings = work.run.settings
        self._former_settings = before.settings if before else self._settings

    def recall(self, fed: list[Evidence]) -> Recalled:
        """Finds a feed's products in the run before: at their addresses, or else by their ids and codes."""
        recalled = Recalled()
        fed = [each for each in fed if self._was_read_alike(each.page)]
        if self._run is None or not fed:
            return recalled
        at_place = _by_mark(observations.at(self._database, self._run, {each.page for each in fed}))
        now: defaultdict[str, list[Evidence]] = defaultdict(list)
        for each in fed:
            now[each.place].append(each)
        sought = []
        for each in fed:
            earlier = at_place.get(each.place, [])
            same = [known for known in earlier if _is_model_of(known, each)]
            if any(_is_disputed(known, now[each.place]) for known in earlier):
                recalled.disputed.append(each.page)
            if each.observation.is_tentative:
                # A variant comes after its product, which has been given the old barcodes already.
                if not same and _has_barcode(earlier):
                    recalled.disputed.append(each.page)
            elif same:
                recalled.carried += [page for known in same for page in _pages(known)]
            else:
                sought.append(each)
        self._recall_moved(self._run, sought, at_place, recalled)
        return recalled

    def unchanged(self, addresses: Iterable[str]) -> list[Observed]:
        """Returns all that was known of the products at these addresses, for a run that could not check them."""
        addresses = list(filter(self._was_read_alike, addresses))
        groups = observations.at(self._database, self._run, addresses) if self._run else {}
        kept = []
        for known in _products(groups):
            is_disputed = _is_disputed(known, [])
            fed = [each.carried() for each in known if each.evidence.is_feed]
            kept += [each._replace(is_disputed=is_disputed) for each in _pages(known) + fed]
        return kept

    def _was_read_alike(self, url: str) -> bool:
        site = urls.site(url)
        return self._former_settings.reading_at(site) == self._settings.reading_at(site)

    def _recall_moved(
        self, run: int, sought: list[Evidence], at_place: dict[str, list[_Known]], recalled: Recalled
    ) -> None:
        by_code = _by_mark(observations.like(self._database, run, sought)) if sought else {}
        for each in sought:
            alike = (known for code in _codes(each) for known in by_code.get(code, ()))
            if known := next((known for known in alike if _is_model_of(known, each)), None):
                recalled.carried += _readdressed(_pages(known), each)
                if _is_disputed(known, [each]):
                    recalled.disputed.append(each.page)
            elif _has_barcode(at_place.get(each.place, [])):
                recalled.replaced.append(each.page)


def _products(groups: Groups) -> Iterable[_Known]:
    for members in groups.values():
        observed = {(id(each.evidence.observation), each.evidence.url_id): each for each in members}
        for product in divide(each.evidence for each in members):
            yield [observed[id(each.observation), each.url_id] for each in product]


def _by_mark(groups: Groups) -> dict[str, list[_Known]]:
    """Returns the groups' products under each of their places and codes."""
    found = defaultdict(list)
    for known in _products(groups):
        marks = set()
        for each in known:
            marks |= {each.evidence.place, *_codes(each.evidence)}
        for mark in marks:
            found[mark].append(known)
    return found


def _codes(evidence: Evidence) -> list[str]:
    ids = [f"{evidence.site} id {value}" for value in sorted(evidence.ids)]
    return ids + [f"{evidence.site} sku {value}" for value in sorted(evidence.skus)]


def _has_barcode(products: list[_Known]) -> bool:
    return any(each.evidence.gtins for known in products for each in known)


def _is_model_of(known: _Known, now: Evidence) -> bool:
    return is_same_model([each.evidence for each in known], now)


def _is_disputed(known: _Known, fed_now: list[Evidence]) -> bool:
    """Did the page contradict the feed? If no feed was read then, today's stands in for it."""
    if any(each.is_disputed for each in known):
        return True
    then = [each.evidence for each in known]
    if all(each.is_feed for each in then):
        return False
    if any(each.is_feed for each in then):
        return contradicts_feed(then)
    pages = [each for each in then if not each.is_carried]
    pages = pages or [Evidence(each.observation, each.url_id, each.url) for each in then]
    return contradicts_feed(pages + fed_now)


def _pages(known: _Known) -> list[Observed]:
    """Returns what each of the product's pages last said."""
    pages = [each for each in known if each.evidence.observation.kind == "page"]
    latest: dict[int, Observed] = {}
    for each in sorted(pages, key=lambda each: (each.evidence.is_carried, -each.evidence.fetched_at)):
        latest.setdefault(each.evidence.url_id, each)
    return [each.carried() for each in pages if latest[each.evidence.url_id] is each]


def _readdressed(pages: list[Observed], now: Evidence) -> list[Observed]:
    """Puts the product's own page at its new address, where later runs will look for it."""
    own = next((each for each in pages if each.evidence.market == now.market), None)
    if own is None:
        return pages
    moved = Evidence(own.evidence.observation, urls.url_id(now.page), now.page, own.evidence.fetched_at, True)
    return [Observed(own.id, moved), *(each for each in pages if each is not own)]
