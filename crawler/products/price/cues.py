"""An amount that a page shows, and what the words and elements around it call it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, lru_cache
from itertools import islice, pairwise
from typing import Literal

from selectolax.lexbor import LexborNode

from crawler.products import words
from crawler.products.page.layout import Layout
from crawler.products.page.places import Place
from crawler.products.price.amounts import Money
from crawler.products.words.patterns import phrase

Role = Literal["price", "former", "unit", "net", "other"]

# The cues that make an amount something else than the price, whichever side of it they stand on.
OTHER_CUES = frozenset({"saving", "fee", "threshold", "instalment", "condition", "lowest", "signed", "extra", "top"})

_TAX_RATES = (5, 7, 8, 10, 15, 17, 18, 19, 20, 21, 22, 23, 24, 25, 27)
_LEAD = 48  # characters before an amount in which words may tell what it is
_SIGNED = re.compile(r"(?:[+−] ?|(?:^|[ (])-|^- )\Z")
_FREE = re.compile(r"\b(?:free|gratis|kostenlos\w*|gratuit\w*|grátis|бесплатн\w*)\b|無料|무료")
_WORD = re.compile(r"\w+")
_NO_LETTER_BEFORE = "(?<![a-zß-ɏα-ωа-яḁ-ỹ])"  # other scripts set no spaces, or glue prefixes on
_NO_LETTER_AFTER = "(?![a-zß-ɏα-ωа-яḁ-ỹ])"


@dataclass(eq=False)
class Amount:
    """One place where the page shows an amount of money."""

    money: Money
    index: int  # of its piece of text
    place: Place
    value: Decimal
    tile: Place | None = None  # the block around it that shows and links to another page
    cues: set[str] = field(default_factory=set)  # what the words right beside it say; see words/*_amount.toml
    hints: set[str] = field(default_factory=set)  # and those a little further before it
    names: frozenset[str] = frozenset()  # what its own elements are called; see words/element_names.toml
    unit: str | None = None
    role: Role = "price"  # by cues and names alone, until `Prices` has decided

    @property
    def is_in_tile(self) -> bool:
        return self.tile is not None


def describe_all(layout: Layout, found: list[Amount], wanted: list[Amount]) -> None:
    """Gives the wanted ones their cues and roles. The others only bound the words around them."""
    free = 0
    for at, amount in enumerate(found):
        if amount in wanted:
            free = _describe(layout, amount, found[max(0, at - 1) : at], found[at + 1 : at + 2], free)
        else:
            free = amount.money.end
    for one, other in pairwise(found):
        if "gross" in other.cues - one.cues and is_taxed(other.value, one.value):
            one.cues.add("net")
    for amount in wanted:
        amount.role = _role(amount)


def in_lead(lead: str) -> frozenset[str]:
    """Returns the cues with which these words lead to an amount."""
    return _read_lead(lead.lower()[-_LEAD:])[0]


def is_unit(word: str) -> bool:
    """Is it a unit of weight, size or number, such as "kg"?"""
    return bool(_unit().fullmatch(word.strip(" .").lower()))


def is_taxed(gross: Decimal, net: Decimal) -> bool:
    """Is the one the other plus a usual rate of tax?"""
    slack = 100 if gross == int(gross) and net == int(net) and net > 200 else 2  # whole yen are rounded
    return any(abs(net * (100 + rate) - gross * 100) < slack for rate in _TAX_RATES)


def _describe(layout: Layout, amount: Amount, earlier: list[Amount], later: list[Amount], free: int) -> int:
    """Fills in its cues, names and unit. `earlier` and `later` hold its neighbours, if it has any.

    The text before the offset `free` belongs to another amount. Returns that offset for the next one.
    """
    text, money = layout.text, amount.money
    amount.names = _own_names(layout, amount, earlier + later)
    lead = _lead(layout, amount, max(free, money.start - _LEAD))
    cues, hints = _read_lead(lead)
    amount.cues, amount.hints = set(cues), set(hints)
    if following := _after().match(_tail(layout, amount, later)):
        amount.cues.add(str(following.lastgroup))
    if earlier and _is_a_range(text, earlier[0], amount):
        amount.cues = {"top"}
        earlier[0].cues.add("start")
    elif _SIGNED.search(lead) and amount.place.tag != "option" and not lead.endswith("- "):
        amount.cues.add("signed")
    if "current" in amount.names and lead.endswith("as low as "):  # Magento's words for the lowest of a range
        amount.cues = {"start"}
    is_offered = _offers_an_extra(lead) and not cues & {"current", "gross"}
    if is_offered or "extra" in amount.names or _has_a_checkbox(amount.place):
        amount.cues.add("extra")
    if text[money.end - 1] == "p" and money.sign == "£" and "price" not in amount.names:
        amount.cues.add("extra")  # a tent for two is 2p too
    if unit := _per_unit().match(text[money.end : money.end + 30].lower()) or _unit_first().search(lead):
        amount.unit = re.sub(r"^1 ?(?=\D)", "", unit[1])
    return money.end + (following.end() if following else 0)


def _is_a_range(text: str, low: Amount, high: Amount) -> bool:
    """Are they its two ends, as in "$61 – $77" and "From $61 To $77"? In "$61 – <del>$77</del>" they are not."""
    between = text[low.money.end : high.money.start]
    if low.value >= high.value or len(between) > 12 or high.place.is_struck > low.place.is_struck:
        return False
    return bool(_range_mark().fullmatch(between.strip(" \n:").lower()))


@lru_cache(maxsize=2048)
def _offers_an_extra(lead: str) -> bool:
    return bool(phrase("page_parts", "extra").match(lead))


def _role(amount: Amount) -> Role:
    cues, names = amount.cues, amount.names
    if amount.unit:
        return "unit"
    if amount.place.is_struck or "former" in cues or ("former" in names and "current" not in names):
        return "former"
    if cues & OTHER_CUES or "other" in names:
        return "other"
    if "net" in cues or "net" in names:
        return "net"
    return "unit" if "unit" in names else "price"


def _own_names(layout: Layout, amount: Amount, neighbours: list[Amount]) -> frozenset[str]:
    """Returns the kinds of the elements that hold this amount and no other. The innermost says former or current."""
    others = [each.place for each in neighbours if each.value != amount.value]
    names: frozenset[str] = frozenset()
    for level, place in enumerate(reversed(layout.own_path(amount.place)[-4:])):
        if level and (any(map(place.holds, others)) or layout.size(place) > 80):
            break
        names |= place.kinds - ({"former", "current"} if names & {"former", "current"} else set())
        if {"former", "current"} <= place.kinds and names >= {"former", "current"}:
            names -= {"current"}  # "sale-price-old"
    return names


def _lead(layout: Layout, amount: Amount, start: int) -> str:
    """Returns the words that introduce the amount, from `start` at the earliest."""
    first = layout.index_at(amount.money.start)
    while layout.starts[first] > start and _introduces(layout, first - 1, amount.index):
        first -= 1
    return layout.text[max(start, layout.starts[first]) : amount.money.start].replace("\n", " ").lower().lstrip()


def _introduces(layout: Layout, index: int, amount_index: int) -> bool:
    """Does the piece lead to the amount, or does it end something else?"""
    place, piece = layout.place(index), layout.pieces[index]
    if layout.heading and layout.heading[0].holds(place):
        return False
    is_next = index >= amount_index - 2
    if (is_next and piece.endswith(":")) or layout.are_inline(index, amount_index):
        return True
    row = layout.around(place, layout.place(amount_index))
    is_small = bool(layout.own_path(row)) and layout.size(row) < 60
    return is_next and is_small and not _FREE.search(piece.lower())


def _tail(layout: Layout, amount: Amount, later: list[Amount]) -> str:
    """Returns the words that follow the amount, unless they introduce the next one."""
    text, end = layout.text, amount.money.end
    last = layout.index_at(end)
    stop = min(end + 30, *(each.money.start for each in later), len(text))
    tail = text[end:stop].lower()
    if tail.strip(" *.\n") and not text[end : layout.starts[last + 1]].strip(" *.\n"):  # they are another piece
        row = layout.around(amount.place, layout.place(last + 1))
        is_own = layout.are_inline(last, last + 1) or (bool(layout.own_path(row)) and layout.size(row) < 60)
        if not is_own and not tail.lstrip().startswith("/"):
            return ""
    if later and stop == later[0].money.start and _leads_on(layout, tail, amount, later[0]):
        return ""
    return tail.replace("\n", " ")


def _leads_on(layout: Layout, between: str, amount: Amount, following: Amount) -> bool:
    """Do the words between two amounts belong to the second, as in "€40 RRP €50"?"""
    cue = _after().match(between.replace("\n", " "))
    if not cue or between[cue.end() :].strip(" \n.:") or not _read_lead(between.strip())[0]:
        return False
    index = layout.index_at(amount.money.end + cue.end() - 1)
    lean = layout.shared_depth(index, following.index) - layout.shared_depth(index, amount.index)
    is_open = ":" in between or between.count("(") > between.count(")")
    return is_open or lean > 0 or (lean == 0 and cue.lastgroup not in ("net", "gross"))


@lru_cache(maxsize=2048)
def _read_lead(lead: str) -> tuple[frozenset[str], frozenset[str]]:
    """Returns the cues that stand right before the amount, and those that stand further from it."""
    found = list(_before().finditer(lead))
    kinds = [str(match.lastgroup) for match in found]
    cues: set[str] = set()
    end = len(lead)
    for match, kind in zip(reversed(found), reversed(kinds), strict=True):
        if _WORD.search(lead, match.end(), end) or (kind == "fee" and "- " in lead[match.end() :]):
            break
        cues.add(kind)
        # "Delivery from" and "member price" are read as a whole, but in "was 20% off, now" the last word counts.
        if kind not in ("start", "current", "gross") or lead[match.start() : match.end()] in ("now", "only"):
            break
        end = match.start()
    return frozenset(cues), frozenset(kinds) - cues


def _has_a_checkbox(place: Place) -> bool:
    """Is it the price of something that a buyer may tick or leave? Parts of which one is required are the product."""
    label = next((each.node for each in place.path[-4:] if each.tag == "label"), None)
    if not label or " required " in place.labels(10):
        return False
    target = label.attributes.get("for")
    is_beside = any(target and each.id == target and each.attrs.get("type") == "checkbox" for each in _siblings(label))
    return is_beside or bool(label.css_first("input[type=checkbox]"))


def _siblings(node: LexborNode) -> Iterator[LexborNode]:
    return islice((node.parent or node).traverse(), 60)


def _any_list(topic: str) -> str:
    return "|".join(f"(?P<{name}>{words.any_of(topic, name)})" for name in words.lists(topic))


@cache
def _before() -> re.Pattern[str]:
    return re.compile(f"{_NO_LETTER_BEFORE}(?:{_any_list('before_amount')}){_NO_LETTER_AFTER}")


@cache
def _after() -> re.Pattern[str]:
    return re.compile(rf"[ *(.]{{0,4}}(?:{_any_list('after_amount')}){_NO_LETTER_AFTER}")


@cache
def _range_mark() -> re.Pattern[str]:
    return re.compile(f"[-–—~〜…]|{words.any_of('page_parts', 'up_to')}")


@cache
def _unit() -> re.Pattern[str]:
    return re.compile(words.any_of("units", "unit"))


@cache
def _per_unit() -> re.Pattern[str]:
    return re.compile(rf"[ \n*]{{0,2}}(?:/|{words.any_of('units', 'per')} )\s?((?:\d{{1,4}} ?)?{_unit().pattern})\b")


@cache
def _unit_first() -> re.Pattern[str]:
    lead = rf"(?:\b{words.any_of('units', 'per')} |/|\(|\b(?=1))"
    return re.compile(rf"{lead}((?:1 ?|100 ?)?{_unit().pattern})\s?[=:]\s?$")
