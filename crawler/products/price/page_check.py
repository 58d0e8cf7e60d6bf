"""Holds what markup and data say against the visible page. The price is what a visitor sees and pays."""

import re
from decimal import ROUND_HALF_UP, Decimal

from crawler.products.draft import Dispute, Doubt, Draft, Drafts
from crawler.products.facts import PRICES, Facts
from crawler.products.page import buttons, details, stock, tax
from crawler.products.page.layout import Layout
from crawler.products.page.nodes import STRUCK
from crawler.products.page.visible import VisiblePage
from crawler.products.price import amounts, currencies, terms
from crawler.products.price.amounts import Money
from crawler.products.price.cues import Amount
from crawler.products.price.page_price import Prices, plain_prices
from crawler.products.sources import choices, conditions

_CENT = Decimal("0.01")
_LIKELIER = 0.6  # the confidence at which a visible price is right more often than markup that the page does not show
_BLOCK = 40  # characters between the amounts that make up one statement of a price
_NOTE = 25  # characters after an amount in which a note on tax is its own
_PERCENT = re.compile(r"(?<![\d.,])(\d\d?) ?%")


def check_price(drafts: Drafts, page: VisiblePage) -> None:
    """Corrects the price or notes a doubt, and adds what only the page shows."""
    if "price" not in drafts.first:
        if page.prices.is_withheld:
            drafts[0].doubt(Doubt.UNCLEAR_PRICE)
        return
    prices = _plain_prices(drafts[0], page)
    if not prices:
        _mend_thousands(drafts, page)
        prices = page.prices
    if not prices.best:
        _add_tax_shown_in_passing(drafts, prices, page.layout)
    elif _compare(drafts, prices, page):
        _note_tax(drafts, page.layout, prices.best.money)
    _note_terms(drafts, prices, page.layout)


def _note_terms(drafts: Drafts, prices: Prices, layout: Layout) -> None:
    """Notes a doubt if the page says that the price does not hold for every buyer, or for every variant."""
    first = drafts[0]
    own = (each for each in prices.amounts if _is_shown_as(first.values.get("price"), each.money.amount))
    shown = next((each for each in own if not layout.is_elsewhere(each.index)), None)
    if shown and terms.is_restricted(layout, shown, prices.amounts):
        for draft in drafts:
            draft.doubt(Doubt.TERMS)
    if len(drafts) > 1 or "price" not in first.values:
        return
    if choices.has_surcharges(layout):
        first.doubt(Doubt.OPTIONS)
    elif shown and "start" in shown.cues and "variant" not in first.values:
        first.doubt(Doubt.RANGE)


def _plain_prices(draft: Draft, page: VisiblePage) -> Prices | None:
    """Returns the prices of a page that so plainly agrees with the draft that no amount need be scored."""
    plain = plain_prices(page.layout, draft.values["price"])
    if plain and draft.sources["price"] == "page" and len({each.value for each in plain.amounts}) > 1:
        return None  # nothing but the page vouches for the choice among them
    return plain


def _compare(drafts: Drafts, prices: Prices, page: VisiblePage) -> bool:
    """Returns whether the price that the page shows is the product's."""
    first, shown = drafts[0], prices.facts()
    if first.sources["price"] == "page":
        if not prices.is_plain or prices.may_be_of_add_on:
            _check_visible(first, page, shown["price"])
        return True
    if first.values.get("currency") in currencies.THREE_DECIMALS and _has_same_digits(first.values, shown):
        return True
    for draft in drafts:
        if _is_shown_as(draft.values.get("price"), shown["price"]):
            _agree(draft, shown)
            _lead_with_shown(drafts, draft, prices, shown)
            return True
    if conditions.is_noted(shown["price"], first.values):
        return False  # the page puts a monthly rate or the price for a hundred first
    if _is_discount_on_terms(first, prices, page.layout):
        return False
    _lead_with_disputed(drafts, shown)
    first = drafts[0]
    dispute = Dispute(first.sources["price"], first.values["price"], shown["price"])
    is_taken = _settle(drafts, prices, page.layout)
    if is_taken or first.doubts:
        first.dispute = dispute
    return is_taken


