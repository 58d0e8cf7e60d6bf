"""Gives pages that were not downloaded again their content, products and links from the run before."""

from crawler.catalogue.identity import sightings
from crawler.model.tasks import Content
from crawler.packing import unpack_ids
from crawler.store import catalogue
from crawler.store.catalogue import PageProducts
from crawler.store.entry import Entry
from crawler.store.unit_of_work import UnitOfWork


def take_over(work: UnitOfWork, entries: list[Entry]) -> None:
    earlier = work.frontier.visits([entry.previous for entry in entries if entry.previous])
    pages = []
    for entry in entries:
        content, entry.status, fetched_at = earlier[entry.previous or 0]
        entry.fetched_at = fetched_at if entry.kept else entry.fetched_at
        entry.unsettled = True
        work.frontier.set_content(entry, content)
        pages.append((entry, content))
    list_stored_products(work, pages)


def list_stored_products(work: UnitOfWork, pages: list[tuple[Entry, Content]]) -> None:
    """Enters in the run's catalogue the products that these contents name."""
    ids = [unpack_ids(content.products or b"") for _, content in pages]
    products = catalogue.products_by_id(work.database, {each for page in ids for each in page})
    listed = []
    for (entry, content), page in zip(pages, ids, strict=True):
        seen = sightings([products[each] for each in page], entry.url, content.canonical)
        listed.append(PageProducts(entry.url_id, entry.url, content.canonical, entry.fetched_at or 0, seen))
    catalogue.add(work.database, work.run, listed)
