"""Judges from their names whether two items are one product.

There are two ways to be sure: the names share a model code, or each has all the telling words of the other.
Either way nothing may contradict it, such as another size or colour.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

from crawler.compare.items import Item
from crawler.compare.names import (
    ACCESSORIES,
    CONDITIONS,
    EDITIONS,
    FILLER,
    GROUP_OF,
    WITH,
    Name,
    is_filler,
    squashed,
    stems,
)

_SAME_SIZE = 0.012  # 16 oz is sold as 450 g and as 454 g
_PRICE_FACTOR = 4  # so much dearer is rather the camera than its case
_MOST_WITH_A_CODE = 4  # names in one list; what more have is a series or a standard, such as 1080p
_STATED, _WHOLE, _PART = 1.4, 1.0, 0.6  # what a shared code adds to the score
_COLOUR = 0.15  # and what one colour adds to that, as it picks one of a series
_GARMENT_SIZES = frozenset({"xxs", "xs", "s", "m", "l", "xl", "xxl"})
_stems = lru_cache(maxsize=10_000)(stems)


class Named(NamedTuple):
    item: Item
    name: Name


class Verdict(NamedTuple):
    score: float  # to rank candidates: the share of their words that agree, plus more for a model code
    doubt: str | None  # why it is not sure


class Vocabulary:
    """How many names of one list have each word and each code."""

    def __init__(self, names: Iterable[Name]) -> None:
        self.size, self.words, self.codes = 0, Counter[str](), Counter[str]()
        for name in names:
            self.size += 1
            self.words.update(set(name.words))
            self.codes.update(name.codes)


class Judge:
    """Weighs pairs of names from two lists. A word weighs more the rarer it is in them."""

    def __init__(self, mine: Vocabulary, theirs: Vocabulary) -> None:
        self._mine, self._theirs = mine, theirs
        self.weight = lru_cache(maxsize=None)(self._weight)

    def verdict(self, mine: Named, theirs: Named, least: float) -> Verdict | None:
        """Returns None for two products that surely differ, or that score under `least`."""
        one, other = mine.name, theirs.name
        if contradiction(one, other):
            return None
        only_mine, only_theirs = _unshared(one, other), _unshared(other, one)
        strength = self._code_strength(mine, theirs)
        if (score := strength + (self._share(one, only_mine) + self._share(other, only_theirs)) / 2) < least:
            return None
        if strength or _is_fuller(one, other, only_mine, only_theirs) or _is_fuller(other, one, only_theirs, only_mine):
            doubt = _doubt_despite_code(mine, theirs, only_mine, only_theirs, strength)
        else:
            doubt = self._doubt_of_words(mine, theirs, only_mine, only_theirs)
        if strength and GROUP_OF.keys() & one.words & set(other.words):
            score += _COLOUR
        return Verdict(score, doubt or identifier_doubt(mine.item, theirs.item) or _price_doubt(mine.item, theirs.item))

    def likeness(self, one: Name, other: Name) -> float:
        """Returns the share of the two names' words that agree."""
        return (self._share(one, _unshared(one, other)) + self._share(other, _unshared(other, one))) / 2

    def _weight(self, word: str) -> float:
        count = self._mine.words[word] + self._theirs.words[word]
        return 0.1 if is_filler(word) else math.log(2 + (self._mine.size + self._theirs.size) / (count + 1))

    def _share(self, name: Name, unshared: list[str]) -> float:
        total = sum(map(self.weight, name.words))
        return 1 - sum(map(self.weight, unshared)) / total if total else 0

    def _code_strength(self, mine: Named, theirs: Named) -> float:
        """Returns how well a code singles the product out: most if it stands apart, less if only a part agrees."""
        if not (mine.name.codes or theirs.name.codes):
            return 0
        best, is_one_brand = 0.0, lead_alike(mine, theirs)
        for one, other in (mine.name, theirs.name), (theirs.name, mine.name):
            for code in one.codes:
                if max(self._mine.codes[code], self._theirs.codes[code]) > _MOST_WITH_A_CODE:
                    continue
                if fit := _fit(code, other) or _fit_but_for_colour(code, one, other):
                    is_stated = any(code in each for each in one.stated + other.stated)
                    if one.stated and other.stated and not is_stated:
                        continue  # each has a part number, and this is neither
                    if len(code) + 2 * is_stated + 2 * is_one_brand >= 7:  # a short code needs more to vouch for it
                        best = max(best, _graded(code, fit, one, other))
        return 0 if best < _STATED and _have_sibling_codes(mine.name, theirs.name) else best

    def _doubt_of_words(self, mine: Named, theirs: Named, only_mine: list[str], only_theirs: list[str]) -> str | None:
        sides = [
            ("your", self._telling(only_mine, _stems(theirs.item.brand), self._mine, self._theirs), mine.name),
            ("their", self._telling(only_theirs, _stems(mine.item.brand), self._theirs, self._mine), theirs.name),
        ]
        if said := [f"only {whose} name has {_quoted(name, words)}" for whose, words, name in sides if words]:
            return "; ".join(said)
        if {measure for measure, _ in mine.name.sizes} != {measure for measure, _ in theirs.name.sizes}:
            return "only one name gives a size"
        if len(mine.name.sizes) != len(theirs.name.sizes) or _numbers(mine.name) != _numbers(theirs.name):
            return "the numbers differ"
        if mine.name.pack != theirs.name.pack:
            return "only one name gives a pack"
        shared = [word for word in mine.name.words if word not in only_mine and not is_filler(word)]
        return None if len(shared) > 1 or (shared and not only_mine + only_theirs) else "the names say too little"

    def _telling(self, words: list[str], brand: frozenset[str], own: Vocabulary, other: Vocabulary) -> list[str]:
        """Returns those of one name's extra words that may make it another product. `brand` is the other's."""

        def is_habit(word: str) -> bool:  # of one list, as a shop's own name at the end of each title
            is_usual = own.words[word] >= max(20, own.size / 3) and other.words[word] * 50 <= other.size
            return is_usual and word not in CONDITIONS

        return [word for word in words if not (is_filler(word) or word in brand or is_habit(word))]


