"""Keeps a run's catalogue up with its observations. Each function works within the caller's transaction."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain

from crawler.catalogue import encoding, markets, shops
from crawler.catalogue.identity import Evidence
from crawler.catalogue.resolve import Context, Row, resolve
from crawler.config.reading_code import code_version
from crawler.engine.earlier import EarlierRun
from crawler.log import notice, warn
from crawler.model.links import link_kind
from crawler.model.products import Observation
from crawler.model.tasks import Content, Result
from crawler.notices import Action
from crawler.packing import fingerprint, unpack_ids
from crawler.store import catalogue, categories, contents, lineage, observations, runs
from crawler.store.entry import Entry
from crawler.store.observations import Groups, Observed
from crawler.store.queries import beyond_feed, completeness, placeholders
from crawler.store.site_index import SiteIndex
from crawler.store.unit_of_work import UnitOfWork

_REPORT_EVERY = 20_000  # pages
_OUTDATED = "resolve all again"  # in a run's tally: some rows were resolved in another context

_Placeholders = Callable[[str], Mapping[str, str]]  # gives those of the site that a URL is at


def record(work: UnitOfWork, read: list[tuple[Entry, Result]]) -> set[int]:
    """Takes in what these pages observed. Returns the ids of those that gave a product new to the run."""
    new = []
    for entry, result in read:
        if entry.is_start:
            _note_market(work, entry.url, result.traits.language if result.traits else None)
            _note_shop_folder(work, entry.url, result)
        if result.listing and result.listing.stated:
            work.run.note_listing(work.run.sites.of_host(entry.host), result.listing.stated)
        if result.content and entry.role == "page":
            new += observed_on(entry, result.content, result.observations)
    return add(work, new)


def observed_on(entry: Entry, content: Content, seen: list[Observation]) -> list[Observed]:
    return [
        Observed(blob_id, Evidence(observation, entry.url_id, entry.url, entry.fetch.fetched_at or 0))
        for blob_id, observation in zip(unpack_ids(content.observations or b""), seen, strict=True)
    ]


def add(work: UnitOfWork, new: list[Observed]) -> set[int]:
    """Stores evidence and resolves what it touches. Returns the ids of the pages that added a row."""
    if not new:
        return set()
    values = [encoding.as_row(row) for each in new for row in each.evidence.observation.rows]
    observations.add_products(work.database, values)
    groups = observations.add(work.database, work.run.id, new)
    grown = _resolve(work, groups, {row[0] for row in values})
    arrived = {each.evidence.url_id for each in new}
    # Of several copies that come in one turn, one gets the credit.
    return {
        url_id
        for group in grown
        for url_id in _credited([each.evidence for each in groups[group] if each.evidence.url_id in arrived])
    }


def add_stored(work: UnitOfWork, pages: list[tuple[Entry, Content]]) -> set[int]:
    """As `record`, for pages that were read earlier."""
    for entry, _ in pages:
        if entry.is_start and not work.run.markets_of(entry.url):
            before = runs.ended_before(work.database, work.run)
            _add_markets(work, entry.url, before.markets_of(entry.url) if before else [])
    return add(work, stored_on(work, pages) + _of_format_1(work, [page for page in pages if not page[1].observations]))


def stored_on(work: UnitOfWork, pages: list[tuple[Entry, Content]]) -> list[Observed]:
    ids = [unpack_ids(content.observations or b"") for _, content in pages]
    known = observations.by_id(work.database, {each for some in ids for each in some})
    return [
        each
        for (entry, content), some in zip(pages, ids, strict=True)
        for each in observed_on(entry, content, [known[each] for each in some])
    ]


def withdraw(work: UnitOfWork, entries: list[Entry]) -> None:
    """Forgets what these pages gave, as they must be fetched again or were not the shop's."""
    if entries:
        ids = {entry.url_id for entry in entries}
        groups = observations.at(work.database, work.run.id, [entry.url for entry in entries])
        _remove(work, groups, lambda evidence: evidence.url_id in ids)


def note_other_shop(work: UnitOfWork) -> None:
    """Has the run's end resolve all again, as a host has turned out to hold one more shop."""
    work.run.tally[_OUTDATED] |= bool(work.run.tally["products"])


