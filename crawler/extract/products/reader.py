"""The way in: a parsed page to its products, merged field by field from the best source that knows."""

from crawler.extract.document import Document
from crawler.extract.products import breadcrumbs, json_ld, microdata, open_graph, schema, user_values
from crawler.extract.products.draft import Draft
from crawler.extract.products.user_values import check_selectors, from_user_values
from crawler.model import Product

__all__ = ["check_selectors", "doubts", "find_products", "from_user_values", "read_drafts"]


def find_products(document: Document, selectors: dict[str, str]) -> list[Product]:
    """The page's products, the variant that it shows first. Leaves the tree as it is."""
    return [draft.product() for draft in read_drafts(document, selectors)]


def read_drafts(document: Document, selectors: dict[str, str]) -> list[Draft]:
    sources = {"json-ld": json_ld.read(document.tree.tags("script"))}
    if "itemtype" in document.text:
        sources["microdata"] = microdata.read(document, microdata.MICRODATA)
    drafts: list[Draft] = []
    for source, items in sources.items():
        for _, variants in schema.products(items)[:1]:
            drafts = drafts or [Draft() for _ in variants]
            if len(drafts) == len(variants):
                for draft, variant in zip(drafts, variants, strict=True):
                    draft.fill(variant, source)
    tags = open_graph.read(document)
    chosen, extra = user_values.select(document, selectors) if selectors else ({}, {})
    if not drafts and ("price" in tags or "price" in chosen):
        drafts = [Draft()]
    if not drafts:
        return []
    trails = ((source, breadcrumbs.in_markup(items)) for source, items in sources.items())
    source, crumbs = next((each for each in trails if each[1] is not None), None) or (
        "page",
        breadcrumbs.on_page(document),
    )
    for draft in drafts:
        draft.fill(tags, "opengraph")
        if path := breadcrumbs.category(crumbs or [], [draft.values.get("name", "")], document):
            draft.overrule({"category": path}, source)
        draft.overrule(chosen, "field")
        draft.extra = dict(extra)
        draft.settle(document)
    return drafts


def doubts(document: Document, drafts: list[Draft], selectors: dict[str, str]) -> list[str]:
    """What a person should know before trusting these products."""
    chosen, extra = user_values.select(document, selectors)
    idle = [name for name in selectors if not (chosen | extra).get(name)]
    return [f"--field {name}: {selectors[name]} gives no value on this page." for name in idle]
