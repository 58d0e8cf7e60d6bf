"""What schema.org items say of products: offers, price specifications and variants."""

from decimal import Decimal

from crawler.extract.document import Document
from crawler.products import currencies
from crawler.products.amounts import is_same
from crawler.products.facts import MOST_VARIANTS, Facts, Variants, facts, inherited
from crawler.products.sources.items import Item, children, each, term, text, types
from crawler.products.stock import GONE

_PRODUCTS = {"product", "productgroup", "individualproduct", "productmodel", "someproducts", "vehicle", "car"}
# These are products when they are offered at a price.
_WORKS = {"book", "audiobook", "videogame", "musicalbum", "movie", "offering"}
_FORMER = {"listprice", "strikethroughprice", "msrp", "srp", "regularprice"}
_NOT_FOR_EVERYONE = ("validformembertier", "billingduration", "billingincrement", "eligiblecustomertype")
_OTHER_CHARGES = {"deliverychargespecification", "paymentchargespecification"}
_UNITS = {"KGM": "kg", "GRM": "g", "LTR": "l", "MLT": "ml", "MTR": "m", "MTK": "m2", "LBR": "lb", "ONZ": "oz"}
_PIECES = {"c62", "h87", "ea", "each", "piece", "item"}
_GTINS = ("gtin", "gtin13", "gtin14", "gtin12", "gtin8", "isbn", "ean", "upc")
_TRAITS = ("color", "size", "material", "pattern")


def products(items: list[Item], document: Document) -> list[tuple[Item, Variants]]:
    """Each product that the items are about. Those that they merely list or recommend are left out."""
    found = []
    for item in items:
        if "mainentity" in item or "itemoffered" in item or "@node" in item:
            found += [(each, _variants(each, document)) for each in _subjects(item)]
        elif _is_product(item):
            found.append((item, _variants(item, document)))
    return _grouped(found) if len(found) > 1 else found


def loose_offer(items: list[Item]) -> Facts:
    """The one offer that stands outside any product, as it does when a template closes an element too early."""
    offers = [_offer(item) for item in items if types(item) & {"offer", "aggregateoffer", "stray"}]
    priced = [offer for offer in offers if "price" in offer]
    return priced[0] if len({offer["price"] for offer in priced}) == 1 else {}


def _is_product(item: Item) -> bool:
    kinds = types(item)
    return not kinds.isdisjoint(_PRODUCTS) or (not kinds.isdisjoint(_WORKS) and "offers" in item)


def _subjects(item: Item) -> list[Item]:
    if _is_product(item):
        return [item]
    offered = [{"offers": item} | each for each in children(item, "itemoffered") if _is_product(each)]
    return offered + [each for each in children(item, "mainentity") if _is_product(each)]


def _grouped(found: list[tuple[Item, Variants]]) -> list[tuple[Item, Variants]]:
    """Joins variants that stand side by side and name their group."""
    groups: dict[object, tuple[Item, Variants]] = {}
    for item, variants in found:
        group = text(item, "isvariantof", "inproductgroupwithid", inner=("productgroupid", "@id", "name"))
        if group:
            groups.setdefault(group, (item, []))[1].extend(variants)
    for item, variants in found:
        names = {text(item, "productgroupid"), text(item, "@id")} & groups.keys()
        if names and "hasvariant" not in item:
            name = names.pop()
            groups[name] = item, [inherited(variants[0]) | variant for variant in groups[name][1]]
        elif names:
            groups[names.pop()] = item, variants
        elif "isvariantof" not in item and "inproductgroupwithid" not in item:
            groups[id(item)] = item, variants
    return list(groups.values())


def _variants(item: Item, document: Document) -> Variants:
    own = _own_facts(item)
    if "isvariantof" in item:
        own = next((inherited(_own_facts(group)) for group in children(item, "isvariantof")), {}) | own
    # A group may name variants by their address alone; those are read on their own pages.
    members = [each for each in children(item, "hasvariant") if each.keys() - {"@id", "@type", "url"}]
    if not members:
        return _offered(item, own, document)
    shared = inherited(own)
    return [_member(member, shared, document) for member in members[:MOST_VARIANTS]]


def _member(item: Item, shared: Facts, document: Document) -> Facts:
    own = _own_facts(item)
    label = _traits(item) or (own.get("name") if own.get("name") != shared.get("name") else None)
    return shared | _offered(item, own, document)[0] | facts({"variant": label})


def _traits(item: Item) -> str:
    return " / ".join(filter(None, (text(item, trait) for trait in _TRAITS)))


def _offered(item: Item, own: Facts, document: Document) -> Variants:
    """Offers that name different things are variants. Others are sellers, currencies or quantities of one thing."""
    listed = []
    for offer in children(item, "offers") or children(item, "offerdetails") or [item]:
        inner = children(offer, "offers")
        shared = {key: offer[key] for key in ("pricecurrency", "availability") if key in offer} if inner else {}
        listed += [shared | each for each in inner if "price" in each or "pricespecification" in each] or [offer]
    if len(listed) == 1:
        return [_offer(listed[0]) | own]
    by_variant: dict[str, list[tuple[Item, Facts]]] = {}
    for offer in listed[:MOST_VARIANTS]:
        found = _offer(offer) | facts({"variant": _variant_name(offer, own)})
        key = found.get("variant", "") + found.get("sku", found.get("gtin", ""))
        by_variant.setdefault(key, []).append((offer, found))
    if len(by_variant) > 1:
        by_variant.pop("", None)  # a summary of the others
    best = [_best(offers, document) for offers in by_variant.values()]
    if len(best) == 1:
        return [{name: value for name, value in best[0].items() if name != "variant"} | own]
    return [inherited(own) | offer for offer in best]


