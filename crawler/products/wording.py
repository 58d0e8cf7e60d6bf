"""Patterns made of the word lists. Each is compiled when it is first used."""

import re
from functools import cache

from crawler.products.words import any_of

_RUN_ON = "[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]"  # Thai, Japanese, Chinese and Korean: no space need end a word


@cache
def phrase(topic: str, name: str, then: str = "") -> re.Pattern[str]:
    """Returns a pattern for any entry of a list as whole words, followed by the pattern `then`."""
    return re.compile(rf"(?:\b|(?={_RUN_ON})){any_of(topic, name)}(?:\b|(?<={_RUN_ON})){then}", re.IGNORECASE)