def withdraw_feed(work: UnitOfWork, shop: str) -> None:
    """Forgets what a shop's feed gave, as its pages contradict it."""
    for ids in observations.batches(work.database, work.run.id, kind="feed"):
        groups = observations.load(work.database, work.run.id, ids)
        _remove(work, groups, lambda each: each.is_feed and shops.with_feed(work.run.feeds, each.url) == shop)


def close(work: UnitOfWork) -> None:
    """Completes the catalogue of a run that ends."""
    database, run = work.database, work.run
    complete(work)
    before = runs.ended_before(database, run)
    if before and before in runs.of_products(database):  # a link check must leave a crawl's to its next run
        observations.drop_before(database, before.id)
    for site, lost in lineage.record(database, run).items():
        warn("changes.vanished", site=site, products=lost, then=Action("diff"))
    keep_unchecked(work)
    runs.set_findings(database, run, completeness.findings(database, run))


def complete(work: UnitOfWork) -> None:
    """Applies what only the whole run can tell."""
    database, run = work.database, work.run
    if run.feeds:
        _weigh_feeds_against_pages(work)
    if run.tally[_OUTDATED]:
        _resolve_all(work)
    sites = SiteIndex(database, run, run)
    if found := placeholders.by_site(database, run, sites):
        _resolve_all(work, lambda url: found.get(sites.of(url), {}))
    catalogue.drop_stand_ins(database, run)
    catalogue.distrust_canonicals(database, run)
    has_taken_categories = categories.fill(database, run)
    run.tally[_OUTDATED] = int(bool(found) or has_taken_categories)  # a resume may find better


def keep_unchecked(work: UnitOfWork) -> None:
    """Hands on to the next run what was known of the products that this one, which has ended, could not check."""
    earlier = EarlierRun(work)
    for addresses in beyond_feed.unchecked_pages(work.database, work.run.id):
        if kept := earlier.unchanged(addresses):
            observations.add(work.database, work.run.id, kept)


def _weigh_feeds_against_pages(work: UnitOfWork) -> None:
    """Drops a feed's products whose pages are gone, and those that needed a page which could not be read."""
    database, run = work.database, work.run
    before = runs.ended_before(database, run)
    gone = beyond_feed.gone_pages(database, run.id)
    unpriced = beyond_feed.unpriced_pages(database, run.id, before)
    for addresses in chain(gone, unpriced):
        _withdraw_fed(work, addresses)
    if before is None:
        return
    for addresses in beyond_feed.once_gone(database, run, before):
        _withdraw_fed(work, addresses)
    earlier = EarlierRun(work)
    for addresses in beyond_feed.unread_pages(database, run.id):
        recalled = earlier.recall(_fed_at(work, addresses))
        add(work, recalled.carried)
        _withdraw_fed(work, recalled.disputed)


def _fed_at(work: UnitOfWork, addresses: list[str]) -> list[Evidence]:
    places = {markets.split(url) for url in addresses}
    groups = observations.at(work.database, work.run.id, addresses)
    fed = (each.evidence for members in groups.values() for each in members if each.evidence.is_feed)
    return [each for each in fed if (each.market, each.place) in places]


def _withdraw_fed(work: UnitOfWork, addresses: list[str]) -> None:
    places = {markets.split(url) for url in addresses}
    groups = observations.at(work.database, work.run.id, addresses)
    _remove(work, groups, lambda each: each.is_feed and (each.market, each.place) in places)


def _remove(work: UnitOfWork, groups: Groups, is_unwanted: Callable[[Evidence], bool]) -> None:
    _resolve(work, observations.remove(work.database, work.run.id, groups, is_unwanted))


def reopen(work: UnitOfWork) -> None:
    """Readies the catalogue of a run that goes on."""
    lineage.forget(work.database, work.run)
    if work.run.id > 1:  # a first run carries nothing, and the scan would hold up its resume
        observations.drop_unchecked(work.database, work.run.id)
    for progress in work.run.feeds.values():
        progress["is_searched"] = False
    runs.set_findings(work.database, work.run, [])
    note_release(work)


