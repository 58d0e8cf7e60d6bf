"""Reads OpenGraph and its kin among the meta tags."""

from crawler.extract.document import Document
from crawler.products.facts import Facts, facts

_TAGS = {
    "name": ["og:title"],
    "price": ["product:sale_price:amount", "product:price:amount", "og:price:amount", "og:price"],
    "regular_price": ["product:original_price:amount", "og:price:standard_amount", "product:price:amount"],
    "currency": ["product:price:currency", "og:price:currency", "product:sale_price:currency"],
    "availability": ["product:availability", "og:availability"],
    "sku": ["product:retailer_item_id", "product:sku", "product:retailer_part_no"],
    "gtin": ["product:gtin", "product:ean", "product:upc", "product:isbn", "og:upc", "og:ean"],
    "mpn": ["product:mfr_part_no"],
    "brand": ["product:brand", "og:brand"],
    "image": ["og:image", "og:image:secure_url"],
    "description": ["og:description"],
}
_ALL_TAGS = {tag for tags in _TAGS.values() for tag in tags}


def read(document: Document) -> Facts:
    meta = document.meta
    if _ALL_TAGS.isdisjoint(meta):
        return {}
    found: Facts = {}
    for field, tags in _TAGS.items():
        for tag in tags:
            if tag in meta:
                found = facts({field: meta[tag][0].strip()}) | found
    return found


def page_type(document: Document) -> str:
    """Returns the `og:type`, such as "product", "article" or "product.group", which is a listing."""
    kind = document.meta.get("og:type", [""])[0].strip().lower().rpartition(":")[2]
    return "product" if kind == "product.item" else kind
