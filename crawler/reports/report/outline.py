"""The site's tree, pruned to a size that a page can show. The largest sections are the ones that stay."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from crawler.reports.site_map import branches
from crawler.store.queries.graph import Node

MOST_CHILDREN = 40
MOST_SHOWN = 2500
_DEEPEST = 12


@dataclass(slots=True)
class Branch:
    name: str
    page: Node | None = None  # None for a folder that is no page itself
    pages: int = 0  # itself and all beneath it
    children: list["Branch"] = field(default_factory=list)
    shown: int = 1  # branches, itself included

    @property
    def hidden(self) -> int:
        """The pages beneath it that no child stands for."""
        return self.pages - bool(self.page) - sum(child.pages for child in self.children)


def outline(nodes: Iterable[Node]) -> Branch:
    """`nodes` come in tree order. The children of the result are the sites."""
    path = [Branch("")]
    for level, name, node in branches(nodes):
        if level > _DEEPEST:
            path[-1].pages += bool(node)
            continue
        _close(path, level + 1)
        path.append(Branch(name, node, bool(node)))
    _close(path, 1)
    _finish(path[0])
    return path[0]


def _close(path: list[Branch], length: int) -> None:
    while len(path) > length:
        child, parent = path.pop(), path[-1]
        _finish(child)
        parent.pages += child.pages
        parent.children.append(child)
        if len(parent.children) > 2 * MOST_CHILDREN:
            _keep_largest(parent, MOST_CHILDREN)


def _finish(branch: Branch) -> None:
    most = MOST_CHILDREN
    while branch.children:
        _keep_largest(branch, MOST_CHILDREN)
        branch.shown = 1 + sum(child.shown for child in branch.children)
        if branch.shown <= MOST_SHOWN:
            return
        most //= 2
        for child in branch.children:
            _thin(child, most)


def _thin(branch: Branch, most: int) -> None:
    _keep_largest(branch, most)
    for child in branch.children:
        _thin(child, most)
    branch.shown = 1 + sum(child.shown for child in branch.children)


def _keep_largest(branch: Branch, most: int) -> None:
    branch.children = sorted(branch.children, key=lambda child: -child.pages)[:most]