def contradiction(one: Name, other: Name) -> str | None:
    """Returns what the two names state differently, if anything."""
    if size := size_contradiction(one, other):
        return size
    chosen = [{word for word in name.words if word in GROUP_OF} for name in (one, other)]
    if all(chosen) and chosen[0] != chosen[1]:
        groups = [{GROUP_OF[word] for word in words} for words in (chosen[0] - chosen[1], chosen[1] - chosen[0])]
        if differing := groups[0] & groups[1]:
            return f"the {min(differing)} differs"
    return None


def size_contradiction(one: Name, other: Name) -> str | None:
    if one.pack != other.pack and all(name.sizes or name.pack > 1 for name in (one, other)):
        return "the pack differs"
    if one.sizes != other.sizes:
        only_one, only_other = _unshared_measures(one, other), _unshared_measures(other, one)
        if only_one & only_other:
            return "the size differs"
    return None


def identifier_doubt(mine: Item, theirs: Item) -> str | None:
    """Returns which of the columns beside the name speak against a match."""
    if mine.gtin and theirs.gtin and mine.gtin.lstrip("0") != theirs.gtin.lstrip("0"):
        return "the barcodes differ"
    if mine.brand and theirs.brand and not is_same_brand(mine, theirs):
        return "the brands differ"
    if mine.mpn and theirs.mpn and mine.mpn != mine.sku and theirs.mpn != theirs.sku:
        return None if squashed(mine.mpn) == squashed(theirs.mpn) else "the part numbers differ"
    return None


def is_same_brand(mine: Item, theirs: Item) -> bool:
    """Says whether the brand of either is in the other's brand or name: Bosch is Bosch Professional."""
    for one, other in (mine, theirs), (theirs, mine):
        words = _stems(one.brand)
        if words and (
            words <= _stems(other.brand) or words <= stems(other.name) or squashed(one.brand) == squashed(other.brand)
        ):
            return True
    return False


