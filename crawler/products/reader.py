"""The way in: a parsed page to its products, merged field by field from the best source that knows."""

from decimal import Decimal

from crawler.extract.document import Document
from crawler.model.products import Observation, Product
from crawler.products import amounts, breadcrumbs, currencies, fields, page_details, page_kind, subject
from crawler.products.draft import Draft, Drafts
from crawler.products.facts import Facts, Variants, inherited
from crawler.products.sources import json_ld, microdata, open_graph, schema, woocommerce
from crawler.products.sources.items import Item, types
from crawler.products.visible import VisiblePage

_ESSENTIAL = frozenset({"name", "price", "currency", "availability"})
_IDENTIFIERS = frozenset({"sku", "gtin"})


def find_products(document: Document, selectors: dict[str, str]) -> list[Product]:
    """The page's products, the variant that it shows first. Leaves the tree as it is."""
    return [draft.product() for draft in read_drafts(document, selectors)]


def observe(document: Document, selectors: dict[str, str]) -> Observation | None:
    """Returns what the page says of the product that it is about, if there is one."""
    rows = find_products(document, selectors)
    return Observation("page", rows) if rows else None


def read_drafts(document: Document, selectors: dict[str, str]) -> list[Draft]:
    return _Reading(document).drafts(selectors)


def doubts(document: Document, drafts: list[Draft], selectors: dict[str, str]) -> list[str]:
    """What a person should know before trusting these products."""
    chosen, extra = fields.select(document, selectors)
    found = [
        f"--field {name}: {css} gives no value on this page."
        for name, css in selectors.items()
        if not (chosen | extra).get(name)
    ]
    if drafts and (source := drafts[0].sources.get("price", "page")) not in ("page", "field"):
        shown = VisiblePage(document, [], {"name": drafts[0].values.get("name", "")}).prices.facts().get("price")
        if shown and not any(amounts.is_same(shown, draft.values.get("price", "0")) for draft in drafts):
            found.append(
                f"The markup and the visible price disagree: {source} says {drafts[0].values['price']}, and the page"
                f" shows {shown}. To take the visible one, give --field price=CSS."
            )
        elif not shown and (thousands := amounts.as_thousands(drafts[0].values["price"])):
            found.append(f"The price {drafts[0].values['price']} is read as a decimal; the shop may mean {thousands}.")
    return found


