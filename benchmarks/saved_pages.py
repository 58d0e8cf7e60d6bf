"""Real product pages from a folder, repeated under new names, to stand in for the generated shop's."""

import json
import sys
from pathlib import Path

from crawler.extract.document import Document
from crawler.model.products import Product
from crawler.products.reader import find_products

_URL = "http://127.0.0.1/products/0-vare/"


class SavedPages:
    """Holds the folder's pages with one product in JSON-LD, as the peers read nothing else."""

    def __init__(self, folder: Path) -> None:
        self._pages = []
        for path in sorted(folder.rglob("*.html")):
            html = path.read_bytes()
            if (row := _only_row(html)) and (copy := _only_row(_renamed(html, row, 0))) and copy.name != row.name:
                self._pages.append((html, row))
        if not self._pages:
            sys.exit(f"{folder} has no .html file with one product in JSON-LD.")

    def page(self, number: int) -> bytes:
        return _renamed(*self._pages[number % len(self._pages)], number)


def _only_row(html: bytes) -> Product | None:
    rows = find_products(Document(_URL, html), {})
    return rows[0] if len(rows) == 1 and rows[0].sources().get("name") == "json-ld" else None


def _renamed(html: bytes, row: Product, number: int) -> bytes:
    for value in filter(None, (row.name, row.sku if row.sku != row.product_id else None)):
        for spelling in {value, json.dumps(value)[1:-1]}:
            html = html.replace(spelling.encode(), f"{spelling}-{number}".encode())
    return html