def _is_discount_on_terms(draft: Draft, prices: Prices, layout: Layout) -> bool:
    """Does the page show only a lower price for one way of paying, while the markup has the ordinary one?"""
    best, marked = prices.best, Decimal(draft.values["price"])
    if not best or any(each.value == marked for each in prices.amounts):
        return False
    return terms.is_a_little_dearer(marked, best.value) and terms.is_restricted(layout, best, prices.amounts)


def _lead_with_shown(drafts: Drafts, twin: Draft, prices: Prices, shown: Facts) -> None:
    """Puts first the variant whose price the page shows, unless the address or the form chooses another."""
    is_chosen = "is_shown" in drafts.first
    if len(drafts) == 2 and "regular_price" in shown:
        drafts[:] = [draft for draft in drafts if draft is twin or not _is_former_offer(draft, shown)]
    if not is_chosen and prices.best and prices.best.role == "price":
        drafts.sort(key=lambda draft: draft is not twin)


def _lead_with_disputed(drafts: Drafts, shown: Facts) -> None:
    """Puts first the variant that the page's price is of: the one that it strikes out, or shows with tax."""

    def distance(draft: Draft) -> tuple[bool, bool]:
        price = draft.values.get("price")
        is_struck = "regular_price" in shown and _is_shown_as(price, shown["regular_price"])
        return not is_struck, not (price and tax.factor_between(price, shown["price"]))

    drafts.sort(key=distance)


def check_stock(drafts: Drafts, page: VisiblePage) -> None:
    """Corrects the stock of the variant that the page shows, or notes a doubt. A working buy button fills a gap."""
    first, layout = drafts[0], page.layout
    marked, shown = first.values.get("availability"), page.availability.get("availability")
    if not marked:
        if shown and not any("availability" in draft.values for draft in drafts):
            first.fill({"availability": shown}, "page")
        elif "price" in first.values and buttons.has_working_button(layout):
            first.fill({"availability": "InStock"}, "page")
        return
    if not shown or shown == marked:
        return
    if len(drafts) > 1 and first.sources["availability"] == "script":
        return  # the page is made from that data
    if (shown in stock.GONE) == (marked in stock.GONE):
        if marked == "InStock" and shown in ("BackOrder", "PreOrder") and details.states_stock(layout):
            first.overrule({"availability": shown}, "page")
        return
    if len({draft.values.get("availability") in stock.GONE for draft in drafts}) > 1:
        return  # the words may be about any of them
    if not details.states_stock(layout):
        return
    if buttons.has_working_button(layout) != (shown in stock.GONE):
        first.overrule({"availability": shown}, "page")
    else:
        first.doubt(Doubt.STOCK_DISAGREES)


def _has_same_digits(marked: Facts, shown: Facts) -> bool:
    return amounts.as_thousands(marked["price"]) == shown["price"]


def _check_visible(draft: Draft, page: VisiblePage, price: str) -> None:
    """Holds a price that only the page gives against the amounts beside it, and against the data for scripts."""
    prices, layout = page.prices, page.layout
    block = _block_around_price(prices, layout)
    lowest = min(block, key=lambda each: each.value, default=None)
    if lowest and lowest is block[-1] and any(place.tag in STRUCK for place in lowest.place.path[-2:]):
        draft.drop("price", "sign", "unit_price", "unit")  # even the last price is struck out, as on a gift
    elif prices.is_sure or any(_is_shown_as(each.get("price"), price) for each in page.from_scripts):
        return
    elif _ends_with_its_discount(block, layout):
        draft.overrule({"price": block[-1].money.amount, "regular_price": block[0].money.amount}, "page")
    else:
        draft.doubt(Doubt.UNCLEAR_PRICE)


def _block_around_price(prices: Prices, layout: Layout) -> list[Amount]:
    """Returns the amounts below the heading that stand close to the likeliest one, in reading order."""
    block = []
    for each in prices.amounts:
        is_close = prices.best and abs(each.money.start - prices.best.money.start) < _BLOCK
        if not is_close or layout.is_elsewhere(each.index) or layout.distance(each.index) <= 0:
            continue
        if not (layout.heading and layout.heading[0].holds(each.place)):
            block.append(each)
    return block


