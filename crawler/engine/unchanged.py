"""Gives pages that were not downloaded again their content, products and links from the run before."""

from crawler.engine import products
from crawler.store.entry import Entry
from crawler.store.unit_of_work import UnitOfWork


def take_over(work: UnitOfWork, entries: list[Entry]) -> set[int]:
    """Returns the ids of the pages that gave a product new to the run."""
    earlier = work.frontier.visits([entry.previous for entry in entries if entry.previous])
    pages = []
    for entry in entries:
        content, status, fetched_at = earlier[entry.previous or 0]
        entry.take_over(status, fetched_at)
        work.frontier.set_content(entry, content)
        pages.append((entry, content))
    return products.add_stored(work, pages)
