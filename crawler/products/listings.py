"""Reads a listing: a page that shows many products and links to each, such as a category or a search."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby, islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawler.extract.document import Document
from crawler.products import pagers
from crawler.products.nodes import INLINE, shown_text
from crawler.products.regions import HEADINGS, Region, Regions, ancestors, class_words, texts
from crawler.products.tiles import Tile, TileFinder, is_category
from crawler.products.words import any_of

_SHORT = 100  # characters in a count or on a control
_MOST_TEXTS = 30_000
_NUMBER = r"(?:\d{1,3}(?:[., ]\d{3}){1,2}|\d{1,7})"
_NOT_THE_LISTINGS = re.compile(r" (?:(?:mini)?cart|basket|bag|wishlist|compare|reviews?|menu|limiter|facet item) ")
_CATEGORY_PATH = re.compile(r"[?&]c?path=[\d_]+", re.IGNORECASE)  # OpenCart, Zen Cart and osCommerce

Texts = list[tuple[str, LexborNode]]  # each piece of text, with the element that it stands in


@dataclass(frozen=True)
class Listing:
    """What a page shows of products other than its subject, and how it goes on. Any page has one, if an empty one."""

    tiles: list[Tile] = field(default_factory=list)
    stated: int | None = None  # the products on all its pages, by its own word
    pages: list[str] = field(default_factory=list)  # the hrefs of its other pages
    guesses: list[str] = field(default_factory=list)  # the usual address of a next page that it gives none for
    has_load_more: bool = False
    subcategories: list[str] = field(default_factory=list)  # hrefs
    is_cut_short: bool = False  # it states or offers more products, and gives no address for them
    may_grow: bool = False  # it gives no address for more, and does not say that these are all

    @property
    def own(self) -> list[Tile]:
        return [tile for tile in self.tiles if tile.is_own]


class _Count(NamedTuple):
    total: int
    first: int | None = None  # the place in the listing of the first and the last product that the page shows
    last: int | None = None


def read_listing(document: Document) -> Listing:
    """Returns the page's listing. It leaves the tree as it is, and takes time in proportion to the page's size."""
    pieces = [(text, node.parent or node) for text, node in islice(texts(document), _MOST_TEXTS)]
    regions = Regions(document)
    links = [node for node in document.with_href if node.tag == "a"]
    finder = TileFinder(links, pieces, regions)
    tiles = finder.tiles()
    shown = sum(tile.is_own for tile in tiles)
    if not shown:
        return Listing(tiles, subcategories=_subcategories(document, links, {tile.href for tile in tiles}))
    controls = [(text, node) for text, node in pieces if len(text) < _SHORT and not finder.tile_around(node)]
    pager = pagers.read_pager(document, controls)
    for text, node in controls:
        if _load_more().match(text) and regions.region(node) < Region.ASIDE and not _is_in_text_or_filter(node):
            pagers.read_load_more(pager, node)
    count = _count(controls, shown)
    pages = list(dict.fromkeys(pager.hrefs))
    number = pagers.page_number(document.url) or 1
    leads_on = _leads_on(document, pages, number)
    is_cut_short = not leads_on and _has_more(pager, count, number, shown)
    return Listing(
        tiles,
        count.total if count else None,
        pages,
        [pagers.page_url(document, number + 1)] if is_cut_short and _is_page(number, pager, count) else [],
        pager.has_load_more,
        _subcategories(document, links, {*pages, *(tile.href for tile in tiles)}),
        is_cut_short,
        is_cut_short or not (leads_on or pages or count),
    )


def _is_in_text_or_filter(node: LexborNode) -> bool:
    """There, "Show more" unfolds a description or a list of brands."""
    words = "".join(map(class_words, ancestors(node, 3)))
    return bool(re.search(r" (?:filters?|facets?|description|desc|read more|seo|reviews?) ", words))


def _leads_on(document: Document, pages: list[str], number: int) -> bool:
    """Is any of the pager's addresses that of a later page, as far as one can tell?"""
    others = (url for href in pages if (url := document.absolute(href)) and url != document.url)
    return any((pagers.page_number(url) or (2 if number == 1 else 1)) > number for url in others)


def _has_more(pager: pagers.Pager, count: _Count | None, number: int, shown: int) -> bool:
    if count and count.last:
        return count.last < count.total
    if count and count.total <= shown:
        return False
    if pager.has_load_more or pager.has_next or pager.highest > number:
        return True
    # The last page is a short one, so past the first a count alone settles nothing.
    return bool(count and count.total > shown * number and not pager.hrefs and not pager.highest)


def _is_page(number: int, pager: pagers.Pager, count: _Count | None) -> bool:
    """A shop that ignores the number in the address shows its first page again."""
    return number == 1 or (pager.current in (None, number) and not (count and count.first == 1))


def _count(controls: Texts, shown: int) -> _Count | None:
    """What the page says of its products' number. "1–12 of 60" is surer than "60 products", so it goes first."""
    totals = []
    for sentence, block in _sentences(controls):
        count = _part_of_total(sentence) or _total(sentence)
        if count and not _NOT_THE_LISTINGS.search("".join(map(class_words, ancestors(block, 4)))):
            if count.last:
                return count
            if count.total >= shown / 2 and not any(
                each.tag in ("a", "label", "option") for each in ancestors(block, 3)
            ):
                totals.append(count)
    # Several numbers are those of categories or filters.
    return totals[0] if len({each.total for each in totals}) == 1 else None


