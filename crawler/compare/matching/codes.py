"""Says how well a model code, such as KX-200B, ties two names together."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate, product

from crawler.compare.matching.parsing import Name
from crawler.compare.matching.words import GROUP_OF

# The grades of a shared code: one name sets it apart, both have all of it, or one has a part of the other's.
STATED, WHOLE, PART = 3, 2, 1
_SHORTEST_ALONE = 7  # characters; a shorter code needs the brand, or to stand apart


def shared_code(one: Name, other: Name, is_one_brand: bool, is_series: Callable[[str], bool]) -> tuple[int, str]:
    """Returns the grade of the best code that the names share, and that code. The grade of none is 0."""
    best = 0, ""
    stated = one.stated + other.stated
    for first, second in (one, other), (other, one):
        for code in first.codes:
            fit = _fit(code, second) or _fit_but_for_colour(code, first, second)
            if not fit or is_series(code):
                continue
            is_stated = any(code in each for each in stated)
            if one.stated and other.stated and not is_stated:
                continue  # each has a part number, and this is neither
            if len(code) + 2 * is_stated + 2 * is_one_brand < _SHORTEST_ALONE:
                continue
            if any(code in longer and code != longer for longer in stated):
                fit = PART  # "KX200 in pink - KX200P" is only in part the KX200
            elif fit == WHOLE and code in first.stated:
                fit = STATED
            best = max(best, (fit, code))
    return best


def have_sibling_codes(one: Name, other: Name) -> bool:
    """Says whether each has a code of one series that the other lacks, as DSC-H50B and DSC-H50S."""
    for code in one.codes:
        for rival in other.codes:
            half = (min(len(code), len(rival)) + 1) // 2
            if code[:half] != rival[:half] or code in rival or rival in code:
                continue
            if WHOLE in (_fit(code, other), _fit(rival, one)):
                continue
            if not _fit_but_for_colour(code, one, other) and not _fit_but_for_colour(rival, other, one):
                return True
    return False


def endings(one: Name, other: Name) -> Iterator[tuple[str, str]]:
    """Yields each code of `other` that goes on from one of `one` with more than a colour, and its ending.

    BKR6E-11 goes on from BKR6E with 11.
    """
    colours = GROUP_OF.keys() & {*one.terms, *other.terms}
    for code, longer in product(one.codes, other.codes):
        if not longer.startswith(code) or WHOLE in (_fit(code, other), _fit(longer, one)):
            continue
        if not any(len(re.sub(_short_form(colour), "", longer)) <= len(code) for colour in colours):
            yield longer, longer.removeprefix(code)


def _fit(code: str, name: Name) -> int:
    """Says whether the name has the code whole, however it is spaced, or as a part of a longer one."""
    if code in name.codes:
        return WHOLE
    start = "".join(name.tokens).find(code)
    if start < 0:
        return 0
    if longer_codes := [longer for longer in name.codes if code in longer]:
        return PART if any(_is_part(code, longer) for longer in longer_codes) else 0
    edges = [0, *accumulate(map(len, name.tokens))]
    if start not in edges or start + len(code) not in edges:
        return 0
    return 0 if edges.index(start) in name.fits else WHOLE


def _is_part(code: str, longer: str) -> bool:
    """KX200 is a part of KX200B and of KX200-0403, but not of KX2000."""
    if len(code) < 4 or len(code) * 2 < len(longer) - 2:
        return False
    before, _, after = longer.partition(code)
    if before and (before[-1] + code[0]).isdigit():
        return False
    return not (0 < len(after) < 3 and (code[-1] + after[0]).isdigit())


def _fit_but_for_colour(code: str, one: Name, other: Name) -> int:
    """Says whether the code fits without the short form of its colour, as EX55BK does EX55BLK or "EX55 black"."""
    for colour in GROUP_OF.keys() & one.terms:
        ending = _short_form(colour)
        base = re.sub(ending, "", code)
        if base == code or len(base) < 4 or base.isalpha():
            continue
        if colour not in other.terms:
            ending = f"(?!.$|bl$){ending}"  # B and BL may be black or blue
        elif _fit(base, other) == WHOLE:
            return PART
        for rival in other.codes:
            bare = re.sub(ending, "", rival)
            if bare != rival and len(bare) >= 4 and (base.endswith(bare) or bare.endswith(base)):
                return PART
    return 0


def _short_form(colour: str) -> str:
    """Returns the pattern of a code's ending that stands for the colour: B, BK or BLK for black."""
    return f"{colour[0]}{'?'.join(colour[1:])}?$"
