"""Links in, frontier entries out: adds the new URLs, and finds each URL's shortest path."""

from dataclasses import dataclass
from operator import add

from crawler import urls
from crawler.engine.admission import Admission
from crawler.engine.routes import NEEDS_NO_ROUTE, RouteMemory, route
from crawler.model.links import LinkKind, Links, link_kind
from crawler.model.tasks import VETO, Problem, Result, Role
from crawler.policy import traps
from crawler.policy.file_kinds import kind_by_name
from crawler.policy.retry import MAX_REDIRECTS
from crawler.policy.shapes import shape
from crawler.store import contents
from crawler.store.entry import CLICK, UNREACHED, Entry
from crawler.store.frontier import Route
from crawler.store.shapes import shape_id
from crawler.store.unit_of_work import UnitOfWork
from crawler.text import clean

_SETTLED_AT_ONCE = 200


@dataclass(slots=True)
class Offer:
    """One link that may be news to the frontier."""

    source: Entry
    target: int
    kind: LinkKind
    distance: int
    url: str = ""  # looked up if the link was read back from the state
    text: str | None = None
    promising: bool = False
    boost: float = 0.0
    vetoed: bool = False
    is_redirect: bool = False
    memo: int | None = None  # its mark in the memory of routes


class Discovery:
    def __init__(self, work: UnitOfWork, admission: Admission) -> None:
        self._work = work
        self._frontier = work.frontier
        self._settings = work.run.settings
        self._admission = admission
        self._offers: list[Offer] = []
        self._memory = RouteMemory()
        self._remembered_scope = admission.scope

    def record(self, answered: list[tuple[Entry, Result]], gave_new_product: set[int]) -> None:
        """Follows the links of the entries that a turn has recorded, and counts what each has yielded."""
        read = [(entry, result) for entry, result in answered if entry.state == "ok" and result.content]
        for entry, result in answered:
            if entry.state == "ok" and result.links:
                self.follow(entry, result.links)
        self._admission.learn(read, gave_new_product | self.apply())

    def follow(self, source: Entry, links: Links) -> None:
        if self._remembered_scope is not self._admission.scope:
            self._memory, self._remembered_scope = RouteMemory(), self._admission.scope
        ids, codes = links.ids, links.codes
        if source.role == "sitemap":
            distance, news = CLICK + 1, list(range(len(ids)))  # one click, but behind a link on a start page
        else:
            distance = min(UNREACHED, (source.depth + 1) * CLICK)
            news = self._memory.news(map(add, ids, codes), route(distance, source.url_id))
        for n in news:
            target, kind = ids[n], link_kind(codes[n])
            offer = Offer(source, target, kind, source.distance + 1 if kind == "sitemap" else distance)
            is_on_page = source.role != "sitemap"  # a sitemap gives no text, so a page's link must still be heard
            offer.memo = target + codes[n] if is_on_page else None
            if links.urls:
                offer.url, offer.vetoed = links.urls[n], target in links.vetoed
                offer.text = links.texts[n] if is_on_page else None
                offer.promising = target in links.tiles and not self._settings.products_only
                offer.boost = links.boosts.get(target, 0.0)
            self._offers.append(offer)

    def follow_redirect(self, source: Entry, target: int, url: str = "") -> None:
        kind: LinkKind = "sitemap" if source.role == "sitemap" else "page" if source.role == "page" else "document"
        self._offers.append(
            Offer(
                source, target, kind, source.distance + 1, url, None, source.promising, source.boost, is_redirect=True
            )
        )

    def follow_stored_links(self) -> bool:
        """Follows the stored links of some pages that have come nearer or were not downloaded. False if none has."""
        entries = self._frontier.with_pending_links(_SETTLED_AT_ONCE)
        stored = self._frontier.visits([entry.id for entry in entries if entry.id and entry.state == "ok"])
        lists = contents.blobs_by_id(self._work.database, [each.content.links or 0 for each in stored.values()])
        for entry in entries:
            if entry.depth > entries[0].depth and entries[0].state == "ok":
                break  # the nearer ones may yet bring this one nearer
            entry.set_links_pending(False)
            if entry.state == "redirect" and entry.redirect_to:
                self.follow_redirect(entry, entry.redirect_to)
            elif entry.id in stored and (blob := stored[entry.id].content.links):
                self.follow(entry, Links.unpacked(lists[blob]))
        self.apply()
        return bool(entries)

    settle = follow_stored_links

    def apply(self) -> set[int]:
        """Carries out what `follow` gathered. Returns the sources that led to something worth having."""
        offers, self._offers = self._offers, []
        known = self._frontier.routes({offer.target for offer in offers if self._may_get_row(offer.kind)})
        unknown = [offer for offer in offers if offer.target not in known]
        contents.add_urls(self._work.database, {offer.target: offer.url for offer in unknown if offer.url})
        nameless = [offer for offer in unknown if not offer.url and self._may_get_row(offer.kind)]
        named = contents.urls_by_id(self._work.database, {offer.target for offer in nameless})
        self._frontier.load(
            offer.target for offer in offers if offer.target in known and _matters(offer, *known[offer.target])
        )
        new: dict[int, tuple[Entry, Offer]] = {}
        for offer in offers:
            offer.url = offer.url or named.get(offer.target, "")
            best = self._take(offer, known.get(offer.target), new) if self._may_get_row(offer.kind) else NEEDS_NO_ROUTE
            if offer.memo is not None:
                self._memory.remember(offer.memo, best)
        self._admission.budgets.suspect_combinations((entry, offer.source) for entry, offer in new.values())
        self._admission.prepare([entry for entry, _ in new.values()])
        return {offer.source.url_id for entry, offer in new.values() if self._admit(entry, offer)}

    def _may_get_row(self, kind: LinkKind) -> bool:
        return self._settings.check or kind in ("page", "document", "sitemap", "malformed")

    def _take(self, offer: Offer, known: Route | None, new: dict[int, tuple[Entry, Offer]]) -> int:
        """Returns the target's best route."""
        if known and not _matters(offer, *known):
            return route(*known[1:3])
        entry = self._frontier.get(offer.target) if known or offer.target in new else None
        if entry is None:
            if (entry := self._new_entry(offer)) is None:
                return NEEDS_NO_ROUTE
            new[offer.target] = entry, offer
            self._frontier.add(entry)
        self._improve(entry, offer, is_new=offer.target in new)
        return route(entry.distance, entry.found_on)

    def _role(self, offer: Offer) -> Role | None:
        if offer.kind == "malformed":
            return "asset"
        is_inside = self._admission.scope.holds(offer.url)
        if offer.kind == "sitemap":
            is_near = is_inside or urls.site(offer.url) == offer.source.host
            return "sitemap" if is_near and offer.distance <= MAX_REDIRECTS else None
        if not is_inside:
            return "external" if self._settings.external and offer.source.role != "sitemap" else None
        return (
            "asset" if self._settings.check and (offer.kind != "page" or kind_by_name(offer.url) != "page") else "page"
        )

    def _new_entry(self, offer: Offer) -> Entry | None:
        if (role := self._role(offer)) is None:
            return None
        host = "" if offer.kind == "malformed" else urls.site(offer.url)
        entry = Entry(offer.url, offer.target, host, role, boost=offer.boost, promising=offer.promising)
        entry.distance = UNREACHED + CLICK
        if role == "page":
            own, source = shape(offer.url), offer.source
            entry.shape = shape_id(own)
            if offer.is_redirect:
                entry.trap = source.trap
            elif source.role == "page":
                depth = offer.distance // CLICK if offer.distance < UNREACHED else 0
                entry.trap = traps.family(offer.url, own, source.url, entry.shape == source.shape, depth)
        return entry

    def _admit(self, entry: Entry, offer: Offer) -> bool:
        if offer.kind == "malformed":
            entry.move("failed", Problem("malformed", "a malformed link"))
        elif offer.vetoed:
            entry.move("skipped", VETO)
        else:
            self._admission.judge(entry)
        return self._admission.budgets.is_find(entry, offer.source)

    def _improve(self, entry: Entry, offer: Offer, is_new: bool) -> None:
        source, is_nearer = offer.source, offer.distance < entry.distance
        if is_better := route(offer.distance, source.url_id) < route(entry.distance, entry.found_on):
            entry.distance, entry.found_on = offer.distance, source.url_id
        if offer.text is not None and (is_better or entry.text_on is None):
            entry.text, entry.text_on = clean(offer.text, 120) or None, source.url_id
        entry.promising = entry.promising or offer.promising
        if source.role == "sitemap":
            entry.in_sitemap, entry.trap = True, None  # the site itself vouches for it
        if entry.role in ("asset", "external") and offer.kind == "page" and self._is_page_after_all(entry):
            entry.role, entry.shape = "page", shape_id(shape(entry.url))
            if entry.state != "leased":  # or its answer, which is judged when it comes, could pass for the page's
                self._admission.judge(entry)
        elif is_new:
            return
        elif entry.state in ("ok", "redirect"):
            entry.set_links_pending(entry.links_pending or is_nearer)
        elif entry.state == "skipped" and (entry.cause in ("depth", "trap", "products-only") or entry.is_start):
            self._admission.judge(entry)
        elif entry.state == "queued":
            entry.boost, entry.rank = offer.boost or entry.boost, self._admission.rank(entry)

    def _is_page_after_all(self, entry: Entry) -> bool:
        return bool(entry.host) and self._admission.scope.holds(entry.url) and kind_by_name(entry.url) == "page"


def _matters(offer: Offer, role: Role, distance: int, found_on: int | None, text_on: int | None) -> bool:
    """Could it change the entry that its target has?"""
    return (
        route(offer.distance, offer.source.url_id) < route(distance, found_on)
        or (offer.text is not None and text_on is None and distance > 0)
        or offer.is_redirect
        or offer.source.role == "sitemap"
        or (offer.kind == "page" and role != "page")
    )