def _price_doubt(mine: Item, theirs: Item) -> str | None:
    is_one_currency = mine.currency == theirs.currency or not (mine.currency and theirs.currency)
    if is_one_currency and (one := mine.amount) and (other := theirs.amount):
        return "the prices are far apart" if max(one, other) > _PRICE_FACTOR * min(one, other) else None
    return None


def _doubt_despite_code(
    mine: Named, theirs: Named, only_mine: list[str], only_theirs: list[str], strength: float
) -> str | None:
    pack = max(mine.name.pack, theirs.name.pack)
    is_in_code = (
        strength >= _STATED and pack > 9 and all(str(pack) in "".join(row.name.codes) for row in (mine, theirs))
    )
    if mine.name.pack != theirs.name.pack and not is_in_code:
        return "only one name gives a pack"
    for whose, side, words, other in ("your", mine, only_mine, theirs), ("their", theirs, only_theirs, mine):
        telling = CONDITIONS | _stems(side.item.variant)
        if strength < _STATED:
            telling = telling.union(_editions(side.name), () if _accessories(other.name) else _accessories(side.name))
        if found := [word for word in words if word in telling and not is_filler(word)]:
            return f"only {whose} name has {_quoted(side.name, found)}"
    if all(_last_size(side.name, words) for side, words in ((mine, only_mine), (theirs, only_theirs))):
        return "the sizes may differ"
    return None


def _is_fuller(one: Name, other: Name, only_one: list[str], only_other: list[str]) -> bool:
    """Says whether a name with a part number has all the words of a long name, which has none of that kind."""
    if not one.stated or any(_is_one_kind(code, rival) for code in one.codes for rival in other.codes):
        return False
    own_codes, other_codes = " ".join(one.codes), " ".join(other.stated)
    lacking = [word for word in only_other if not is_filler(word) and word not in other_codes]
    if other.stated:  # then the words are all that the two have to go by
        lacking += [word for word in only_one if not is_filler(word) and word not in own_codes]
    is_numbered = any(word[0].isdigit() and word not in own_codes for word in only_one)
    shared = set(other.words).difference(FILLER, only_other)
    return not lacking and not is_numbered and EDITIONS.isdisjoint(only_one) and len(shared) >= 4


def _is_one_kind(code: str, rival: str) -> bool:
    """Two shops may each give an article number of their own, but codes of one form name two models."""
    return code[:2] == rival[:2] or (code.isdigit() == rival.isdigit() and abs(len(code) - len(rival)) < 3)


def _accessories(name: Name) -> frozenset[str]:
    """Returns the words that make it an accessory. What it comes with does not."""
    return ACCESSORIES.intersection(takewhile(lambda word: word not in WITH, name.words))


def _editions(name: Name) -> Iterator[str]:
    """Yields the words such as "pro" that follow a number."""
    return (word for before, word in pairwise(name.words) if word in EDITIONS and before[0].isdigit())


def _last_size(name: Name, unshared: list[str]) -> bool:
    """Says whether the name ends in a size of clothes or shoes that the other lacks."""
    last = name.words[-1]
    is_size = last in _GARMENT_SIZES or re.fullmatch(r"\d\d?(\.5)?", last)
    return bool(is_size) and last in unshared and not any(code.endswith(name.tokens[-1]) for code in name.codes)


def _unshared(one: Name, other: Name) -> list[str]:
    """Returns the words of `one` that `other` lacks. "Hafer Drink" has all of "Haferdrink", and the reverse."""
    words, tokens, last = set(other.words), one.tokens, len(one.tokens) - 1
    joined = set(map(str.__add__, other.tokens, other.tokens[1:]))
    return [
        word
        for place, word in enumerate(one.words)
        if word not in words
        and (
            word[0].isdigit()
            or not (
                tokens[place] in joined
                or (place > 0 and tokens[place - 1] + tokens[place] in other.tokens)
                or (place < last and tokens[place] + tokens[place + 1] in other.tokens)
            )
        )
    ]


