"""Whether two prices can be compared: their currency and their tax."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

from crawler.compare.items import Item
from crawler.notices import Notice
from crawler.products.price.currencies import possible_codes

NEAR = 2  # the same kettle may cost 50 EUR and 70 EUR, but a price of 550 is in another currency
_FEWEST_FAR = 3  # fewer may be wrong matches


def likely_currencies(matched: Counter[str], near: Counter[str], far: Counter[str]) -> list[str]:
    """Returns the currencies that the user's prices may be in, the likeliest first.

    Each counter has the matching offers by currency: all, those within `NEAR` of the user's amount, and those beyond.
    """
    possible = [code for code in matched if far[code] < max(_FEWEST_FAR, 10 * near[code])]
    return sorted(possible, key=lambda code: (-near[code], -matched[code]))


class Terms:
    """Decides whether two prices are in one currency and alike as to tax, and counts each doubt for a warning."""

    def __init__(self, currencies: Sequence[str], tax: str) -> None:
        """These hold where the user's list does not say. The likeliest currency comes first."""
        self._currencies = currencies
        self._usual_tax = tax
        self._doubts: Counter[tuple[str, tuple[tuple[str, str | None], ...]]] = Counter()

    @classmethod
    def of(cls, pairs: Sequence[tuple[Item, Item]]) -> Self:
        """Returns the terms that the user's items suggest, each beside a shop's that matches it."""
        matched, near, far = Counter[str](), Counter[str](), Counter[str]()
        for mine, theirs in pairs:
            if not theirs.currency:
                continue
            matched[theirs.currency] += 1
            if mine.amount and theirs.amount:
                is_near = mine.amount / NEAR <= theirs.amount <= mine.amount * NEAR
                (near if is_near else far)[theirs.currency] += 1
        taxes = {theirs.tax for _, theirs in pairs}
        return cls(likely_currencies(matched, near, far), "excluded" if taxes == {"excluded"} else "included")

    def usual_currency(self, sign: str | None) -> str | None:
        """Returns the likeliest currency of those that the user's sign, or the lack of one, allows."""
        return next((code for code in self._currencies if not sign or code in possible_codes(sign)), sign)

    def obstacle(self, mine: Item, theirs: Item) -> str | None:
        """Returns "currency" or "tax" if that keeps two prices from being compared."""
        if theirs.currency and theirs.currency != self.usual_currency(mine.currency):
            return "currency"
        if theirs.tax and theirs.tax != (mine.tax or self._usual_tax):
            return "tax"
        return None

    def note_doubts(self, mine: Item, theirs: Item, shop: str) -> None:
        """Counts what keeps two prices from being compared, or else what is assumed in comparing them."""
        currency = self.usual_currency(mine.currency)
        if currency != mine.currency:
            self._note("comparison.currency_assumed", currency=currency)
        obstacle = self.obstacle(mine, theirs)
        if obstacle == "currency":
            code = "comparison.other_currency" if currency else "comparison.currency_unknown"
            self._note(code, shop=shop, theirs=theirs.currency, currency=currency)
            return
        if obstacle == "tax":
            self._note(_OTHER_TAX[theirs.tax == "included", mine.tax is not None], shop=shop)
            return
        if currency and not theirs.currency:
            self._note("comparison.no_currency", shop=shop, currency=currency)
        if (mine.tax or self._usual_tax) == "excluded":
            if not theirs.tax:
                self._note("comparison.tax_unknown", shop=shop)
            elif not mine.tax:
                self._note("comparison.tax_assumed")
        elif not mine.tax and not mine.url:  # a shop's own page shows prices as the rivals' do
            self._note("comparison.with_tax_taken")
        if theirs.doubt:
            self._note("comparison.doubtful", shop=shop)

    def warnings(self) -> list[str]:
        counted = self._doubts.items()
        return [str(Notice(code, then=None, prices=count, **dict(values))) for (code, values), count in counted]

    def _note(self, code: str, **values: str | None) -> None:
        self._doubts[code, tuple(values.items())] += 1


# By whether the shop's price includes tax, and whether the user said what theirs does.
_OTHER_TAX = {
    (True, True): "comparison.with_tax",
    (True, False): "comparison.with_tax_assumed",
    (False, True): "comparison.without_tax",
    (False, False): "comparison.without_tax_assumed",
}
