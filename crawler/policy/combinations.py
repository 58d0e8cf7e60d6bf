"""Filters that combine within a path or one parameter, such as /shoes/red/large/ or ?f=red+large.

By its form such a URL could be a subcategory. What gives it away is that each of its choices also names a page alone:
/shoes/large/ and /shoes/wool/ exist beside /shoes/red/large/wool/, but not /shop/trail/ beside /shop/men/shoes/trail/.
"""

import re
from collections.abc import Container

from crawler import urls

_WORD = re.compile(r"%(?:2[BCF0]|7C|3[AB])|((?:(?!%(?:2[BCF0]|7C|3[AB]))[^-/+,_~|;:.?&=])+)", re.IGNORECASE)
_LONGEST_CHOICE = 3  # words, as in colour-dark-red
_LONGEST_BASE = 4  # words of the list that is filtered
_MOST_WORDS = 14
_EXTENSION = re.compile(r"\.[a-z]{3,5}$")

Choice = tuple[int, int, int, int]  # the words in its base, its own first and last word, and the id of its page


def words(url: str) -> list[str]:
    return [word for word in _WORD.findall(url, url.index("/", 8)) if word]


def is_akin(url: str, source_words: list[str]) -> bool:
    """Does it keep two of its source's words, besides the first?"""
    if sum(word in url for word in source_words) < 3:
        return False
    own = words(url)
    return own[:1] == source_words[:1] and len(set(own[1:]).intersection(source_words[1:])) > 1


def choices(url: str) -> list[Choice]:
    """Each run of words, put straight after each beginning of the URL."""
    stem = _EXTENSION.sub("", url)
    spans = [found.span() for found in _WORD.finditer(stem, url.index("/", 8)) if found[1]]
    ending, spans = url[spans[-1][1] :], spans[:_MOST_WORDS]
    return [
        (base, first, last, urls.url_id(url[: spans[base][0]] + choice + ending))
        for base in range(1, min(_LONGEST_BASE, len(spans) - 3) + 1)
        for last in range(base, len(spans))
        for first in range(max(base, last + 1 - _LONGEST_CHOICE), last + 1)
        # Numbered folders are a tree, not choices.
        if not (choice := url[spans[first][0] : spans[last][1]]).replace("/", "").isdigit()
        or url[spans[first][0] - 1] != "/"
    ]


def is_combination(candidates: list[Choice], known: Container[int]) -> bool:
    """Three separate choices each have a page of their own. Two happen in honest trees."""
    ends: dict[int, list[int]] = {}
    for base, first, last, url_id in candidates:
        if url_id in known and first > ends.setdefault(base, [0])[-1]:
            ends[base].append(last)
    return any(len(found) > 3 for found in ends.values())
