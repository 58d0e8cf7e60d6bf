"""What rules a match out, and what keeps it from being sure, however alike the names are."""

import re
from itertools import pairwise, product, takewhile

from crawler.compare.matching import codes, quantities
from crawler.compare.matching.barcodes import barcodes
from crawler.compare.matching.catalogue import Row
from crawler.compare.matching.pairs import Pair, is_same_brand
from crawler.compare.matching.parsing import Name
from crawler.compare.matching.words import (
    ACCESSORIES,
    CONDITIONS,
    EDITIONS,
    FITS,
    GROUP_OF,
    VARIANTS,
    WITH,
    stem,
    stems,
)
from crawler.compare.names import TOKEN, folded, squashed
from crawler.notices import Notice

_PRICE_FACTOR = 4  # so much dearer is rather the camera than its case
_MOST_IN_A_PLAIN_NAME = 2  # words
_LARGER = "xl", "xxl"  # an ink or a pack; but a dryer's "XL capacity" does not outweigh its part number
_GARMENT_SIZE = re.compile(r"x{0,3}[sl]|m|\d\d?(\.5)?")
_YEAR = re.compile(r"(?:19[5-9]|20[0-3])\d")
_DIFFERS = {
    "size": "match.size_differs",
    "pack": "match.pack_differs",
    "colour": "match.colour_differs",
    "wearer": "match.wearer_differs",
    "side": "match.side_differs",
}


def contradiction(one: Name, other: Name) -> Notice | None:
    """Returns what the two names state differently, which makes them two products."""
    if differing := quantities.difference(one.quantity, other.quantity) or other_choice(one, other):
        return differs(differing)
    return None


def differs(what: str) -> Notice:
    return Notice(_DIFFERS[what])


def other_choice(one: Name, other: Name) -> str | None:
    """Returns the group, such as "colour", from which each name has a word that the other lacks."""
    chosen = GROUP_OF.keys() & one.terms
    if not chosen:
        return None
    rivals = GROUP_OF.keys() & other.terms
    groups = {GROUP_OF[word] for word in chosen - rivals} & {GROUP_OF[word] for word in rivals - chosen}
    return min(groups, default=None)


def differs_beyond_size(mine: Row, theirs: Row) -> bool:
    """Says whether two rows with the same words differ in more than weight, volume or pack, as in their fat."""
    if mine.brand and theirs.brand and not is_same_brand(mine, theirs):
        return True
    one, other = (
        [size for size in row.name.quantity.sizes if size[0] not in ("weight", "volume", "count")]
        for row in (mine, theirs)
    )
    return one != other


def doubt(pair: Pair) -> Notice | None:
    """Returns why a pair needs a person's look, whatever its probability."""
    if found := column_doubt(pair.mine, pair.theirs) or _quantity_doubt(pair) or _word_doubt(pair):
        return found
    if found := _made_for_the_other(pair):
        return found
    if pair.has_sibling_codes or _has_longer_code(pair):
        return Notice("match.codes_differ")
    if _have_other_numbers(pair):
        return Notice("match.numbers_differ")
    if found := _other_variant(pair) or _exchanged_word(pair) or _lone_label(pair) or _beyond_plain_name(pair):
        return found
    if _have_colours_reversed(pair):
        return differs("colour")
    if (pair.price_factor() or 1) > _PRICE_FACTOR and not pair.has_same_name():
        return Notice("match.prices_apart")
    return None


def column_doubt(mine: Row, theirs: Row) -> Notice | None:
    """Returns which of the columns beside the name speaks against a match."""
    one, other = mine.item, theirs.item
    own = barcodes(one)
    if own and (others := barcodes(other)) and set(own).isdisjoint(others):
        return Notice("match.barcodes_differ")
    if mine.brand and theirs.brand and not is_same_brand(mine, theirs):
        return Notice("match.brands_differ")
    # Some shops fill the part number with their own SKU.
    numbers = [squashed(item.mpn) for item in (one, other) if item.mpn and item.mpn != item.sku]
    if len(set(numbers)) == 2:
        return Notice("match.part_numbers_differ")
    return None


def lone_words(pair: Pair, only_mine: list[str], only_theirs: list[str]) -> Notice | None:
    """Returns the notice that names the words which only one name has."""
    mine, theirs = _as_written(pair.mine.name, only_mine), _as_written(pair.theirs.name, only_theirs)
    if mine and theirs:
        return Notice("match.words_differ", mine=mine, theirs=theirs)
    if mine:
        return Notice("match.only_mine", words=mine)
    return Notice("match.only_theirs", words=theirs) if theirs else None