def _ends_with_its_discount(block: list[Amount], layout: Layout) -> bool:
    """Does a percentage follow that leads from the first amount to the last, as in "€80 €60 -25%"?"""
    if len(block) < 2:
        return False
    end = block[-1].money.end
    stated = _PERCENT.search(layout.text, end, end + 20)
    return stated is not None and abs(100 - 100 * block[-1].value / block[0].value - int(stated[1])) <= 0.5


def _is_shown_as(marked: str | None, shown: str) -> bool:
    """Shops round in either direction, and some show no cents. But 4.13 is not shown as 5: that is tax."""
    if marked is None:
        return False
    gap = abs(Decimal(shown) - Decimal(marked))
    if gap <= _CENT:
        return True
    return gap < 1 and "." not in shown and not tax.factor_between(marked, shown)


def _is_former_offer(draft: Draft, shown: Facts) -> bool:
    """An offer that has only a name, at the price that the page strikes out, is no variant."""
    has_identity = not draft.values.keys().isdisjoint(("sku", "gtin", "variant_id", "url", "traits"))
    is_marked_up = draft.sources.get("price") != "script"
    return is_marked_up and not has_identity and _is_shown_as(draft.values.get("price"), shown["regular_price"])


def _agree(draft: Draft, shown: Facts) -> None:
    """Takes what stands beside a price that both name."""
    beside = {name: value for name, value in shown.items() if name not in ("price", "sign")}
    if "." in shown["price"] and 0 < abs(Decimal(draft.values["price"]) - Decimal(shown["price"])) <= _CENT:
        beside["price"] = shown["price"]
    if "unit_price" in draft.values:
        beside = {name: value for name, value in beside.items() if not name.startswith("unit")}
    if "regular_price" in beside and _is_shown_as(draft.values.get("regular_price"), beside["regular_price"]):
        del beside["regular_price"]
    draft.overrule(beside, "page")
    _take_sign(draft, shown.get("sign"))


def _take_sign(draft: Draft, sign: str | None) -> None:
    """Templates leave their default currency in the markup, so a sign that cannot mean it wins."""
    currency = draft.values.get("currency")
    if sign and not (currency and currencies.may_mean(sign, currency)):
        draft.drop("currency")
        draft.overrule({"sign": sign}, "page")


def _settle(drafts: Drafts, prices: Prices, layout: Layout) -> bool:
    """Chooses between two prices that differ. Returns whether the page's was taken."""
    first, shown = drafts[0], prices.facts()
    marked = first.values["price"]
    repeats = [each for each in prices.amounts if not each.is_in_tile and amounts.is_same(each.money.amount, marked)]
    roles: set[str] = {each.role for each in repeats if not layout.is_hidden(each.place)}
    is_on_terms = bool(repeats) and all("condition" in each.cues for each in repeats)
    is_explained = (is_on_terms or _is_explained(first.values, shown)) and prices.confidence >= _LIKELIER
    # Confidence ranks a page's amounts, so it says little of a lone one without a heading or a button to belong to.
    is_anchored = bool(layout.heading) or buttons.can_be_bought(layout)
    is_sure = prices.is_sure and is_anchored
    factor = None if is_on_terms else _factor(marked, shown["price"], roles)
    is_net = factor and prices.best and _is_said_to_add_tax(first, prices.best, layout)

    if "price" in roles and not (is_explained or is_net):  # the page shows the marked-up price too
        if is_sure and max(map(prices.probability, repeats)) < 1 - _LIKELIER:
            first.doubt(Doubt.PRICE_DISAGREES)
        return False
    if factor:
        for draft in drafts:
            _scale(draft, factor)
        _take_shown(first, shown)
        return True
    if len(drafts) > 1 and first.sources["price"] == "script":
        return False  # the shop's own scripts show these prices once a variant is chosen
    if not (is_sure or is_explained):
        first.doubt(Doubt.PRICE_DISAGREES)
        if roles or not is_anchored or prices.confidence < _LIKELIER or prices.may_be_of_add_on:
            return False
    for draft in drafts[1:]:  # markup that is wrong about one variant may be wrong about all
        draft.doubt(Doubt.PRICE_DISAGREES)
    first.drop_price()
    local = currencies.of_country(currencies.possible_codes(shown.get("sign", "")), layout.document)
    if local and local != first.values.get("currency") and not is_explained:
        first.overrule({"currency": local}, "page")  # the markup's amount was one in its own currency
    _take_shown(first, shown)
    return True


