"""The site map as text: each page with its links, or only the tree of pages."""

from collections.abc import Iterable, Iterator

from crawler import urls
from crawler.reports.links import Link, with_links
from crawler.store.database import Database
from crawler.store.queries import graph
from crawler.store.queries.graph import Node
from crawler.store.runs import Run

_SECTIONS = ("Links", "Assets", "External")
_SECTION_OF = {"page": "Links", "external": "External"}


def full_map(database: Database, run: Run, depth: int | None) -> Iterator[str]:
    """A paragraph for each page that was requested."""
    asked = (node for node in graph.nodes(database, run.id, depth) if was_requested(node))
    for node, links in with_links(database, run, asked):
        yield "\n".join([node.url + _remark(node), *_sections(links), ""])


def tree(database: Database, run: Run, depth: int | None) -> Iterator[str]:
    """A line for each page that was requested, beneath the folders of its path."""
    for level, name, node in branches(filter(was_requested, graph.nodes(database, run.id, depth, as_tree=True))):
        yield "  " * level + name + (_remark(node) if node else "")


def was_requested(node: Node) -> bool:
    return node.state in ("ok", "redirect", "failed")


def branches(nodes: Iterable[Node]) -> Iterator[tuple[int, str, Node | None]]:
    """The level and name of each page, and of each folder that is no page itself. A site is level 0."""
    before: list[str] = []
    for node in nodes:
        _, host, rest = urls.split(node.url)
        path, mark, query = rest.partition("?")
        folders = path.removesuffix("/").split("/")[1:]
        steps = [host, *folders, *([mark + query] if mark else [])]
        for level in range(len(steps) - 1):
            if before[: level + 1] != steps[: level + 1]:
                yield level, f"/{'/'.join(folders[:level])}/" if level else f"{urls.origin(node.url)}/", None
        yield len(steps) - 1, rest if len(steps) > 1 else node.url, node
        before = steps


def _remark(node: Node) -> str:
    if node.state == "redirect":
        return f"  -> {node.redirect_to}"
    if node.state == "failed":
        return f"  [{node.reason}]"
    return f'  "{node.title}"' if node.title else ""


def _sections(links: list[Link]) -> Iterator[str]:
    lines: dict[str, list[str]] = {name: [] for name in _SECTIONS}
    for url, kind, _ in links:
        section = _SECTION_OF.get(kind)
        lines[section or "Assets"].append(f"    {url}" if section else f"    {kind:<8} {url}")
    for name, section_lines in lines.items():
        if section_lines:
            yield f"  {name} ({len(section_lines):,})"
            yield from sorted(section_lines)
