"""Products, observations and listings as the state stores them. The names and hashes here are part of its format."""

import json
from collections.abc import Mapping
from operator import attrgetter
from typing import Any

from crawler.model.products import Candidate, Listing, Observation, Product
from crawler.packing import fingerprint

# Each column of the `products` table, with the field that it holds.
COLUMNS = {
    "name": "name", "price": "price", "currency": "currency", "regular_price": "regular_price",
    "availability": "availability", "sku": "sku", "gtin": "gtin", "mpn": "mpn", "brand": "brand", "variant": "variant",
    "unit_price": "unit_price", "unit": "unit", "category": "category", "image": "image", "rating": "rating",
    "review_count": "review_count", "description": "description", "source": "source",
    "shop_product_id": "product_id", "shop_variant_id": "variant_id", "tax": "tax", "doubt": "doubt",
}  # fmt: skip
# Each key of a stored observation or listing, with the field that it holds.
_OBSERVATION = {
    "kind": "kind", "address": "address", "alternates": "alternates", "language": "language", "template": "template",
    "candidates": "candidates", "marked": "marked_price", "tentative": "is_tentative", "secondary": "is_secondary",
    "missing": "missing_variants",
}  # fmt: skip
_LISTING = {
    "tiles": "tiles", "prices": "prices", "stated": "stated", "pages": "pages", "subcategories": "subcategories",
    "more": "loads_more",
}  # fmt: skip
_values = attrgetter(*COLUMNS.values())
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def as_row(product: Product) -> tuple[Any, ...]:
    """Returns the product's row in the `products` table: its id, the `COLUMNS`, and the user's own as JSON."""
    values = *_values(product), json.dumps(product.extra) if product.extra else None
    return fingerprint("\0".join([value or "" for value in values])), *values


def from_row(row: tuple[Any, ...]) -> Product:
    return Product(**dict(zip(COLUMNS.values(), row[1:-1], strict=True)), extra=json.loads(row[-1] or "{}"))


def values_id(product: Product) -> int:
    """Names these exact values, so that they are stored once."""
    return int(as_row(product)[0])


def pack_observation(observation: Observation) -> bytes:
    """Its rows are stored apart, and named here by their ids."""
    stored = _stored(observation, _OBSERVATION) | {"rows": list(map(values_id, observation.rows))}
    return _encode(stored).encode()


def rows_of(data: bytes) -> list[int]:
    """Returns the ids of the rows that a packed observation needs."""
    return list(json.loads(data)["rows"])


def unpack_observation(data: bytes, products: Mapping[int, Product]) -> Observation:
    stored = json.loads(data)
    observation = Observation(rows=[products[each] for each in stored.pop("rows")], **_fields(stored, _OBSERVATION))
    observation.candidates = [Candidate(*each) for each in observation.candidates]
    return observation


def pack_listing(listing: Listing) -> bytes:
    return _encode(_stored(listing, _LISTING)).encode()


def unpack_listing(data: bytes) -> Listing:
    return Listing(**_fields({"tiles": []} | json.loads(data), _LISTING))


def _stored(record: object, keys: dict[str, str]) -> dict[str, Any]:
    return {key: value for key, name in keys.items() if (value := getattr(record, name))}


def _fields(stored: dict[str, Any], keys: dict[str, str]) -> dict[str, Any]:
    return {keys[key]: value for key, value in stored.items()}
