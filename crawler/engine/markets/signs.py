"""Finds the signs that a request has switched the market, and says which of them are worth a check."""

from crawler import urls
from crawler.model.cookies import Cookie
from crawler.model.tasks import Result, Task
from crawler.packing import fingerprint
from crawler.store.entry import Entry
from crawler.store.market import Market, Pricing, Sign

_FREE_CHECKS = 30
_ANSWERS_FOR_ANOTHER_CHECK = 20
_VALUES_TO_CLEAR_A_NAME = 2  # of two currencies one must switch, so ?sort=1 and ?sort=2 clear ?sort=3
_REDIRECTS_TO_CLEAR_A_FOLDER = 8  # links that lead back have no name
_PERMANENT = (301, 308)


def pricing_of(result: Result) -> Pricing | None:
    """Returns what a product page shows of its market. None for any other answer."""
    rows = [row for row in result.products if row.price]
    if result.problem or not rows:
        return None
    prices = sorted((row.price, row.tax or "") for row in rows)
    currencies = sorted({row.currency or "" for row in rows})
    language = result.traits.language if result.traits else None
    tax = min((row.tax for row in rows if row.tax), default="")
    return Pricing(str(fingerprint(repr(prices))), " ".join(currencies), language or "", tax)


def changed_cookies(task: Task, result: Result) -> list[Cookie]:
    """Returns the cookies that an answer has added or given another value."""
    sent = {cookie.key: cookie.value for cookie in task.cookies}
    return [cookie for cookie in result.cookies if sent.get(cookie.key) != cookie.value]


def of_parameters(added: list[str]) -> list[Sign]:
    """Returns the signs of the pairs that a URL adds to a known page's, such as "vat=0"."""
    return [Sign("parameter", name, value) for name, _, value in (pair.partition("=") for pair in added)]


def of_answer(
    market: Market, entry: Entry, result: Result, pricing: Pricing | None, changed: list[Cookie]
) -> list[Sign]:
    """Returns an answer's signs: a changed cookie, another currency, language or tax, or a redirect that leads back."""
    if _is_cookie_gate(entry, result):
        return []
    found = [Sign("cookie", cookie.name, cookie.value[:40]) for cookie in changed]
    expected = market.reference.expected
    is_plain_move = result.status in _PERMANENT and not changed
    if pricing and expected and pricing.locale != expected.locale:
        found.append(Sign("offer", "", " ".join(pricing.locale)))
    elif pricing and expected and pricing.tax and expected.tax not in ("", pricing.tax):
        found.append(Sign("offer", "tax", pricing.tax))
    elif result.redirect and not is_plain_move and _leads_back(market, entry, result.redirect):
        path = urls.split(entry.url)[2].partition("?")[0]
        folder = path.rstrip("/").rpartition("/")[0]
        found.append(Sign("redirect", folder, entry.url[-200:]))
    return found


def worth_a_check(market: Market, signs: list[Sign], answers: int) -> list[Sign]:
    """Returns the signs that have not proved harmless, if a host with this many answers can afford another check."""
    if market.checks >= _FREE_CHECKS + answers // _ANSWERS_FOR_ANOTHER_CHECK:
        return []
    return [sign for sign in signs if not _is_harmless(market, sign)]


def _is_harmless(market: Market, sign: Sign) -> bool:
    values = [each.value for each in market.harmless if (each.kind, each.name) == (sign.kind, sign.name)]
    enough = _REDIRECTS_TO_CLEAR_A_FOLDER if sign.kind == "redirect" else _VALUES_TO_CLEAR_A_NAME
    return sign.value in values or len(values) >= enough


def _is_cookie_gate(entry: Entry, result: Result) -> bool:
    """A page that sets a cookie and redirects to itself is only letting the visitor in."""
    if entry.fetch.is_gate:
        return True
    return result.redirect is not None and urls.url_id(result.redirect) == entry.url_id


def _leads_back(market: Market, entry: Entry, target: str) -> bool:
    """A switch such as /tax/off sends the visitor home, to the page that links to it, or to one that it names."""
    is_home = target in market.entrances or urls.split(target)[2] == "/"
    is_referrer = entry.fetch.redirect_to == entry.route.found_on
    return is_home or is_referrer or urls.carries_address(entry.url)
