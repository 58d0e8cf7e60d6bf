"""Gives pages that were not downloaded again their content, products and links from the run before."""

from crawler.extract.products.identity import sightings
from crawler.model import unpack_ids
from crawler.store import catalogue
from crawler.store.catalogue import Shelf
from crawler.store.entry import Entry
from crawler.store.workspace import Workspace


def take_over(workspace: Workspace, entries: list[Entry]) -> None:
    earlier = workspace.frontier.contents([entry.previous for entry in entries if entry.previous])
    ids = {row: unpack_ids(content.products or b"") for row, (content, _, _) in earlier.items()}
    products = catalogue.products_by_id(workspace.database, {each for page in ids.values() for each in page})
    shelves = []
    for entry in entries:
        row = entry.previous or 0
        content, entry.status, fetched_at = earlier[row]
        entry.fetched_at = fetched_at if entry.kept else entry.fetched_at
        entry.unsettled = True
        workspace.frontier.set_content(entry, content)
        seen = sightings([products[each] for each in ids[row]], entry.url, content.canonical)
        shelves.append(Shelf(entry.url_id, entry.url, content.canonical, entry.fetched_at or 0, seen))
    catalogue.add(workspace.database, workspace.run, shelves)
