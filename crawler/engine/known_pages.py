"""Seeds a new run with the pages that the run before knew."""

from crawler import urls
from crawler.engine import sitemaps
from crawler.engine.admission import Admission, new_entry
from crawler.engine.unchanged import take_over
from crawler.store import contents, runs
from crawler.store.entry import UNREACHED, Entry
from crawler.store.frontier import Visit
from crawler.store.lineage import ProductPages
from crawler.store.runs import Run
from crawler.store.unit_of_work import UnitOfWork

_STATES = ["ok", "redirect", "failed", "skipped", "queued", "waiting"]


def queue_known_pages(work: UnitOfWork, admission: Admission, before: Run) -> None:
    """Their depths start unknown: this run's own links will tell them."""
    product_pages = ProductPages(work.database, runs.ended_before(work.database, work.run.id))
    for batch in work.frontier.batches(_STATES, before.id):
        # Whatever became of these pages, only another visit can settle what became of their products.
        awaited = product_pages.among([old.url_id for old in batch])
        pairs = [(old, _successor(old)) for old in batch if old.url_id in awaited or _is_worth_revisiting(old)]
        earlier = work.frontier.visits([entry.previous for _, entry in pairs if entry.previous])
        admission.prepare([entry for _, entry in pairs])
        for old, entry in pairs:
            visit = earlier.get(entry.previous or 0)
            has_products = bool(visit and visit.content.products)
            entry.promising = has_products or entry.url_id in awaited
            is_in_doubt = old.state == "failed" or (entry.promising and not has_products)
            work.frontier.add(entry)
            admission.judge(entry, old.depth if old.distance < UNREACHED else 1)
            if entry.state == "queued" and not is_in_doubt and _is_fresh(work, visit):
                entry.keep()
        if work.run.settings.stale_after is not None and sitemaps.are_wanted(work.run.settings):
            # Otherwise they follow a host's first page, but here every page may be kept.
            for old in filter(_is_working_sitemap, batch):
                if admission.scope.holds(old.url):
                    sitemaps.queue(work, admission, old.url, [old.url])
        take_over(work, [entry for _, entry in pairs if entry.kept])


def queue_start_urls(work: UnitOfWork, admission: Admission, is_new_visitor: bool) -> None:
    spellings = {urls.url_id(url): url for url in reversed(work.run.settings.url)}
    known = work.frontier.load(spellings)
    for url_id, url in reversed(spellings.items()):
        entry = known.get(url_id) or new_entry(url, url_id)
        entry.spell(url)
        entry.reach(0, None)
        if is_new_visitor and work.run.settings.products_only:
            entry.expect_product()  # it is fetched after all, for the cookies that it sets
        work.frontier.add(entry)
        contents.add_urls(work.database, {url_id: entry.url}, respell=True)
        if not entry.kept:
            admission.judge(entry)


def _is_worth_revisiting(old: Entry) -> bool:
    if old.role != "page" or old.state == "redirect":
        return False
    if old.state == "ok" or (old.previous and not old.is_gone):
        return True
    return old.state != "skipped" and old.found_on is not None


def _is_working_sitemap(old: Entry) -> bool:
    is_first = old.role == "sitemap" and old.distance == 0 and old.url_id == urls.sitemap_id(old.url)
    return is_first and old.state in ("ok", "redirect")


def _successor(old: Entry) -> Entry:
    is_superseded = old.is_gone or old.state == "redirect"
    previous = old.id if old.state == "ok" else None if is_superseded else old.previous
    entry = Entry(old.url, old.url_id, old.host, shape=old.shape, trap=old.trap, boost=old.boost, previous=previous)
    entry.text, entry.text_on = old.text, old.text_on
    return entry


def _is_fresh(work: UnitOfWork, visit: Visit | None) -> bool:
    settings = work.run.settings
    if not visit or not visit.content.is_reusable(settings.reader):
        return False
    return settings.stale_after is not None and 0 <= work.now - visit.fetched_at < settings.stale_after
