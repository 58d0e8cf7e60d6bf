"""When two sightings in one run are the same product. It depends on nothing but what is stored of them."""

import re
from collections import Counter

from crawler import urls
from crawler.model.products import Product, Sighting
from crawler.packing import fingerprint

_PLACEHOLDER = re.compile(
    r"\W*|(.)\1*|0*1|1234?5?6?7?8?9?0?|(?:product[ _-]?)?(?:sku|id|code)|n/?a|none|null|default|test|tb[acd]|sample",
    re.IGNORECASE,
)


def sightings(products: list[Product], url: str, canonical: str | None) -> list[Sighting]:
    site = urls.site(url)
    marks = [repr((site, _marks(product, url, canonical, is_alone=len(products) == 1))) for product in products]
    shared = {mark for mark, count in Counter(marks).items() if count > 1} if len(marks) > 1 else ()
    found: dict[int, Sighting] = {}
    for product, mark in zip(products, marks, strict=True):
        values = repr(list(vars(product).values()))
        # What differs within one page is never one product, whichever of them the page shows first.
        identity = fingerprint(mark + repr(_particulars(product)) if mark in shared else mark)
        if identity in found and found[identity].product != product:
            identity = fingerprint(f"{identity}{values}")
        found.setdefault(identity, Sighting(fingerprint(values), identity, product))
    return list(found.values())


def _marks(product: Product, url: str, canonical: str | None, is_alone: bool) -> tuple[object, ...]:
    # The name is always part of it, since shops give many products one placeholder SKU or one canonical link.
    named = (product.name or "").casefold(), product.variant
    if product.name and product.sku and not _PLACEHOLDER.fullmatch(product.sku):
        return *named, product.sku, product.gtin if is_alone else None  # a page may give the shown variant's only
    if product.name and product.gtin and not _PLACEHOLDER.fullmatch(product.gtin):
        return *named, product.gtin
    address = canonical if canonical and urls.split(canonical)[2] != "/" else url
    if product.variant:  # the query chooses a variant, and the page's picture with it
        return *named, product.sku, product.price, urls.key(address.partition("?")[0])
    is_described = product.name and (product.image or product.description)
    return *named, product.sku, *_particulars(product), None if is_described else urls.key(address)


def _particulars(product: Product) -> tuple[object, ...]:
    return product.gtin, product.mpn, product.brand, product.price, product.image, product.description, product.extra
