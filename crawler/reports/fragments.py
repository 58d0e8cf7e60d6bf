"""Finds links to a place in a page that the page does not have."""

from collections.abc import Iterator
from urllib.parse import quote, unquote

from crawler.packing import unpack_fragments
from crawler.store import contents
from crawler.store.database import Database, Row
from crawler.store.queries import dead_ends
from crawler.store.queries.landing import landing
from crawler.store.runs import Run

_MOST_ANCHORS_REMEMBERED = 200_000
_LONGEST_SHOWN = 500


def missing_anchors(database: Database, run: Run) -> Iterator[Row]:
    """For each such link on each page: its URL, the target's status, the page's id and distance, the link's text."""
    anchors = _Anchors(database, run)
    for source, distance, data in dead_ends.fragment_lists(database, run.id):
        missed: dict[tuple[int, str], tuple[int, str]] = {}
        for target, fragment, text in unpack_fragments(data).links:
            if (name := _anchor_named(fragment)) and (page := anchors.of(target)) and name not in page[1]:
                missed.setdefault((target, name[:_LONGEST_SHOWN]), (page[0], text))
        names = contents.urls_by_id(database, {target for target, _ in missed})
        for (target, name), (status, text) in missed.items():
            spelt = quote(name, safe="/?:@!$&'()*+,;=", errors="replace")
            yield f"{names[target]}#{spelt}", status, source, distance, text or None


def _anchor_named(fragment: str) -> str | None:
    """None for what needs no anchor: the top of the page, a text to highlight, a route that a script reads."""
    name = fragment.partition(":~:")[0]
    return None if name.lower() in ("", "top") or name.startswith(("/", "!")) else name


class _Anchors:
    def __init__(self, database: Database, run: Run) -> None:
        self._database, self._run = database, run
        self._known: dict[int, tuple[int, set[str]] | None] = {}
        self._size = 0

    def of(self, url_id: int) -> tuple[int, set[str]] | None:
        """The status and anchors of the page that the URL ends at. None unless that was read as HTML."""
        if url_id not in self._known:
            if self._size > _MOST_ANCHORS_REMEMBERED:
                self._known, self._size = {}, 0
            page = landing(self._database, self._run.id, url_id, "fragments")
            names = unpack_fragments(page.blob).anchors if page else []
            # A link's fragment is stored decoded, and a browser tries it both ways.
            self._known[url_id] = (page.status, {*names, *map(unquote, names)}) if page else None
            self._size += len(names) + 4
        return self._known[url_id]
