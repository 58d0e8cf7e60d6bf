"""Word lists, as data: a TOML file for each topic, with a table for each list and in it a key for each language.

    [sold_out]
    de = [["ausverkauft", "Leider ausverkauft"], ["nicht (?:mehr )?lieferbar", "Nicht mehr lieferbar"]]

An entry is a regular expression and a text in which it must be found.
"""

import tomllib
from collections.abc import Container
from functools import cache
from importlib.resources import files

Lists = dict[str, dict[str, list[list[str]]]]


@cache
def lists(topic: str) -> Lists:
    """Returns a topic's entries, by list and language."""
    return tomllib.loads(files(__name__).joinpath(f"{topic}.toml").read_text(encoding="utf-8"))


def any_of(topic: str, name: str, languages: Container[str] | None = None) -> str:
    """Returns a pattern that matches any entry of the list, in these languages or in all."""
    chosen = (each for language, each in lists(topic)[name].items() if languages is None or language in languages)
    return f"(?:{'|'.join(dict.fromkeys(pattern for entries in chosen for pattern, _ in entries))})"