def _sentences(controls: Texts) -> Iterator[tuple[str, LexborNode]]:
    """Each short text with a number: with all that runs on around it, with its nearest neighbours, and alone."""
    for _, group in groupby(controls, key=lambda control: _block_id(control[1])):
        run = list(group)
        numbered = [(text, node) for text, node in run[:20] if re.search(r"\d", text)]
        if numbered and len(run) > 1:
            yield " ".join(text for text, _ in run[:20])[: 2 * _SHORT], numbered[0][1]
        for text, node in numbered:
            if text.isdigit() and (parent := node.parent) and len(list(islice(parent.traverse(), 6))) < 6:
                yield shown_text(parent)[: 2 * _SHORT], node
            yield text, node


def _block_id(node: LexborNode) -> int | None:
    return next((each.mem_id for each in ancestors(node, 4) if each.tag not in INLINE), None)


def _part_of_total(sentence: str) -> _Count | None:
    for found in _patterns()[0].finditer(sentence):
        first, last, total = (_whole(found[name]) if found[name] else None for name in ("first", "last", "total"))
        is_of_products = found["noun"] or found["noun_between"] or (first is not None and not found["other"])
        if is_of_products and last and total and (first or 0) <= last <= total and not found["other_before"]:
            return _Count(total, first, last)
    return None


def _total(sentence: str) -> _Count | None:
    found = _patterns()[1].fullmatch(sentence)
    return _Count(_whole(found["total"] or found["total_after"])) if found else None


def _whole(number: str) -> int:
    return int(re.sub(r"\D", "", number))


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    noun, other, of, to, opening, closing = (
        any_of("listings", name) for name in ("products", "not_products", "of", "to", "there_are", "found")
    )
    part_of_total = (
        rf"(?P<other_before>\b{other}:? )?(?<![\d.,])(?:(?P<first>{_NUMBER}) ?(?:[-–—]|{to}) ?)?(?P<last>{_NUMBER})"
        rf"(?P<noun_between> {noun})?(?: \(?{of} | ?/ ?)(?P<total>{_NUMBER})(?!\d)"
        rf"(?: ?(?P<noun>{noun})(?!\w)| (?P<other>{other})\b)?"
    )
    total = (
        rf"\(?(?:(?:{opening} )?(?P<total>{_NUMBER}) ?{noun}(?: {closing})?|{noun}: (?P<total_after>{_NUMBER}))[.)]?"
    )
    return re.compile(part_of_total, re.IGNORECASE), re.compile(total, re.IGNORECASE)


@cache
def _load_more() -> re.Pattern[str]:
    return re.compile(pagers.load_more_pattern(), re.IGNORECASE)


def _subcategories(document: Document, links: list[LexborNode], taken: set[str]) -> list[str]:
    """The links in a block of subcategories, under this page's entry in a menu, or to an address under its own."""
    own, blocks = _category_address(document.url), _titled_blocks(document)
    targets = [(link, href) for link in links if (href := link.attributes.get("href") or "#")[0] not in "#?"]
    addresses = {href: _category_address(document.absolute(href) or "") for href in {href for _, href in targets}}
    for link, href in targets:
        if addresses[href] == own and (entry := next((up for up in ancestors(link, 3) if up.tag == "li"), None)):
            blocks.update(each.mem_id for each in islice(entry.iter(), 6) if each.tag in ("ul", "ol", "div"))
    has_children = own.count("/") > 2 and "/collections/" not in own  # below a Shopify collection are only its filters
    found = []
    for link, href in targets:
        if (
            href in taken
            or addresses[href] in (own, "")
            or own.startswith((f"{addresses[href]}/", f"{addresses[href]}_"))
        ):
            continue
        is_below = has_children and addresses[href].startswith(own + ("_" if _CATEGORY_PATH.search(own) else "/"))
        path = list(ancestors(link, 6))
        is_named = any(map(is_category, path)) and not _is_in_menu(link)
        if is_below or is_named or any(up.mem_id in blocks for up in path):
            found.append(href)
    return list(dict.fromkeys(found))


def _category_address(url: str) -> str:
    """What the addresses of a category's pages share, and those of its subcategories begin with."""
    address, _, query = url.partition("?")
    if path := _CATEGORY_PATH.search(f"?{query}"):
        return "" if re.search(r"products?_id=", query) else f"{address}?{path[0][1:]}"
    if address.endswith(".php"):
        return url
    return re.sub(r"(?:/page/\d+)?(?:/index\.html?|\.html?|/)?$", "", address[-500:], count=1)


def _titled_blocks(document: Document) -> set[int]:
    """The elements that follow a title such as "Subcategories"."""
    blocks = set()
    for title in document.tree.css(", ".join(sorted(HEADINGS)))[:200]:
        if _subcategories_title().fullmatch(shown_text(title)):
            following = title.next
            while following and not following.is_element_node:
                following = following.next
            if following:
                blocks.add(following.mem_id)
    return blocks


def _is_in_menu(link: LexborNode) -> bool:
    return any(
        each.tag in ("nav", "footer") or re.search(r" (?:\w*menu|nav\w*|dropdown) ", class_words(each))
        for each in ancestors(link, 8)
    )


@cache
def _subcategories_title() -> re.Pattern[str]:
    return re.compile(f"{any_of('listings', 'subcategories')}:?", re.IGNORECASE)