def _as_written(name: Name, words: list[str]) -> str:
    tokens = dict.fromkeys(token for token, word in zip(name.tokens, name.words, strict=True) if word in words)
    return " ".join(list(tokens)[:6])


def _quantity_doubt(pair: Pair) -> Notice | None:
    one, other = pair.mine.name.quantity, pair.theirs.name.quantity
    if quantities.is_repacked(one, other):
        return Notice("match.same_total")
    if not quantities.is_one_pack(one, other):
        pack = max(one.pack, other.pack)
        is_in_code = pair.code_grade == codes.STATED and pack > 9 and str(pack) in pair.code  # DVD-R 25-pack, DR25
        return None if is_in_code else Notice("match.lone_pack")
    if one.contents and other.contents and one.contents[0] != other.contents[0]:
        return Notice("match.weight_and_volume")
    return None


def _word_doubt(pair: Pair) -> Notice | None:
    """Looks for a word of one name that makes it another product: refurbished, a variant, an edition, an accessory."""
    found = []
    for row, unshared, other in pair.sides():
        telling = set(CONDITIONS | stems(row.item.variant))
        if pair.code_grade < codes.STATED:
            telling.update(_editions(row.name))
        if not pair.has_stated_code():
            telling.update(_LARGER)
        if pair.code_grade < codes.STATED and not _accessories(other.name):
            telling.update(_accessories(row.name))
        found.append([word for word, similarity in unshared.items() if word in telling and similarity < 0.8])
    if not any(found) and all(_ends_in_lone_size(row.name, unshared) for row, unshared, _ in pair.sides()):
        found = [[row.name.words[-1]] for row in (pair.mine, pair.theirs)]
    return lone_words(pair, *found)


def _accessories(name: Name) -> frozenset[str]:
    """Returns the words that make it an accessory. What it comes with does not."""
    return ACCESSORIES.intersection(takewhile(lambda word: word not in WITH, name.words))


def _made_for_the_other(pair: Pair) -> Notice | None:
    """Looks for a name that is of something else, and names the other product after a word such as "for"."""
    found = []
    for row, unshared, other in pair.sides():
        subject = _subject(row.name)
        shared = set(_subject(other.name)).intersection(row.name.terms)
        is_named_after = len(shared.difference(subject)) > len(shared.intersection(subject))
        if pair.code_grade == codes.STATED and shared.intersection(subject[1:]):
            is_named_after = False  # the part number is its own: both are a "case", and one says for what
        found.append([word for word in subject if is_named_after and unshared.get(word, 1) < 0.8])
    return lone_words(pair, *found)


def _subject(name: Name) -> tuple[str, ...]:
    """Returns the words before "for", which say what the product itself is."""
    return name.words[: name.fits.start] if name.fits else name.words


def _has_longer_code(pair: Pair) -> bool:
    """Says whether a code goes on in the other name, as DHP482 does in DHP482Z.

    A part number after a name of the shop's own wording adds a finish or a market, unless it adds a small number.
    """
    if pair.code_grade >= codes.WHOLE:
        return False
    is_reworded = all(_lacking(pair))
    for row, _, other in pair.sides():
        for longer, ending in codes.endings(row.name, other.name):
            if longer not in other.name.stated or not is_reworded or _is_small_number(ending):
                return True
    return False


def _is_small_number(word: str) -> bool:
    return word.isdigit() and len(word) < 3


def _editions(name: Name) -> list[str]:
    """Returns the words such as "pro" that follow a number."""
    return [word for before, word in pairwise(name.words) if word in EDITIONS and before[0].isdigit()]


def _ends_in_lone_size(name: Name, unshared: dict[str, float]) -> bool:
    """Says whether the name ends in a size of clothes or shoes that the other lacks."""
    last = name.words[-1]
    if last not in unshared or not _GARMENT_SIZE.fullmatch(last):
        return False
    return not any(code.endswith(name.tokens[-1]) for code in name.codes)


def _have_other_numbers(pair: Pair) -> bool:
    """Says whether each name has another number beside the same word, as "12 years" and "18 years"."""
    if pair.has_stated_code():
        return False
    one, other = pair.mine.name, pair.theirs.name
    if one.numbers() != other.numbers() and sorted(one.words) == sorted(other.words):
        return _beside(one, one.numbers()) != _beside(other, other.numbers())  # W32 L34 and W34 L32
    beside = []
    for row, unshared, _ in pair.sides():
        in_codes = " ".join(row.name.codes) if pair.code_grade else ""  # those are judged as codes
        numbers = [word for word in unshared if word[0].isdigit() and word not in in_codes]
        beside.append(_beside(row.name, numbers))
    return not beside[0].keys().isdisjoint(beside[1])


