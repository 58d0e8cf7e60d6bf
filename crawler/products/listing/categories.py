"""Tells which category a listing shows. A search, a brand's page, specials and the whole range show none."""

import re
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from crawler import urls
from crawler.extract.document import Document
from crawler.products.facts import category_path, line
from crawler.products.page import breadcrumbs, page_role
from crawler.products.page.nodes import shown_text
from crawler.products.page.regions import ancestors, class_words, page_headings
from crawler.products.page.subject import is_shop_name
from crawler.products.words.patterns import phrase

# How platforms say that a page is a category's, in its address or in the class of its body.
_CATEGORY_ADDRESS = re.compile(r"[?&](?:c?path|id_category|product_cat)=|/product-category/", re.IGNORECASE)
_CATEGORY_BODY = re.compile(r"(?<!\S)(?:catalog-category-view|tax-product_cat|page-category)(?!\S)")
_OTHER_BODY = re.compile(
    r"(?<!\S)(?:home|blog|single|search(?:-results)?|catalogsearch-\S+|cms-\S+|post-type-archive-product"
    r"|tax-(?!product_cat|display)\S+|template-(?:search|index|article|blog|cart)"
    r"|page-(?:index|search|manufacturer|supplier|prices-drop|new-products|best-sales))(?!\S)"
)
_ROUTES = ("route", "main_page", "controller")  # the parameters that name the kind of page
_OTHER_PARAMETERS = re.compile(rf"s|search\w*|keywords?|query|tag|{breadcrumbs.BRAND_PARAMETER}", re.IGNORECASE)
_MARKED = re.compile(r" (?:active|current|selected) ")
_MENU = re.compile(r" (?:\w*menu|nav\w*|categories) ")
_COUNT = re.compile(r" ?\(\d+\)$")
_LONGEST_NAME = 80
_MOST_LINKS = 2000


def listing_category(document: Document) -> str | None:
    """Returns the path by the page's trail, else by its heading or its entry in the menu."""
    classes = page_role.body_classes(document)
    is_declared = bool(_CATEGORY_ADDRESS.search(document.url) or _CATEGORY_BODY.search(classes))
    if page_role.is_front_page(document.url) or _OTHER_BODY.search(classes):
        return None
    if not is_declared and _has_other_address(document.url):
        return None
    heading = _heading(document)
    levels = breadcrumbs.listing_levels(document, heading)
    if levels is None:
        levels = _levels_without_trail(document, heading)
    if not levels or not breadcrumbs.names_a_category(levels[0]):
        return None
    # A shop may keep a true category that it calls "Sale".
    if not is_declared and phrase("listings", "selection", r"\W*").fullmatch(levels[0]):
        return None
    return category_path(levels)


def _has_other_address(url: str) -> bool:
    """Is it that of a search, a brand, a tag or the like, such as /brand/acme or index.php?main_page=specials?"""
    parts = urlsplit(url)
    steps = parts.path.split("/")
    for name, value in parse_qsl(parts.query):
        if _OTHER_PARAMETERS.fullmatch(name):
            return True
        if name in _ROUTES:
            steps += value.split("/")
    is_no_category = phrase("addresses", "no_category").fullmatch
    return any(is_no_category(step.partition(".")[0]) for step in steps)


def _heading(document: Document) -> str | None:
    for node in page_headings(document):
        name = _name(node)
        if name and not is_shop_name(name, document) and " logo " not in class_words(node):
            return name
    return None


def _name(node: LexborNode) -> str | None:
    """Returns "Mugs" for "Category: Mugs (12)" and for "Mugs – Page 2"."""
    name = line(shown_text(node)) or ""
    name = phrase("labels", "category", ": ").sub("", name, count=1)
    name = _COUNT.sub("", breadcrumbs.without_page_number(name))
    return name if 0 < len(name) <= _LONGEST_NAME else None


def _levels_without_trail(document: Document, heading: str | None) -> list[str]:
    entries = [_menu_path(link) for link in _links_to_itself(document)]
    if heading:
        # The menu knows the levels above it.
        entries = [levels for levels in entries if levels and levels[-1].casefold() == heading.casefold()]
    levels = max(entries, key=len, default=[heading] if heading else [])
    while levels and breadcrumbs.is_whole_range(levels[0]):
        del levels[0]
    return levels


def _links_to_itself(document: Document) -> list[LexborNode]:
    """Returns the menu's links that have the page's address, or else those that it marks as the current one."""
    own = urls.key(document.url)
    last_step = urlsplit(document.url).path.rstrip("/").rpartition("/")[2]
    links = [node for node in document.with_href[:_MOST_LINKS] if node.tag == "a"]
    found = []
    for link in links:
        href = link.attributes.get("href") or "#"
        if href[0] != "#" and last_step in href and urls.key(document.absolute(href) or "") == own:
            found.append(link)
    return list(filter(_is_in_menu, found[:20])) or [link for link in links if _is_marked(link) and _is_in_menu(link)]


def _is_marked(link: LexborNode) -> bool:
    if link.attributes.get("aria-current") == "page":
        return True
    return any(_MARKED.search(class_words(each)) for each in ancestors(link, 2))


def _is_in_menu(link: LexborNode) -> bool:
    around = list(ancestors(link, 8))
    names = "".join(map(class_words, around))
    if re.search(" (?:pag(?:er|ing|ina)|lang|currenc|sort|filter)", names):
        return False
    return bool(_MENU.search(names)) or any(each.tag == "nav" for each in around)


def _menu_path(link: LexborNode) -> list[str]:
    """Returns the names of the entries that the link is nested in, and its own."""
    entries = [each for each in ancestors(link, 12) if each.tag == "li"]
    openers = [_opener(entry) for entry in reversed(entries[1:])]
    names = [_name(node) for node in (*openers, link) if node]
    levels = [name for name in names if name and not name.isdigit()]
    is_misnested = len(set(levels)) < len(levels)  # an entry that is left open takes in those after it
    return levels[-1:] if is_misnested else levels


def _opener(entry: LexborNode) -> LexborNode | None:
    """Returns the link or the button that stands before an entry's own list."""
    for node in islice(entry.traverse(), 1, 6):
        if node.tag in ("ul", "ol"):
            break
        if node.tag in ("a", "button", "summary", "span"):
            return node
    return None
