"""Keeps a run's catalogue up with its pages. Each function works within the caller's transaction."""

from crawler.log import log
from crawler.model.tasks import Result
from crawler.store import catalogue, lineage
from crawler.store.catalogue import PageProducts
from crawler.store.entry import Entry
from crawler.store.unit_of_work import UnitOfWork


def record(work: UnitOfWork, read: list[tuple[Entry, Result]]) -> set[int]:
    """Takes in what these pages observed. Returns the ids of those that gave a product new to the run."""
    pages = [
        PageProducts(
            entry.url_id,
            entry.url,
            result.content.canonical if result.content else None,
            entry.fetched_at or 0,
            result.sightings,
        )
        for entry, result in read
    ]
    return catalogue.add(work.database, work.run, pages)


def close(work: UnitOfWork) -> None:
    """Completes the catalogue of a run that ends."""
    if doubted := lineage.record(work.database, work.run):
        log.warning("%s products vanished at once. crawl diff says more.", f"{doubted:,}")


def reopen(work: UnitOfWork) -> None:
    """Readies the catalogue of a run that goes on."""
    lineage.forget(work.database, work.run)