def _variant_name(offer: Item, product: Facts) -> str | None:
    thing = next(iter(children(offer, "itemoffered")), offer)
    name = _traits(thing) or text(thing, "name")
    if name and name != product.get("name") and name != "Default Title":
        return name
    has_code = text(thing, "sku", *_GTINS) or text(offer, "sku")
    return None if has_code else (text(offer, "url") or "").partition("variant=")[2].partition("&")[0]


def _best(offers: list[tuple[Item, Facts]], document: Document) -> Facts:
    """The one that any buyer gets, in the page's own currency, and new if it can be had new."""
    if len(offers) == 1:
        return offers[0][1]
    codes = {found["currency"] for _, found in offers if "currency" in found}
    local = currencies.local_code(codes, document) if len(codes) > 1 else None

    def standing(pair: tuple[Item, Facts]) -> tuple[bool, ...]:
        offer, found = pair
        is_foreign, is_gone = bool(local and found.get("currency") != local), found.get("availability") in GONE
        is_used = term((text(offer, "itemcondition") or "new")[:200]) not in ("new", "newcondition")
        return "price" not in found, _is_restricted(offer), is_foreign, is_gone, is_used

    return min(offers, key=standing)[1]


def _is_restricted(offer: Item) -> bool:
    """To members, instalments or a quantity."""
    least = next((text(each, "minvalue") for each in children(offer, "eligiblequantity")), None)
    return least not in (None, "0", "1") or any(key in offer for key in _NOT_FOR_EVERYONE)


def _own_facts(item: Item) -> Facts:
    rating = next(iter(children(item, "aggregaterating")), {})
    return facts(
        {
            "name": text(item, "name"),
            "url": text(item, "url", "@link"),
            "sku": text(item, "sku"),
            "gtin": text(item, *_GTINS),
            "mpn": text(item, "mpn"),
            "brand": text(item, "brand", "manufacturer", inner=("name", "@value")),
            "variant": _traits(item) if "isvariantof" in item or "inproductgroupwithid" in item else None,
            "category": text(item, "category", inner=("name", "@value")),
            "image": text(item, "image", inner=("url", "contenturl")),
            "description": text(item, "description"),
            "rating": text(rating, "ratingvalue"),
            "review_count": text(rating, "reviewcount", "ratingcount"),
        }
    )


def _offer(offer: Item) -> Facts:
    thing = next(iter(children(offer, "itemoffered")), offer)
    found = facts(
        {
            "price": text(offer, "price", "lowprice", inner=("@value", "price", "value")),
            "top_price": text(offer, "highprice"),
            "regular_price": text(offer, "formerprice"),
            "currency": text(offer, "pricecurrency", "currency"),
            "availability": text(offer, "availability"),
            "sku": text(offer, "sku") or text(thing, "sku"),
            "gtin": text(thing, *_GTINS),
            "url": text(offer, "url"),
        }
    )
    by_tax: dict[str, Facts] = {}
    specifications = children(offer, "pricespecification")
    if len(specifications) > 1:  # a sale price beats one of no stated kind
        specifications.sort(key=lambda each: not (text(each, "pricetype") or "").endswith("SalePrice"))
    for specification in specifications:
        specified = _specified(specification)
        found = specified | found
        if "price" in specified:
            includes_tax = next(iter(each(specification.get("valueaddedtaxincluded"))), None)  # a truth value, or text
            by_tax.setdefault(str(includes_tax).lower(), specified)
    is_without_tax = "false" in by_tax and is_same(by_tax["false"]["price"], found["price"])
    return found | by_tax.get("true", {}) if is_without_tax else found


def _specified(specification: Item) -> Facts:
    if types(specification) & _OTHER_CHARGES or _is_restricted(specification):
        return {}
    kind = term((text(specification, "pricetype") or "")[:200])
    if "pricecomponenttype" in specification or kind not in (*_FORMER, "saleprice", ""):
        return {}
    unit = _unit(next(iter(children(specification, "referencequantity")), specification))
    field = "regular_price" if kind in _FORMER else "unit_price" if unit else "price"
    currency = text(specification, "pricecurrency")
    return facts({field: text(specification, "price", "minprice"), "currency": currency, "unit": unit})


def _unit(quantity: Item) -> str | None:
    unit = text(quantity, "unitcode", "unittext")
    if not unit or unit.lower() in _PIECES:
        return None
    size, name = facts({"price": text(quantity, "value")}).get("price", "1"), _UNITS.get(unit.upper(), unit)
    return name if Decimal(size) == 1 else f"{size} {name}"
