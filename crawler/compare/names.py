"""Takes a product's name apart into what can be compared: words, numbers, model codes, sizes and the pack."""

import math
import re
import sys
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files

_WORDS = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
_LONGEST = 300  # characters; what follows is description
_LETTERS = str.maketrans({"ø": "o", "æ": "a", "œ": "o", "ł": "l", "đ": "d", "ı": "i", "×": "x", "’": "'", "”": '"'})
_ROMAN = {"ii": "2", "iii": "3", "iv": "4"}
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese: each character stands as a word
# A number or a run of letters, so that RS120, RS-120 and RS 120 come apart alike. Indic vowel signs count as letters.
_TOKEN = re.compile(rf"\d+(?:\.\d+)?|[{_UNSPACED}]|(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0dff])+")


def folded(text: str) -> str:
    """Returns the text in lower case and without accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", re.sub("[®™©]", " ", text).casefold()))
    return unicodedata.normalize("NFC", bare).translate(_LETTERS)


def squashed(text: str | None) -> str:
    """Returns only the letters and digits, folded: one form for all spellings of a part number or a brand."""
    return "".join(_TOKEN.findall(folded(text or ""))).replace(".", "")


def _spelling(word: str) -> str:
    """One form for Müller and Mueller, yoghurt and yoghurts, and a doubled letter that one shop forgot."""
    if len(word) < 4 or word[0].isdigit():
        return word
    return re.sub(r"(?<=[aou])e", "", re.sub(r"(.)\1", r"\1", word)).removesuffix("s")


_CHOICES = {
    word: (group, line.split()[0])
    for group, lines in _WORDS["choices"].items()
    for line in lines
    for word in folded(line).split()
}
GROUP_OF = {word: group for group, word in _CHOICES.values()}


@lru_cache(maxsize=100_000)
def stem(token: str) -> str:
    """Returns the form in which a word is compared. Colours and the like become English."""
    return sys.intern(_CHOICES[token][1] if token in _CHOICES else _ROMAN.get(token) or _spelling(token))


def stems(text: str | None) -> frozenset[str]:
    return frozenset(map(stem, _TOKEN.findall(folded(text or ""))))


FILLER, EDITIONS, WITH = stems(_WORDS["filler"]), stems(_WORDS["editions"]), stems(_WORDS["with"])
CONDITIONS, ACCESSORIES = stems(_WORDS["conditions"]), stems(_WORDS["accessories"])
_FITS = frozenset(folded(_WORDS["fits"]).split())
_UNITS = {
    unit: (measure, float(factor))
    for measure, factors in _WORDS["units"].items()
    for factor, units in factors.items()
    for unit in folded(units).split()
}


def _any_of(words: str) -> str:
    return "|".join(sorted(map(re.escape, folded(words).split()), key=len, reverse=True))


_QUANTITY = re.compile(
    rf"""(?<![\w.])(?<!\w[-/])(?:
        (?:(?P<times>\d{{1,4}})\ ?[x*]\ ?)?                    # 6 x
        (?P<number>\d{{1,7}}(?:\.\d+)?|\.\d+|[13]/[24])[ -]?   # 0.33
        (?P<unit>{_any_of(" ".join(_UNITS))})(?![^\Wx]|x[a-z]) # l, but not the l of "2 lemons"
        (?:\ ?[x*]\ ?(?P<after>\d{{1,3}})(?![\w.]))?           # 330 ml x 6
      | (?P<pieces>\d{{1,4}})[ -]?(?:{_any_of(_WORDS["pieces"])})\b(?:[ -]?pack\b)?   # 6-pack, 6er Pack, 20 bags
      | (?:{_any_of(_WORDS["packs"])})\ (?:of|de|da|di|van|mit)\ (?P<of>\d{{1,4}})\b  # pack of 6
      | ^(?P<lone>\d{{1,2}})\ ?x\ (?!\d)                       # 6x Oat drink
    )""",
    re.VERBOSE,
)
# Applied in this order, so that each thing has one spelling before the name is taken apart.
_RESPELLINGS = [
    (",", re.compile(r"(?<![\d.,])([1-9]\d?),(\d{3})(?= ?(?:ml|g|mg|mah|w|mm)\b)"), r"\1\2"),  # 1,000 ml
    (".", re.compile(r"(?<![\d.,])([1-9]\d?)\.(\d{3})(?= ?(?:ml|g|mg|mah|w|mm)\b)"), r"\1\2"),  # 1.000 ml
    (",", re.compile(r"(?<=\d),(?=\d)"), "."),
    ("pack", re.compile(r"\b(?:twin|duo|double|doppel)[ -]?pack"), "2 pack"),
    ("⁄", re.compile("⁄"), "/"),  # of ½
    ("oz", re.compile(r"\bfl\.? ?oz|(?<=\d)fl\.? ?oz"), "floz"),
    ('"', re.compile(r'(?<=\d) ?"'), " inch "),
    ("'", re.compile(r"(?<=[a-z])'(?=[a-z])"), ""),  # Levi's
    ("+", re.compile(r"(?<=\w)\+(?!\w)"), " plus"),  # Galaxy S24+
]
_SECTIONS = re.compile(r" [-–—|] |[()\[\]]|, ")
_CAPITALS = re.compile(r"(?<!, )\b[A-Z][A-Z/-]{4,}")
_STANDARD = re.compile(
    r"(?:480|576|720|1080|1440|2160)[pi]|80211[a-z]*|\d+x\d+"
)  # 1080p, 802.11n and 1920x1080 name no model
_COMPOUND = re.compile(r"\b[a-z]+-[a-z][a-z/-]*\b")
_CODE = re.compile(r"(?=.*\d)[a-z\d]{3,}|[a-z]{5,}")


@dataclass(slots=True)
class Name:
    """The parts of one name."""

    tokens: tuple[str, ...]  # its words and numbers in order, without the quantities
    words: tuple[str, ...]  # the stem of each token
    codes: tuple[str, ...]  # what looks like a model code, squashed
    stated: tuple[str, ...]  # those of them that stand apart, as in "Kettle - KX200" or "Kettle (KX200)"
    compounds: tuple[str, ...]  # its hyphenated words, squashed, which another name may write as one
    fits: range  # the places of the tokens after a word such as "for", which name another product
    sizes: tuple[tuple[str, float], ...]  # each measure and amount, as ("volume", 330.0)
    pack: int

    def signature(self) -> str:
        """Returns what is equal for names that differ only in spelling, filler, units and the order of words."""
        numbers = [word for word in self.words if word[0].isdigit()]  # in order: W32 L34 is not W34 L32
        words = sorted({word for word in self.words if not word[0].isdigit() and not is_filler(word)})
        return f"{' '.join(words + numbers)} {self.sizes} {self.pack}"


def is_filler(word: str) -> bool:
    return word in FILLER and len(word) > 1  # a lone letter may be all that tells vitamin A from vitamin E


def parse(text: str) -> Name:
    capitals = {squashed(each) for each in _CAPITALS.findall(text[:_LONGEST])} if not text.isupper() else set()
    text = folded(text[:_LONGEST])
    for sign, pattern, replacement in _RESPELLINGS:
        if sign in text:
            text = pattern.sub(replacement, text)
    text, sizes, pack = _without_quantities(text)
    tokens: list[str] = []
    codes: dict[str, bool] = {}  # with whether each stands apart
    fits = range(0)
    sections = [section for section in _SECTIONS.split(text) if section.strip()]
    for place, section in enumerate(sections):
        chunks, start = section.split(), None
        for chunk in chunks:
            if start is None and chunk in _FITS:
                start = len(tokens)
            parts = [chunk] if chunk.isascii() and chunk.isalpha() else _TOKEN.findall(chunk)
            tokens += parts
            stands_apart = place > 0 and len(chunks) == 1 and (place == len(sections) - 1 or len(parts) > 1)
            if (
                start is None
                and (stands_apart or not chunk.isalpha())
                and (code := _code(parts, stands_apart, capitals))
            ):
                codes[code] = stands_apart or codes.get(code, False)
        fits = fits or (fits if start is None else range(start, len(tokens)))
    tokens, stated = list(map(sys.intern, tokens)), tuple(filter(codes.get, codes))
    compounds = tuple(map(squashed, _COMPOUND.findall(text))) if "-" in text else ()
    return Name(tuple(tokens), tuple(map(stem, tokens)), tuple(codes), stated, compounds, fits, sizes, pack)


def _code(parts: list[str], stands_apart: bool, capitals: set[str]) -> str | None:
    code = "".join(parts).replace(".", "") if len(parts) > 2 else "".join(parts)
    if not _CODE.fullmatch(code) or _STANDARD.fullmatch(code):
        return None
    if code.isalpha():  # LCS-CSL, but not a word that happens to stand apart, nor Wireless-G
        is_unspeakable = code in capitals and code not in _CHOICES and re.search("[^aeiouy]{4}", code)
        return code if stands_apart and is_unspeakable else None
    if code.isdigit():  # not a year, and not the 501 of jeans
        return code if len(code) >= 5 or (stands_apart and not re.fullmatch(r"(19|20)\d\d|\d{3}", code)) else None
    is_counted_word = len(parts) == 2 and parts[0].isdigit() and (len(parts[1]) > 3 or len(parts[0]) < 2)  # 24-port
    return None if is_counted_word and not (stands_apart and len(parts[0]) > 3) else code


def _without_quantities(text: str) -> tuple[str, tuple[tuple[str, float], ...], int]:
    """Returns the rest of the text, its sizes and its pack."""
    sizes, counts = set[tuple[str, float]](), set[int]()

    def take(found: re.Match[str]) -> str:
        if unit := found["unit"]:
            above, _, below = found["number"].partition("/")
            measure, factor = _UNITS[unit]
            sizes.add((measure, round(float(above) / float(below or 1) * factor, 6)))
            if measure == "length" and found["times"] and int(found["times"]) > 12:  # 40 x 60 cm is no pack
                sizes.add((measure, round(int(found["times"]) * factor, 6)))
                return " "
        counts.update(int(count) for count in found.group("times", "after", "pieces", "of", "lone") if count)
        return " "

    rest = _QUANTITY.sub(take, text)
    return rest, tuple(sorted(sizes)), math.prod(counts) or 1
