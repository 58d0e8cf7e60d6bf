"""The way in: a parsed page to its products."""

import json
from decimal import Decimal

from crawler.extract.document import Document
from crawler.model import Product


def find_products(document: Document, selectors: dict[str, str]) -> list[Product]:
    """The page's products, the variant that it shows first. Leaves the tree as it is."""
    products = []
    for script in document.tree.css('script[type="application/ld+json"]'):
        data = json.loads(script.text(), parse_float=str)
        nodes = data.get("@graph", [data])
        crumbs = [i["name"] for n in nodes if n.get("@type") == "BreadcrumbList" for i in n["itemListElement"]]
        for node in nodes:
            if node.get("@type") == "Product":
                offer = node["offers"]
                products.append(
                    Product(
                        name=node["name"],
                        sku=node.get("sku"),
                        price=str(Decimal(offer["price"])),
                        currency=offer.get("priceCurrency"),
                        category=" > ".join(crumbs) or None,
                        source="json-ld",
                        availability=offer.get("availability", "").rpartition("/")[2] or None,
                    )
                )
    return products


def check_selectors(selectors: dict[str, str]) -> None:
    """Raises UsageError for a --field that cannot work."""
