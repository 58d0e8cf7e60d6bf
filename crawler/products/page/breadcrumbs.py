"""Reads a category path from a trail of breadcrumbs, less the home page, a search and the product itself."""

import re
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawler import urls
from crawler.extract.document import Document
from crawler.products.facts import category_levels, category_path, likeness, line, words
from crawler.products.page.nodes import shown_text
from crawler.products.page.page_role import FRONT_PAGE
from crawler.products.page.subject import is_shop_name
from crawler.products.sources import json_ld
from crawler.products.sources.items import Item, children, each, text, types
from crawler.products.words.patterns import phrase

# An icon font draws these names as arrows.
_ARROW = re.compile(r"(?:chevron|(?:keyboard_)?arrow|navigate)_[a-z_]+")
_TRAILS = (
    ':is([class*="readcrumb" i], [id*="readcrumb" i], [aria-label*="readcrumb" i], [class*="crumbs"],'
    ' [class*="_crumb"], [data-testid*="crumb"], [data-hook="breadcrumbs"], [data-widget*="readcrumb" i])'
)
# Some shops list their categories through a search too, so it takes a search's own page and its words.
_SEARCH_ADDRESS = re.compile(r"search[^?&]{0,20}[?&](?:.{0,200}&)?(?:q|search|keywords?|query|search_query)=[^&]")
BRAND_PARAMETER = r"(?:id_)?(?:manufacturer|supplier|brand)s?(?:_id)?"
_BRAND_FILTER = re.compile(rf"[?&]({BRAND_PARAMETER}=[^&]+)", re.IGNORECASE)
_MARKS = " <>/‹›«»←→|"
_MOST_LEVELS = 12


class Crumb(NamedTuple):
    """One step of a trail."""

    name: str
    href: str | None


def best_category(markup: dict[str, list[Item]], names: list[str], document: Document) -> tuple[str, str]:
    """Returns the source and the path of the first trail that names a category; the path is empty if none does.

    `names` are what the product is called on this page, with its codes.
    """
    for source, items in markup.items():
        for crumbs in _in_markup(items):
            if path := _category(crumbs, names, document):
                return source, path
    return "page", _category(_on_page(document), names, document) or ""


def listing_levels(document: Document, heading: str | None) -> list[str] | None:
    """Returns the levels of a listing's trail with the listing as the last, or None if the page has no trail."""
    crumbs = _cleaned(_on_page(document))
    if not crumbs:
        trails = map(_cleaned, _in_markup(json_ld.read(document.tree.tags("script"))))
        crumbs = next(filter(None, trails), [])
    if not crumbs:
        return None
    crumbs = [Crumb(name, crumb.href) for crumb in crumbs if (name := without_page_number(crumb.name))]
    ends_here = bool(crumbs) and (not crumbs[-1].href or _leads_here(crumbs[-1], document))
    levels = [crumb.name for crumb in _after_home(crumbs, document)]
    is_named = bool(levels) and likeness(levels[-1], heading or document.title[:300]) > 0.7
    if not (levels and (ends_here or is_named)):
        if not heading:
            return None
        levels.append(heading)
    while levels and is_whole_range(levels[0]):
        del levels[0]
    return [] if any(_is("search", name) for name in levels) else levels


def names_a_category(name: str) -> bool:
    """May a path begin with this name? "Home", "Search" and "Brands" begin none."""
    return not any(_is(kind, name) for kind in ("home", "search", "detour"))


def is_whole_range(name: str) -> bool:
    """Is it a name such as "Shop" or "All products"?"""
    return _is("all_products", name)


def without_page_number(name: str) -> str:
    """Returns "Mugs" for "Mugs – Page 2", and nothing for "Page 2"."""
    return _page_number().sub("", name)


@cache
def _page_number() -> re.Pattern[str]:
    return re.compile(rf"[ ,(|–-]{{0,3}}{phrase('breadcrumbs', 'page').pattern} \d+\)?$", re.IGNORECASE)


def _in_markup(items: list[Item]) -> list[list[Crumb]]:
    trails, singles = [], []
    for item in items:
        kinds = types(item)
        if "breadcrumb" in kinds:
            singles += _old_crumbs(item)
        for trail in [item] if "breadcrumblist" in kinds else children(item, "breadcrumb"):
            trails.append(list(map(_crumb, sorted(children(trail, "itemlistelement"), key=_position))))
    return [*trails[:5], singles]


def _old_crumbs(item: Item) -> list[Crumb]:
    """In data-vocabulary.org's form an item is one step and may hold the next, but shops also put all in one."""
    crumbs: list[Crumb] = []
    while item and len(crumbs) < _MOST_LEVELS:
        titles = [title for title in each(item.get("title") or item.get("name")) if isinstance(title, str)]
        hrefs = [href if isinstance(href, str) else None for href in each(item.get("url"))]
        crumbs += [Crumb(title, href) for title, href in zip_longest(titles or [""], hrefs) if title is not None]
        item = next(iter(children(item, "child")), {})
    return crumbs


def _on_page(document: Document) -> list[Crumb]:
    for trail in document.tree.css(_TRAILS)[:10]:
        is_wrapper = trail.css_first("form, main") or (trail.css_first("h1") and len(shown_text(trail)) > 400)
        if trail.tag not in ("html", "body") and not is_wrapper:
            steps = _shown(trail)
            crumbs = [crumb for crumb in steps if re.search(r"\w", crumb.name) and not _is_lead_in(crumb, document)]
            is_a_trail = len(steps) > 1 or (
                len(crumbs) == 1 and crumbs[0].href and re.search("[>›»/]", shown_text(trail))
            )
            if is_a_trail and 0 < len(crumbs) <= _MOST_LEVELS:
                return crumbs
    return []


