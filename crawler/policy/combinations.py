"""Filters that combine within a path or one parameter, such as /shoes/red/large/ or ?f=red+large.

By its form such a URL could be a subcategory. What gives it away is that it still names a page when any one of its
choices is left out: /shoes/large/ exists as well, which /men/shoes/running/ does not imply for /men/running/.
"""

import re
from collections.abc import Container

from crawler import urls

_WORD = re.compile(r"%(?:2[BCF0]|7C|3[AB])|((?:(?!%(?:2[BCF0]|7C|3[AB]))[^-/+,_~|;:.?&=])+)", re.IGNORECASE)
_LONGEST_CHOICE = 3  # words, as in colour-dark-red
_MOST_WORDS = 24

Omission = tuple[int, int, int]  # the first and last word left out, and the id of the URL that remains


def words(url: str) -> list[str]:
    return [word for word in _WORD.findall(url, url.index("/", 8)) if word]


def refines(url: str, source_url: str, source_words: list[str]) -> bool:
    """Is it the source's URL with one more choice? Numbered folders are a tree, not choices."""
    if len(url) <= len(source_url) or not all(word in url for word in reversed(source_words)):
        return False
    is_numbered = url.removeprefix(source_url).strip("/").isdigit()
    return not is_numbered and 0 < len(words(url)) - len(source_words) <= _LONGEST_CHOICE


def is_akin(url: str, source_words: list[str]) -> bool:
    """Does it keep two of the choices of a source that is a combination?"""
    own = words(url)
    return own[:1] == source_words[:1] and len(set(own[1:]).intersection(source_words[1:])) > 1


def omissions(url: str) -> list[Omission]:
    """The URL without each run of words but the first, in the order in which the runs end."""
    spans = [found.span() for found in _WORD.finditer(url, url.index("/", 8)) if found[1]][:_MOST_WORDS]
    found = []
    for last in range(1, len(spans)):
        for first in range(max(1, last + 1 - _LONGEST_CHOICE), last + 1):
            # With the separator before it, or with the one after it.
            rests = {url[: spans[first - 1][1]] + url[spans[last][1] :]}
            if last + 1 < len(spans):
                rests.add(url[: spans[first][0]] + url[spans[last + 1][0] :])
            found += [(first, last, urls.url_id(rest)) for rest in rests]
    return found


def is_combination(without: list[Omission], known: Container[int]) -> bool:
    """Three separate choices can each be left out. Two happen in honest trees."""
    choices, end = 0, 0
    for first, last, url_id in without:
        if first > end and url_id in known:
            choices, end = choices + 1, last
    return choices >= 3
