from crawler.reports.report.outline import MOST_SHOWN, outline
from crawler.store.queries.graph import Node


def nodes(paths):
    return (Node(f"https://shop.example{path}", "ok", None, None, None, None) for path in paths)


def every(branch):
    yield branch
    for child in branch.children:
        yield from every(child)


def test_a_large_site_is_pruned_with_every_page_accounted_for():
    paths = [f"/{a}/{b}/{c}" for a in range(20) for b in range(20) for c in range(20)]
    branches = list(every(outline(nodes(paths))))
    assert len(branches) <= MOST_SHOWN
    assert sum(bool(branch.page) + branch.hidden for branch in branches) == len(paths)


def test_a_large_section_is_not_crowded_out_by_single_pages():
    (site,) = outline(nodes([*(f"/a{number}" for number in range(500)), "/shop/1", "/shop/2"])).children
    assert (site.children[0].name, site.children[0].pages) == ("/shop/", 2)


def test_a_very_deep_path_is_counted_but_not_drawn():
    branches = list(every(outline(nodes(["/a" * 1000]))))
    assert len(branches) < 20 and branches[-1].hidden == 1