def _other_variant(pair: Pair) -> Notice | None:
    """Looks for a group of variants from which the names choose differently, as tablets and capsules."""
    mine = _variants(pair.mine)
    theirs = _variants(pair.theirs) if mine else {}
    for one, other in product(sorted(mine.keys() - theirs), sorted(theirs.keys() - mine)):
        if one[0] == other[0]:
            return Notice(
                "match.words_differ", mine=_spelt(pair.mine, mine[one]), theirs=_spelt(pair.theirs, theirs[other])
            )
    return None


def _variants(row: Row) -> dict[tuple[str, str], str]:
    """Returns the word for each variant in a name. All of it is read, since "24 tablets" is parsed as a quantity."""
    words = stems(row.item.full_name).union(row.name.terms)
    return {VARIANTS[word]: word for word in sorted(words) if word in VARIANTS}


def _spelt(row: Row, word: str) -> str:
    tokens = TOKEN.findall(folded(row.item.full_name))
    return next((token for token in tokens if stem(token) == word), word)


def _exchanged_word(pair: Pair) -> Notice | None:
    """Looks for two words in one place that tell the products apart, though no list has them.

    They are all that differs, as in "Second Edition" and "Third Edition", or are labels, as in "NC20" and "NW20".
    """
    if pair.has_stated_code():
        return None
    mine, theirs = _lacking(pair)
    if pair.code_grade or len(mine) > 1 or len(theirs) > 1:
        mine, theirs = ([word for word in words if len(word) < 3 and word.isascii()] for words in (mine, theirs))
        mine, theirs = (list(filter(str.isalpha, words)) for words in (mine, theirs))
    one, other = _beside(pair.mine.name, mine), _beside(pair.theirs.name, theirs)
    places = one.keys() & other.keys()
    return lone_words(pair, [one[place] for place in places], [other[place] for place in places])


def _lone_label(pair: Pair) -> Notice | None:
    """Looks for a year that one name lacks, or a label that is all that differs: "Dune 2", "Fenix 5S"."""
    mine, theirs = _lacking(pair)
    if not pair.code_grade and any(map(_YEAR.fullmatch, mine + theirs)):
        return lone_words(pair, mine, theirs)
    if pair.has_stated_code():
        return None
    for name, words in (pair.mine.name, mine), (pair.theirs.name, theirs):
        after_numbers = [word for before, word in pairwise(name.words) if before[0].isdigit()]
        letters = [word for word in after_numbers if len(word) == 1 and word.isascii()]
        if not all(word in letters or _is_small_number(word) for word in words):
            return None
    return lone_words(pair, mine, theirs)


def _beyond_plain_name(pair: Pair) -> Notice | None:
    """Looks for any lone word where the names share no more than a kind of goods: "T-Shirt" and "V-Neck T-Shirt".

    A brand makes such a name one product's, but not among goods that come in colours.
    """
    one, other = pair.mine.name, pair.theirs.name
    if pair.code_grade or quantities.shared_sizes(one.quantity, other.quantity):
        return None
    if any(number in other.words for number in one.numbers()):
        return None
    mine, theirs = _lacking(pair)
    shared = {word for word in one.terms if pair.only_mine.get(word, 1) and len(word) > 1}
    shared -= pair.mine.brand | pair.theirs.brand
    choices = shared & GROUP_OF.keys()
    if len(shared - choices) > _MOST_IN_A_PLAIN_NAME or (is_same_brand(pair.mine, pair.theirs) and not choices):
        return None
    return lone_words(pair, mine, theirs)


def _lacking(pair: Pair) -> list[list[str]]:
    """Returns the words of each name that the other lacks, but for links and the ending of a shared code."""
    found = []
    for row, unshared, _ in pair.sides():
        shared_codes = " ".join(code for code in row.name.codes if pair.code_grade and pair.code in code)
        words = [word for word, similarity in unshared.items() if not similarity]
        found.append([word for word in words if word not in shared_codes and word not in FITS and word not in WITH])
    return found


def _have_colours_reversed(pair: Pair) -> bool:
    """Says whether one is "black/white" and the other "white/black"."""
    one, other = (
        [word for word in row.name.terms if GROUP_OF.get(word) == "colour"] for row in (pair.mine, pair.theirs)
    )
    return one != other and sorted(one) == sorted(other) and pair.has_same_words()


def _beside(name: Name, words: list[str]) -> dict[tuple[str, str], str]:
    """Returns each of the words by the word before it, and by the word after it."""
    found = {}
    for before, after in pairwise(name.words):
        if after in words:
            found[before, ""] = after
        if before in words:
            found["", after] = before
    return found
