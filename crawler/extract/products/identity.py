"""When two sightings in one run are the same product."""

from crawler import urls
from crawler.model import Product, Sighting
from crawler.text import fingerprint


def sightings(products: list[Product], url: str, canonical: str | None) -> list[Sighting]:
    found: dict[int, Sighting] = {}
    for product in products:
        values = repr(list(vars(product).values()))
        identity = fingerprint(repr((urls.site(url), _marks(product, canonical or url))))
        if identity in found and found[identity].product != product:
            identity = fingerprint(f"{identity}{values}")  # what differs within one page is never one product
        found.setdefault(identity, Sighting(fingerprint(values), identity, product))
    return list(found.values())


def _marks(product: Product, address: str) -> tuple[object, ...]:
    # The name is always part of it, since shops give many products one placeholder SKU or one canonical link.
    named = (product.name or "").casefold(), product.variant
    if identifier := product.sku or product.gtin:
        return *named, identifier
    if product.image or product.description:
        return *named, product.mpn, product.brand, product.price, product.image, product.description, product.extra
    return *named, product.price, product.extra, urls.key(address)
