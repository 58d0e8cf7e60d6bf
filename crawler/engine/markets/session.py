"""Keeps account of a host's session between two checks: what may have switched it, and which prices are at stake."""

from crawler.model.cookies import Cookie
from crawler.store.market import Market, Pricing, Reference, Sign, Suspect

PAGES_BETWEEN_CHECKS = 100
MOST_PAGES = 3 * PAGES_BETWEEN_CHECKS  # reached only where no page gives a reference
MOST_COOKIES = 100

_MOST_SUSPECTS = 20
_MOST_ENTRANCES = 5
_CHANGES_OF_A_ROTATING_COOKIE = 3
_REPRICINGS_OF_AN_ERRATIC_PRICE = 2


def note_entrance(market: Market, url: str) -> None:
    if url not in market.entrances and len(market.entrances) < _MOST_ENTRANCES:
        market.entrances.append(url)


def note_cookie_change(market: Market, cookie: Cookie) -> None:
    changes = market.cookie_changes
    if cookie.name in changes or len(changes) < MOST_COOKIES:
        changes[cookie.name] = min(changes.get(cookie.name, 0) + 1, _CHANGES_OF_A_ROTATING_COOKIE)


def rotates(market: Market, cookie: Cookie) -> bool:
    """Does the shop renew this cookie all the time, as it may a token? Then a change of it means nothing."""
    return market.cookie_changes.get(cookie.name, 0) >= _CHANGES_OF_A_ROTATING_COOKIE


def note_risk(market: Market, sent_at: float) -> None:
    """Notes a request that may have switched the session, and so every answer that has come since it went out."""
    unchecked = market.unchecked
    if not _are_pages_at_stake(market):
        unchecked.pages = [(url_id, read_at) for url_id, read_at in unchecked.pages if read_at > sent_at]
    if sent_at < market.reference.answered_at:
        market.reference.expected = None
    unchecked.requests += 1


def note_prices(market: Market, url_id: int, now: float) -> None:
    """Notes a page with prices. It is kept even while all is well, since a request in flight may be a switch."""
    most = MOST_PAGES if _are_pages_at_stake(market) else PAGES_BETWEEN_CHECKS
    market.unchecked.pages.append((url_id, now))
    del market.unchecked.pages[:-most]


def note_suspect(market: Market, url: str, suspect: Suspect, cookies_before: list[Cookie]) -> None:
    """Notes a request's signs, and what the cookies that it changed were before."""
    unchecked = market.unchecked
    earlier: list[Sign] = unchecked.suspects[url].signs if url in unchecked.suspects else []
    if url in unchecked.suspects or len(unchecked.suspects) < _MOST_SUSPECTS:
        unchecked.suspects[url] = Suspect(suspect.url_id, earlier + suspect.signs)
    noted = {cookie.key for cookie in unchecked.cookies_before}
    unchecked.cookies_before += [cookie for cookie in cookies_before if cookie.key not in noted]
    del unchecked.cookies_before[MOST_COOKIES:]
    market.search.drop(suspect.url_id)


def cookies_to_put_back(market: Market) -> list[Cookie]:
    """Returns the cookies that undo what the suspects did to the jar."""
    return [cookie for cookie in market.unchecked.cookies_before if not rotates(market, cookie)]


def take_reference(market: Market, url: str, pricing: Pricing, now: float) -> None:
    """Makes a page the reference. Its pricing is the user's only if nothing can have switched the session so far."""
    expected = None if market.unchecked.requests else pricing
    market.reference = Reference(url, expected, pricing, now)


def take_labelled_reference(market: Market, url: str, pricing: Pricing, now: float, has_login: bool) -> None:
    """Replaces a reference that says nothing of tax, as a book's page may, by a page that would show a switch of it.

    The old one may have let a switch pass, so a new visitor must prove the new one, and cannot do that for a member.
    """
    old = market.reference.expected
    if not old or old.tax or not pricing.tax or pricing.locale != old.locale or market.is_being_checked:
        return
    is_in_doubt = market.checks or market.unchecked.requests
    if not (is_in_doubt and has_login):
        market.unchecked.requests += bool(is_in_doubt)
        take_reference(market, url, pricing, now)


def is_check_due(market: Market) -> bool:
    unchecked = market.unchecked
    if not unchecked.requests:
        return False
    is_unproven = market.reference.expected is None
    return bool(unchecked.suspects) or is_unproven or len(unchecked.pages) >= PAGES_BETWEEN_CHECKS


def owes_a_check(market: Market) -> bool:
    """Would a run that ended now keep prices that no check has confirmed?"""
    return bool(market.reference.url and market.unchecked.requests and market.unchecked.pages)


def is_as_expected(market: Market, pricing: Pricing | None) -> bool:
    return are_alike(market, pricing, market.reference.expected)


def are_alike(market: Market, one: Pricing | None, other: Pricing | None) -> bool:
    """Are the two of one market? Of a price that keeps changing, only the currency and language count."""
    if one is None or other is None:
        return False
    if market.repricings >= _REPRICINGS_OF_AN_ERRATIC_PRICE:
        return one.locale == other.locale
    return (one.prices, one.locale) == (other.prices, other.locale)


def _are_pages_at_stake(market: Market) -> bool:
    return market.unchecked.requests > 0 or market.search.keeps_pages