def _take_shown(draft: Draft, shown: Facts) -> None:
    draft.overrule({name: value for name, value in shown.items() if name != "sign"}, "page")
    _take_sign(draft, shown.get("sign"))


def _is_said_to_add_tax(draft: Draft, amount: Amount, layout: Layout) -> bool:
    """Does the markup say that its price is without tax, or a note right after the amount that this one has it?"""
    following = layout.text[amount.money.end : amount.money.end + _NOTE]
    return draft.values.get("tax") == "excluded" or tax.in_words(following) == "included"


def _add_tax_shown_in_passing(drafts: Drafts, prices: Prices, layout: Layout) -> None:
    """Where no amount stands out as the price, one that is the marked-up price with tax still tells what it is."""
    marked = drafts.first["price"]
    own = [each for each in prices.amounts if not each.is_in_tile and not layout.is_hidden(each.place)]
    if any(each.value == Decimal(marked) for each in own):
        return
    for amount in own:
        factor = tax.factor_between(marked, amount.money.amount)
        if factor and amount.role == "price" and _is_said_to_add_tax(drafts[0], amount, layout):
            for draft in drafts:
                _scale(draft, factor)
            drafts[0].overrule({"price": amount.money.amount}, "page")
            return


def _factor(marked: str, shown: str, roles: set[str]) -> Decimal | None:
    """Returns what turns each marked-up price into the shown one, if the markup counts cents or leaves out tax."""
    if Decimal(marked) == 100 * Decimal(shown):
        return _CENT
    return None if "former" in roles else tax.factor_between(marked, shown)


def _is_explained(marked: Facts, shown: Facts) -> bool:
    """Does the page strike the marked-up price out, or the markup name the shown price too?"""
    others = [*marked.get("other_prices", "").split(), marked.get("top_price", "0")]
    is_struck = amounts.is_same(shown.get("regular_price", "0"), marked["price"])
    return is_struck or any(amounts.is_same(other, shown["price"]) for other in others)


def _scale(draft: Draft, factor: Decimal) -> None:
    scaled = {name: Decimal(draft.values[name]) * factor for name in draft.values.keys() & PRICES}
    draft.overrule({name: f"{value.quantize(_CENT, ROUND_HALF_UP):f}" for name, value in scaled.items()}, "page")
    if factor > 1:
        draft.overrule({"tax": "included"}, "page")


def _mend_thousands(drafts: Drafts, page: VisiblePage) -> None:
    """A machine field's 1.299 is a decimal by the standard, but shops put their display text there."""
    first = drafts.first
    thousands = amounts.as_thousands(first.get("price", ""))
    if not thousands or first.get("currency") in currencies.THREE_DECIMALS:
        return
    shown = {Decimal(each.money.amount) for each in page.prices.amounts}
    if Decimal(first["price"]) in shown:
        return
    if Decimal(thousands) in shown or first.get("currency") in currencies.NO_DECIMALS:
        for draft in drafts:
            for name in draft.values.keys() & PRICES:
                draft.values[name] = amounts.as_thousands(draft.values[name]) or draft.values[name]
    elif not page.prices.best:
        drafts[0].doubt(Doubt.DECIMALS)


def _note_tax(drafts: Drafts, layout: Layout, price: Money) -> None:
    if kind := tax.of_price(layout, price):
        for draft in drafts:
            draft.overrule({"tax": kind}, "page")