def _unshared_measures(one: Name, other: Name) -> set[str]:
    return {
        measure
        for measure, amount in one.sizes
        if not any(measure == kind and _is_same_amount(amount, each) for kind, each in other.sizes)
    }


def _is_same_amount(one: float, other: float) -> bool:
    is_converted = one % 1 or other % 1  # from ounces or inches, which makers round
    return math.isclose(one, other, rel_tol=_SAME_SIZE if is_converted else 0)


def _numbers(name: Name) -> list[str]:
    return [word for word in name.words if word[0].isdigit()]


def _fit(code: str, name: Name) -> float:
    """Says whether the name has the code whole, however it is spaced, or as a part of a longer one."""
    if code in name.codes:
        return _WHOLE
    if any(_is_part(code, longer) for longer in name.codes):
        return _PART
    if (start := "".join(name.tokens).find(code)) < 0 or any(code in longer for longer in name.codes):
        return 0
    edges = [0, *accumulate(map(len, name.tokens))]
    return _WHOLE if start in edges and start + len(code) in edges and edges.index(start) not in name.fits else 0


def _graded(code: str, fit: float, one: Name, other: Name) -> float:
    if any(code in longer and code != longer for longer in one.stated + other.stated):
        return _PART  # "KX200 in pink - KX200P" is only in part the KX200
    return _STATED if fit == _WHOLE and code in one.stated else fit


def _is_part(code: str, longer: str) -> bool:
    """KX200 is a part of KX200B and of KX200-0403, but not of KX2000."""
    before, found, after = longer.partition(code)
    if not found or len(code) < 4 or len(code) * 2 < len(longer) - 2:
        return False
    continues = bool(after) and (code[-1] + after[0]).isdigit() and len(after) < 3
    return not continues and not (before and (before[-1] + code[0]).isdigit())


def _fit_but_for_colour(code: str, one: Name, other: Name) -> float:
    """Says whether the code fits without the short form of its colour, as EX55BK does EX55BLK or "EX55 black"."""
    for colour in GROUP_OF.keys() & one.words:
        ending = f"{colour[0]}{'?'.join(colour[1:])}?$"
        if (base := re.sub(ending, "", code)) == code or len(base) < 4 or base.isalpha():
            continue
        if colour in other.words and _fit(base, other) == _WHOLE:
            return _PART
        if colour not in other.words:
            ending = f"(?!.$|bl$){ending}"  # B and BL may be black or blue
        bases = [bare for rival in other.codes if (bare := re.sub(ending, "", rival)) != rival and len(bare) >= 4]
        if any(base.endswith(bare) or bare.endswith(base) for bare in bases):
            return _PART
    return 0


def _have_sibling_codes(one: Name, other: Name) -> bool:
    """Says whether each has a code of one series that the other lacks, as DSC-H50B and DSC-H50S."""
    return any(
        code.startswith(rival[: (min(len(code), len(rival)) + 1) // 2])
        and code not in rival
        and rival not in code
        and max(_fit(code, other), _fit(rival, one)) < _WHOLE
        and not (_fit_but_for_colour(code, one, other) or _fit_but_for_colour(rival, other, one))
        for code in one.codes
        for rival in other.codes
    )


def lead_alike(mine: Named, theirs: Named) -> bool:
    """Says whether they seem to be of one brand, which most names begin with."""
    if is_same_brand(mine.item, theirs.item):
        return True
    pairs = (mine.name, theirs.name), (theirs.name, mine.name)
    return any(one.words[0] in other.words or one.tokens[0] == "".join(other.tokens[:2]) for one, other in pairs)


def _quoted(name: Name, words: list[str]) -> str:
    tokens = dict.fromkeys(token for token, word in zip(name.tokens, name.words, strict=True) if word in words)
    return f'"{" ".join(list(tokens)[:6])}"'
