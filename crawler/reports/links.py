"""The link graph: each page with what it links to, by name and kind."""

from collections.abc import Iterable, Iterator
from itertools import islice

from crawler.model.links import NOFOLLOW, Links, link_kind
from crawler.policy.scope import Scope
from crawler.reports.table import Table
from crawler.store import contents
from crawler.store.database import Database
from crawler.store.queries import graph
from crawler.store.queries.graph import Node
from crawler.store.runs import Run

COLUMNS = ["source", "target", "kind", "nofollow"]

Link = tuple[str, str, int]  # the target, its kind, and 1 for rel=nofollow

_PAGES_AT_ONCE = 20
_MOST_REMEMBERED = 50_000


def links(database: Database, run: Run) -> Table:
    pages = with_links(database, run, graph.nodes(database, run.id))
    return Table(COLUMNS, ((node.url, *link) for node, found in pages for link in found))


def with_links(database: Database, run: Run, nodes: Iterable[Node]) -> Iterator[tuple[Node, list[Link]]]:
    """Each page's links are sorted. A malformed link has no target to name, and is left to the broken table."""
    scope, rest = Scope(run.settings, run.moved_to), iter(nodes)
    known: dict[tuple[int, int], Link | None] = {}
    while batch := list(islice(rest, _PAGES_AT_ONCE)):
        blobs = contents.blobs_by_id(database, {node.links for node in batch if node.links and node.state == "ok"})
        for node in batch:
            stored = Links.unpacked(blobs.get(node.links or 0, b""))
            marks = list(zip(stored.ids, stored.codes, strict=True))
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            if missing := [mark for mark in marks if mark not in known]:
                names = contents.urls_by_id(database, [target for target, _ in missing])
                known.update((mark, _link(scope, names[mark[0]], mark[1])) for mark in missing)
            yield node, sorted(set(filter(None, map(known.get, marks))))


def _link(scope: Scope, url: str, code: int) -> Link | None:
    kind = link_kind(code)
    if kind == "malformed":
        return None
    is_external = kind in ("page", "document") and not scope.holds(url)
    return url, "external" if is_external else kind, int(code >= NOFOLLOW)
