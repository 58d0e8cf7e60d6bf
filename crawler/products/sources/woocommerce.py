"""The variations that WooCommerce puts on a product's form."""

import json

from crawler.extract.document import Document
from crawler.products.facts import MOST_VARIANTS, Variants, facts

MARK = "data-product_variations"


def variants(document: Document) -> Variants:
    form = document.tree.css_first(f"form[{MARK}]")
    try:
        entries = json.loads((form and form.attributes[MARK]) or "[]", parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        return []
    found = []
    for entry in entries[:MOST_VARIANTS] if isinstance(entries, list) else ():
        if isinstance(entry, dict) and isinstance(choices := entry.get("attributes"), dict):
            raw = {
                "variant": " / ".join(str(choice) for choice in choices.values() if choice),
                "url": "?" + "&".join(f"{name}={choice}" for name, choice in choices.items()),
                "price": entry.get("display_price"),
                "regular_price": entry.get("display_regular_price"),
                "sku": entry.get("sku"),
                "availability": entry.get("is_in_stock"),
            }
            found.append(facts({name: str(value) for name, value in raw.items() if value is not None}))
    return found
