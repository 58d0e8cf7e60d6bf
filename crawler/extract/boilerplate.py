"""Learns the menus and footers that a site repeats on every page, so that they are parsed once.

A page whose markup says all about its product needs no tree but for its links, assets and meta tags. Long stretches
of nothing but text and links are cut out before the parse, and a marker stands in for the links of each.
"""

import re
from collections import deque
from functools import lru_cache
from itertools import groupby

MARKER_ATTRIBUTE = "data-crawl-stretch"

_JOINT = "</a>"  # stretches begin and end here, where no link is open
_SHORTEST = 1000
_LEAST_SHARE = 0.4  # of a page, or cutting costs more than it saves
_SAMPLES = 3
_RARELY = 256
_MOST_STRETCHES = 20
_NOT_PLAIN = re.compile(
    r"<(?:script|meta|base|link|title|img|object|plaintext|/?(?:template|noscript|select|frameset|math|picture))"
    r"|\b(?:item(?:scope|prop)|typeof|srcset|src\s*=)"
    # A relative link leads somewhere else from every page.
    r"""|\bhref\s*+=\s*+["']?+(?!/|#|https?://|mailto:|tel:|javascript:)""",
    re.IGNORECASE,
)


def marker(number: int) -> str:
    return f'<area href="#" {MARKER_ATTRIBUTE}="{number}">'


class Boilerplate:
    def __init__(self) -> None:
        self._stretches: list[str] = []
        self._samples: deque[frozenset[int]] = deque(maxlen=_SAMPLES)
        self._misses = 0

    def cut(self, text: str) -> tuple[str, list[str]]:
        """The page with markers for its boilerplate, and the stretches that they stand for."""
        parts: list[str] = []
        found: list[str] = []
        end = 0
        for stretch in self._stretches:
            # Searching for all of a long string is slower than comparing it.
            start = text.find(_JOINT + stretch[:100], end) + len(_JOINT)
            if start >= len(_JOINT) and text.startswith(stretch, start):
                parts += text[end:start], marker(len(found))
                found.append(stretch)
                end = start + len(stretch)
        if found and sum(map(len, found)) >= _LEAST_SHARE * len(text):
            return "".join(parts) + text[end:], found
        self._misses += 1
        if self._misses <= 2 * _SAMPLES or self._misses.bit_count() == 1 or self._misses % _RARELY == 0:
            self._learn(text)
        return text, []

    def _learn(self, text: str) -> None:
        pieces = text.split(_JOINT)[1:-1]
        self._samples.append(frozenset(map(hash, pieces)))
        if len(self._samples) == _SAMPLES:
            common = frozenset.intersection(*self._samples)
            groups = groupby(pieces, lambda piece: hash(piece) in common and _is_plain(piece))
            stretches = (_JOINT.join(group) + _JOINT for is_boilerplate, group in groups if is_boilerplate)
            self._stretches = [stretch for stretch in stretches if len(stretch) >= _SHORTEST][:_MOST_STRETCHES]


def _is_plain(piece: str) -> bool:
    lower = piece.lower()
    return not _NOT_PLAIN.search(piece) and lower.count("<svg") == lower.count("</svg")


@lru_cache(maxsize=16)
def of_origin(origin: str) -> Boilerplate:
    return Boilerplate()