def note_release(work: UnitOfWork) -> None:
    """Lets this release add to a run that another may have begun."""
    run, code = work.run, runs.numbered(work.database, work.run.id).reading_code
    if code is None:
        _observe_format_1(work)
    if code != code_version():
        runs.set_reading_code(work.database, run, runs.MIXED_CODE if run.got_a_page else code_version())


def _observe_format_1(work: UnitOfWork) -> None:
    """Makes a run's catalogue anew from its pages' rows, so that new observations can join them."""
    run, done = work.run, 0
    read_otherwise = run.tally[runs.READ_OTHERWISE]
    runs.drop_products(work.database, run)
    run.tally[runs.READ_OTHERWISE] = read_otherwise
    for batch in work.frontier.batches(["ok"]):
        stored = work.frontier.visits([entry.id or 0 for entry in batch])
        for entry in [entry for entry in batch if entry.is_start]:
            _note_market(work, entry.url, None)
        add_stored(work, [(entry, stored[entry.id or 0].content) for entry in batch])
        if (done := done + len(batch)) % _REPORT_EVERY < len(batch):
            notice("catalogue.upgrading", run=run.id, done=done, pages=run.pages_read)


def _resolve_all(work: UnitOfWork, placeholders_at: _Placeholders = lambda _: {}) -> None:
    for ids in observations.batches(work.database, work.run.id):
        _resolve(work, observations.load(work.database, work.run.id, ids), placeholders_at=placeholders_at)


def _resolve(
    work: UnitOfWork, groups: Groups, stored: Iterable[int] = (), placeholders_at: _Placeholders = lambda _: {}
) -> set[int]:
    """Gives the groups their rows, and returns those that have grown."""
    rows: dict[int, list[Row]] = {group: [] for group in groups}
    for group, members in groups.items():
        for evidence in shops.divide(work.run.feeds, work.run.shop_folders, [each.evidence for each in members]):
            page = evidence[0].page
            rows[group] += resolve(
                evidence, Context(work.run.markets_of(page), work.run.started_at, placeholders_at(page))
            )
    return catalogue.replace(work.database, work.run, rows, set(stored))


def _credited(arrived: list[Evidence]) -> Iterable[int]:
    distinct = {
        repr([(row.name, row.variant, row.sku) for row in each.observation.rows]): each for each in arrived[::-1]
    }
    return (each.url_id for each in distinct.values())


def _note_shop_folder(work: UnitOfWork, url: str, result: Result) -> None:
    """Notes the folder of a start page that shows itself to be a shop of its own."""
    run, links = work.run, result.links
    is_product_page = not url.endswith("/") and any(not each.is_secondary for each in result.observations)
    if result.feed or is_product_page or not links or len(run.settings.url) < 2:
        return
    linked = [target for target, code in zip(links.urls, links.codes, strict=True) if link_kind(code) == "page"]
    folder = shops.own_folder(url, linked, run.settings.url)
    if folder and folder not in run.shop_folders:
        run.shop_folders.append(folder)
        note_other_shop(work)


def _note_market(work: UnitOfWork, url: str, language: str | None) -> None:
    _add_markets(work, url, markets.of_start_page(url, language))


def _add_markets(work: UnitOfWork, url: str, names: list[str]) -> None:
    run = work.run
    known = run.markets_of(url)
    if new := [name for name in names if name not in known]:
        run.markets[run.sites.of(url)] = sorted(known + new)
        run.tally[_OUTDATED] |= bool(run.tally["products"])


def _of_format_1(work: UnitOfWork, pages: list[tuple[Entry, Content]]) -> list[Observed]:
    """That format kept a page's rows, but no observation."""
    ids = [unpack_ids(content.products or b"") for _, content in pages]
    rows = observations.products_by_id(work.database, {each for page in ids for each in page})
    new, blobs = [], {}
    for (entry, content), page in zip(pages, ids, strict=True):
        for observation in Observation.of_rows([rows[each] for each in page], bool(work.run.settings.hooks)):
            observation.address = content.canonical
            data = encoding.pack_observation(observation)
            blobs[fingerprint(data)] = data
            new.append(
                Observed(fingerprint(data), Evidence(observation, entry.url_id, entry.url, entry.fetch.fetched_at or 0))
            )
    contents.add_blobs(work.database, blobs)
    return new
