"""Finds the prices that hold only for one way of paying, such as "R$ 90 no Pix", or only for members."""

import re
from decimal import Decimal
from functools import cache

from crawler.products import words
from crawler.products.page.layout import Layout
from crawler.products.price.cues import Amount
from crawler.products.words.patterns import phrase

_REACH = 50  # characters before and after an amount in which words may set terms for it
_NEAR = 120  # characters between the prices for two ways of paying
_MOST_DEARER = Decimal("1.35")  # than the price for the cheapest way of paying
_INSTALMENTS = re.compile(r"(?<![\d.,])(\d\d?)\s?(?:[x×]|[^\W\d]{4,12})\D{0,22}\Z")  # "10x sem juros de"


def prefer_ordinary(layout: Layout, amounts: list[Amount]) -> None:
    """Rules out each price for one way of paying that has the price for the other ways beside it."""
    offered = [each for each in amounts if _is_offered(each)]
    for amount in offered:
        dearer = [each for each in offered if _may_be_ordinary(each, amount)]
        if not dearer or not _is_by_payment(layout, amount, amounts):
            continue
        dearer = [each for each in dearer if not layout.is_elsewhere(each.index)]
        if ordinary := min(dearer, key=lambda each: each.value, default=None):
            amount.cues.add("condition")
            amount.role = "other"
            ordinary.cues -= {"instalment", "condition"}  # "or R$ 100 in 10 instalments", "€100 with a card"
            ordinary.cues |= {"current", "ordinary"}
            ordinary.role = "price"


def is_restricted(layout: Layout, price: Amount, amounts: list[Amount]) -> bool:
    """Does the page give this price only for one way of paying, or only to members?"""
    echoes = [each for each in amounts if each.value == price.value and _is_near(each, price)]
    if not all(_is_by_payment(layout, each, amounts) or _is_for_members(layout, each) for each in echoes):
        return False
    return not any(_adds_up_to(layout, each, price) for each in amounts if _is_near(each, price))


def is_a_little_dearer(price: Decimal, other: Decimal) -> bool:
    """Is it above the other by no more than shops take off for a way of paying?"""
    return other < price <= other * _MOST_DEARER


def _is_offered(amount: Amount) -> bool:
    """Is it a price, or one whose words tell only how it is paid?"""
    is_paid_so = amount.role == "other" and bool(amount.cues) and amount.cues <= {"instalment", "condition", "gross"}
    return (amount.role == "price" or is_paid_so) and amount.place.tag != "option" and not amount.tile


def _may_be_ordinary(amount: Amount, cheaper: Amount) -> bool:
    if not is_a_little_dearer(amount.value, cheaper.value) or not _is_near(amount, cheaper):
        return False
    return "regular" not in amount.cues  # "De R$ 120 por R$ 90 à vista" is a sale


def _is_near(one: Amount, other: Amount) -> bool:
    return abs(one.money.start - other.money.start) < _NEAR


def _is_by_payment(layout: Layout, amount: Amount, amounts: list[Amount]) -> bool:
    """Words that touch two prices belong to the lower, since a shop names the way of paying that saves money."""
    text, money = layout.text, amount.money
    cheaper = [each.money for each in amounts if is_a_little_dearer(amount.value, each.value)]
    if after := _paid_by().match(text, money.end, money.end + _REACH):
        return not any(0 <= each.start - after.end() < 6 for each in cheaper)
    before = _paying().search(text, max(0, money.start - _REACH), money.start)
    if not before or (layout.heading and layout.heading[0].holds(layout.place(layout.index_at(before.start())))):
        return False
    earlier = (_paid_by().match(text, each.end, money.start) for each in cheaper if each.end <= money.start)
    return not any(each and each.end() > before.start() for each in earlier)


def _is_for_members(layout: Layout, amount: Amount) -> bool:
    around = layout.text[max(0, amount.money.start - 25) : amount.money.end + 25]
    return "condition" in amount.cues and bool(phrase("page_parts", "member").search(around))


def _adds_up_to(layout: Layout, part: Amount, price: Amount) -> bool:
    """Do so many instalments come to the price? Then paying at once saves nothing."""
    count = _INSTALMENTS.search(layout.text, max(0, part.money.start - _REACH), part.money.start)
    return count is not None and abs(int(count[1]) * part.value - price.value) <= Decimal("0.01") * int(count[1])


@cache
def _paid_by() -> re.Pattern[str]:
    """Matches "no Pix" and "(5% off by bank transfer)", but no list such as "by bank transfer or card"."""
    discount = r"(?:[^\W\d]{1,4} )?-?\d\d? ?%[^\d\n]{0,16}?"
    listing = rf"(?:,| ?/| {words.any_of('page_parts', 'or')}) ?[^\W\d]{{3}}"
    ways = words.any_of("page_parts", "paid_by")
    return re.compile(rf"[ \n*(]*(?:{discount})?\b{ways}\b(?!{listing})", re.IGNORECASE)


@cache
def _paying() -> re.Pattern[str]:
    ways = "|".join(words.any_of("page_parts", name) for name in ("paid_by", "payment_price"))
    return re.compile(rf"\b(?:{ways})(?: por)?[ \n:)]*\Z", re.IGNORECASE)
