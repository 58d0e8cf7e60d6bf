"""What the peers share: the products in a page's JSON-LD, and the links that are new."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import urljoin

_SEEN: set[str] = set()


def products(url: str, blocks: Iterable[str]) -> Iterator[dict[str, object]]:
    for block in blocks:
        with suppress(ValueError):
            data = json.loads(block, strict=False)
            for node in data if isinstance(data, list) else data.get("@graph", [data]):
                if node.get("@type") == "Product":
                    yield {"url": url, "name": node.get("name"), "sku": node.get("sku"), "offers": node.get("offers")}


def new_links(start: str, url: str, hrefs: Iterable[str]) -> Iterator[str]:
    """Spares the peer a request object for every menu link, which makes it several times faster."""
    for href in hrefs:
        key = href if href.startswith(("/", "http")) else urljoin(url, href)
        if key not in _SEEN:
            _SEEN.add(key)
            if (link := urljoin(url, href)).startswith(start) and "add-to-cart" not in link:
                yield link