def _category(crumbs: list[Crumb], names: list[str], document: Document) -> str | None:
    crumbs = _cleaned(crumbs)
    # Each step of a trail is a link, but for the page that the visitor is on.
    ends_here = len(crumbs) > 1 and bool(crumbs[-2].href) and not crumbs[-1].href
    crumbs = _after_home(crumbs, document)
    if crumbs and (ends_here or _is_product(crumbs[-1], names, document)):
        last = crumbs.pop()
        if crumbs and (crumbs[-1] == last or _leads_here(crumbs[-1], document)):
            del crumbs[-1]  # "Mug > Mug", or "Mug > Reviews"
    levels: list[str] = []
    for crumb in crumbs:
        if _is_search(crumb, document):
            break  # what follows is the search's own, such as its words
        if not levels and _is_brand_come_by(crumb, document):
            return None
        if levels or not is_whole_range(crumb.name):
            levels.append(crumb.name)
    return None if levels and _is("detour", levels[0]) else category_path(levels)


def _cleaned(crumbs: list[Crumb]) -> list[Crumb]:
    return [Crumb(name, crumb.href) for crumb in crumbs[:_MOST_LEVELS] if (name := line(crumb.name, 300))]


def _after_home(crumbs: list[Crumb], document: Document) -> list[Crumb]:
    """Returns the steps after the home page, which a lead-in such as "You are here" may precede."""
    if len(crumbs) > 1:
        may_lead_in = not crumbs[0].href or _path(crumbs[1], document) == "/"
        if may_lead_in and _is_home(crumbs[1], document):
            return crumbs[2:]
    return crumbs[1:] if crumbs and _is_home(crumbs[0], document) else crumbs


def _is(kind: str, name: str) -> bool:
    return bool(phrase("breadcrumbs", kind, r"\W*").fullmatch(name))


def _is_search(crumb: Crumb, document: Document) -> bool:
    return _is("search", crumb.name) or bool(_SEARCH_ADDRESS.search(_path(crumb, document)))


def _is_brand_come_by(crumb: Crumb, document: Document) -> bool:
    """Is it the brand's list that the visitor came from, as on product_info.php?manufacturers_id=2&products_id=5?"""
    came_by = _BRAND_FILTER.search(document.url)
    return came_by is not None and _path(crumb, document).endswith(f"?{came_by[1]}")


def _leads_here(crumb: Crumb, document: Document) -> bool:
    """Does it link to this page, or to the address that the page calls its own?"""
    url = _url(crumb, document)
    return url is not None and urls.key(url) in document.own_keys


def _position(element: Item) -> int:
    position = text(element, "position") or ""
    return int(position) if position.isdecimal() and len(position) < 5 else 0


def _crumb(element: Item) -> Crumb:
    name = text(element, "name") or next((text(item, "name") for item in children(element, "item")), None)
    href = text(element, "item", "url", inner=("@id", "url"))
    return Crumb(name or "", None if href == name else href)  # microdata gives the text of an item that is no link


def _shown(trail: LexborNode) -> list[Crumb]:
    steps = trail.css("li")
    if steps and (top := steps[0].parent):
        steps = [step for step in top.iter() if step.tag == "li"]  # not those of a step's drop-down menu
    steps = [step.css_first("a") or step for step in steps if len(steps) > 1] or trail.css("a")
    if not steps:
        return [Crumb(name.strip(), None) for name in category_levels(shown_text(trail))]
    return [Crumb(_ARROW.sub("", shown_text(step)).strip(_MARKS), step.attributes.get("href")) for step in steps[:50]]


def _url(crumb: Crumb, document: Document) -> str | None:
    return document.absolute(crumb.href) if crumb.href and crumb.href[0] != "#" else None


def _path(crumb: Crumb, document: Document) -> str:
    return urls.split(url)[2] if (url := _url(crumb, document)) else ""


def _is_lead_in(crumb: Crumb, document: Document) -> bool:
    """Does it only lead into the trail or back? "Back to school" is a category if its address says the same."""
    return _is("lead_in", crumb.name) and not words(crumb.name) <= words(_path(crumb, document).replace("_", " "))


def _is_home(crumb: Crumb, document: Document) -> bool:
    path = _path(crumb, document)
    language = path.strip("/")
    is_language_root = len(language) == 2 and urls.split(document.url)[2].startswith(f"/{language}/")
    is_the_shop = is_shop_name(crumb.name, document)
    return bool(is_the_shop or _is("home", crumb.name) or FRONT_PAGE.fullmatch(path) or is_language_root)


def _is_product(crumb: Crumb, names: list[str], document: Document) -> bool:
    if crumb.name in names or _is("this_page", crumb.name):
        return True
    ours = words(crumb.name)
    if any(len(theirs := words(name)) > 3 and theirs <= ours for name in names):
        return True  # a longer form of its name
    if url := _url(crumb, document):
        is_here = _leads_here(crumb, document) or urls.key(url) == urls.key(document.url.partition("?")[0])
        return is_here or any(likeness(crumb.name, name) > 0.9 for name in names)
    cut = crumb.name.rstrip(".… ")
    is_cut = cut != crumb.name
    return any((is_cut and name.startswith(cut)) or likeness(crumb.name, name) > 0.7 for name in names)