class _Reading:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._scripts = document.tree.tags("script")
        self._items: dict[str, list[Item]] = {}
        self._tags = open_graph.read(document)
        self._drafts = Drafts()

    def drafts(self, selectors: dict[str, str]) -> list[Draft]:
        document, drafts = self._document, self._drafts
        chosen, extra = fields.select(document, selectors) if selectors else ({}, {})
        self._read_markup()
        page = VisiblePage(document, self._scripts, self._tags | drafts.first)
        if not self._is_product_page(page, chosen):
            return []
        self._read_platform_variants(page)
        if drafts and self._is_complete(drafts.first | self._tags):
            drafts.add([self._tags], "opengraph")
        else:
            self._read_fallbacks(page)
        self._check_thousands(page)
        self._read_category()
        if chosen and not drafts:
            drafts.append(Draft())
        for draft in drafts:
            # A price or a code on the page is that of the variant which it shows.
            draft.overrule(chosen if draft is drafts[0] else inherited(chosen), "field")
            draft.extra = dict(extra)
            draft.reconcile(document)
        return drafts

    def _read_markup(self) -> None:
        document = self._document
        self._add_items("json-ld", json_ld.read(self._scripts))
        if "itemprop" in document.text:
            self._add_items("microdata", microdata.read(document, microdata.MICRODATA))
        if not self._is_complete(self._drafts.first) and "typeof=" in document.text:
            self._add_items("rdfa", microdata.read(document, microdata.RDFA))

    def _add_items(self, source: str, items: list[Item]) -> None:
        self._items[source] = items
        self._add(subject.chosen(schema.products(items, self._document), self._document), source)

    def _add(self, variants: Variants, source: str) -> None:
        self._drafts.add(subject.shown_first(variants, self._document, self._tags.get("price")), source)

    def _is_complete(self, product: Facts) -> bool:
        return product.keys() >= _ESSENTIAL and not _IDENTIFIERS.isdisjoint(product)

    def _is_product_page(self, page: VisiblePage, chosen: Facts) -> bool:
        document, marked = self._document, self._drafts.first
        is_one_offer = "price" in marked and ("top_price" not in marked or "sku" in marked)
        if is_one_offer and subject.is_in_title(marked, document):
            return True
        kinds = {kind for items in self._items.values() for item in items for kind in types(item)}
        if marked:
            is_named = subject.is_named_by_page(marked, document)
            if not is_named and page_kind.is_about_something_else(document, kinds):
                return False
            if is_named and (is_one_offer or ("sku" in marked and "price" not in marked)):
                return True
            # Listings and whole shops pose as a product to get stars in search results.
            has_substance = is_named or "price" in marked or not _IDENTIFIERS.isdisjoint(marked)
            if has_substance and not page.is_listing:
                return True
        if "price" in self._tags and open_graph.page_type(document) != "product.group":
            return True
        if chosen.keys() & {"price", "sku"} and not page.is_listing:
            return True
        return page.offers_a_product(kinds)

    def _read_platform_variants(self, page: VisiblePage) -> None:
        """Shopify and WooCommerce often mark up one offer for a product that has many."""
        marked = self._drafts.first
        if len(self._drafts) < 2 and (len(self._scripts) > 1 or "top_price" in marked or "price" not in marked):
            if woocommerce.MARK in self._document.text:
                self._add(woocommerce.variants(self._document), "script")
            elif "Shopify" in self._document.text and len(page.embedded) > 1:
                self._add(page.embedded, "script")

    def _read_fallbacks(self, page: VisiblePage) -> None:
        drafts = self._drafts
        if "price" not in drafts.first:
            for source, items in self._items.items():
                drafts.add([schema.loose_offer(items)], source)
        if "name" not in drafts.first:
            drafts.add([page_details.name(page.layout)], "page")  # og:title often has the shop's name too
        drafts.add([self._tags], "opengraph")
        shown = page.prices.facts()
        if len(drafts) == 1 and "price" in drafts.first and _corrects(shown, drafts.first["price"]):
            drafts[0].overrule(shown, "page")
        drafts.add([shown | page.details], "page")
        if not self._is_complete(drafts.first):
            self._add(page.from_scripts, "script")
        if "sku" not in drafts.first and len(drafts) == 1:
            drafts.add([page.product_id], "page")
        if "image" not in drafts.first:
            drafts.add([page_details.image(page.layout, drafts.first.get("name", ""))], "page")
        if "description" not in drafts.first:
            drafts.add([page_details.description(page.layout)], "page")

    def _check_thousands(self, page: VisiblePage) -> None:
        """A machine field's 1.299 is a decimal by the standard, but shops put their display text there."""
        first = self._drafts.first
        if thousands := amounts.as_thousands(first.get("price", "")):
            shown = {Decimal(each.money.amount) for each in page.prices.amounts}
            currency = first.get("currency")
            if (
                currency not in currencies.THREE_DECIMALS
                and Decimal(first["price"]) not in shown
                and (Decimal(thousands) in shown or currency in currencies.NO_DECIMALS)
            ):
                for draft in self._drafts:
                    for name in draft.values.keys() & {"price", "regular_price"}:
                        draft.values[name] = amounts.as_thousands(draft.values[name]) or draft.values[name]

    def _read_category(self) -> None:
        trails = ((source, breadcrumbs.in_markup(items)) for source, items in self._items.items())
        marked = next((each for each in trails if each[1] is not None), None)
        source, crumbs = marked or ("page", breadcrumbs.on_page(self._document))
        names = list({draft.values.get("name", "") for draft in self._drafts})
        if crumbs and (path := breadcrumbs.category(crumbs, names, self._document)):
            for draft in self._drafts:
                draft.overrule({"category": path}, source)


def _corrects(shown: Facts, marked: str) -> bool:
    """Is the marked-up price the one that the page strikes out, or the shown one in cents?"""
    wrong = [Decimal(shown[name]) * factor for name, factor in (("regular_price", 1), ("price", 100)) if name in shown]
    return Decimal(marked) in wrong
