"""Reads the labelled pages that the models learn from. docs/accuracy.md describes the folder."""

import csv
import gzip
import json
import lzma
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborHTMLParser

from crawler.extract.document import Document
from crawler.products.reader import find_products

_MICRODATA = re.compile(r"""\s(?:item(?:prop|scope|type)|typeof|property|content)(?:="[^"]*")?(?=[\s>])""")
_COMPARE_AT = re.compile(r'"compare_at_price": ?(\d+)[,}]')
_REGULAR = re.compile(
    r"""(?:display_regular_price|price_without_reduction|oldPrice|(?:list|regular|original|was)_?[pP]rice)"""
    r"""(?:"|&quot;): ?(?:\{"amount":)?"?(\d+(?:\.\d+)?)["&,}]"""
)
_MARKED = re.compile(r'"@type": ?"Product"|"og:type" content="product"|single-product postid')
_MARKUP = ("json-ld", "microdata", "rdfa", "opengraph")
_PRODUCTS_OF_A_RECORDING = 60
_OTHERS_OF_A_RECORDING = 35


@dataclass
class Page:
    """A saved page and what is true of it."""

    key: str
    collection: str
    url: str
    html: str
    host: str
    origin: str  # the same for shops that look alike, since one repository has them on one platform
    is_product: bool
    prices: frozenset[Decimal] | None = None  # any of these is right; None where the price is not known
    is_price_shown: bool = True  # known to stand in the page's text, and not only in its markup
    former: frozenset[Decimal] | None = None  # empty where there is no former price; None where that is not known

    def document(self) -> Document:
        return Document(self.url, self.html.encode(), "text/html; charset=utf-8")

    def bare(self) -> Document:
        """Returns the page without markup, meta tags and scripts: what a person sees."""
        tree = LexborHTMLParser(self.html)
        tree.strip_tags(["script", "meta", "style"])
        return Document(self.url, _MICRODATA.sub("", tree.html or "").encode(), "text/html; charset=utf-8")


def load(data: Path) -> list[Page]:
    """Returns every page of the collections in the folder."""
    pages = [*_shop_pages(data / "shop-pages"), *_benchmark(data / "product-pages"), *_kinds(data / "page-kinds")]
    for recording in sorted(data.glob("shops/*/responses.jsonl.xz")):
        pages += _recorded_shop(recording.parent)
    for page in pages:
        if page.prices and page.former is None:
            page.former = _stated_former(page)
    return pages


def _labelled(folder: Path) -> Iterator[tuple[Page, dict[str, Any]]]:
    for key, row in json.loads((folder / "truth.json").read_text(encoding="utf-8")).items():
        html = gzip.decompress((folder / f"{key}.html.gz").read_bytes()).decode("utf-8", "replace")
        host = row.get("host") or urlsplit(row["url"]).netloc
        is_product = row.get("kind", "product") == "product"
        origin = host if row.get("platform", "other") == "other" else f"{row['repo']} {row['platform']}"
        yield Page(key, folder.name, row["url"], html, host, origin, is_product), row


def _shop_pages(folder: Path) -> Iterator[Page]:
    for page, row in _labelled(folder):
        if page.is_product:
            page.prices = frozenset(map(Decimal, row["price"]))
            page.is_price_shown = row["label_source"] == "markup" or not row["has_markup"]
        yield page


def _benchmark(folder: Path) -> Iterator[Page]:
    for page, row in _labelled(folder):
        page.prices = frozenset(Decimal(str(price)) for price in row.get("price", ()))
        yield page


def _kinds(folder: Path) -> Iterator[Page]:
    """These have no price among their labels, so a product's markup gives it."""
    for page, _ in _labelled(folder):
        rows = find_products(page.document(), {}) if page.is_product else []
        marked = {Decimal(row.price) for row in rows if row.price and row.sources().get("price") in _MARKUP}
        page.prices, page.is_price_shown = frozenset(marked) or None, False
        yield page


def _stated_former(page: Page) -> frozenset[Decimal] | None:
    """Returns the former prices that the page gives to programs. Shopify's data also says when there is none."""
    stated = {Decimal(cents).scaleb(-2) for cents in _COMPARE_AT.findall(page.html)}
    stated |= {Decimal(amount) for amount in _REGULAR.findall(page.html)}
    higher = frozenset(each for each in stated if each > min(page.prices or ()))
    return higher if higher or '"compare_at_price":null' in page.html else None


def _recorded_shop(folder: Path) -> list[Page]:
    """Returns a sample of a whole shop's pages. One that is in the truth under no address is no product's."""
    prices: dict[str, set[Decimal]] = defaultdict(set)
    former: dict[str, set[Decimal]] = defaultdict(set)
    with (folder / "truth.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        for path in row["paths"].split("|"):
            prices[path] |= {Decimal(row["price"] or 0)} - {Decimal(0)}
            if "regular_price" in row:
                former[path] |= {Decimal(row["regular_price"] or 0)} - {Decimal(0)}
    host, names = f"{folder.name}.test", {row["name"].casefold() for row in rows}
    platform = folder.name.partition("-")[0]
    products, others = [], {}
    with lzma.open(folder / "responses.jsonl.xz", "rt", encoding="utf-8") as lines:
        for answer in map(json.loads, lines):
            path, html = answer["path"], answer["body"].replace("{{ORIGIN}}", f"http://{host}")
            if answer["status"] != 200 or "html" not in answer["headers"].get("Content-Type", ""):
                continue
            page = Page(f"{folder.name}{path}", "shops", f"http://{host}{path}", html, host, platform, path in prices)
            if page.is_product:
                page.prices = frozenset(prices[path])
                page.former = frozenset(former[path]) if path in former else None
                products.append(page)
            elif not _names_one(html, names):  # else it may be a product's second address
                others[_shape(path)] = page
    unlisted = {_shape(page.url) for page in products}  # the truth leaves some products out
    rest = [page for page in others.values() if _shape(page.url) not in unlisted and not _MARKED.search(page.html)]
    return _sample(products, _PRODUCTS_OF_A_RECORDING) + _sample(rest, _OTHERS_OF_A_RECORDING)


def _names_one(html: str, names: set[str]) -> bool:
    titles = [node.text().casefold() for node in LexborHTMLParser(html).css("title, h1")]
    return any(name in title for name in names for title in titles)


def _shape(path: str) -> tuple[str, ...]:
    """Returns what is left of an address without its paging and sorting."""
    address = urlsplit(path)
    return re.sub(r"/\d+", "", address.path), *(
        re.sub(r"\d\d+", "", value) for _, value in parse_qsl(address.query)[:1]
    )


def _sample(pages: list[Page], count: int) -> list[Page]:
    return random.Random(0).sample(pages, min(count, len(pages)))
