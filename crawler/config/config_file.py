"""Reads a config file, in TOML or JSON."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from crawler.config.files import read_text
from crawler.errors import UsageError

_MISTAKES = {
    r"[“”„‘’]": "Use straight quotes, not curly ones.",
    r"^```": "Remove the lines of backticks.",
    r"\xa0": "The line holds a no-break space.",
    r'"[^"]*\\': "Between double quotes, write each backslash twice.",
    r"[=:]\s*(?:True|False|TRUE|FALSE|yes|no)\b": "Write true or false, in lower case.",
    r"[=:]\s*\d+,\d": "Write a decimal point, not a comma.",
    r"^\s*[\w-]+\s*=\s*(?!true|false)[\d.]*[A-Za-z/]": "Text goes in quotes.",
    r"^\s*[\w-]+:": "Write name = value; YAML is not read.",
    r"^\s*(?://|/\*)": "JSON has no comments, and those of TOML begin with #.",
    r"^\s*[\]}]": "Is there a comma too many before it?",
}


def read_config(path: Path) -> dict[str, Any]:
    text = read_text(path)
    if not text.strip():
        raise UsageError(f"{path} is empty.")
    try:
        if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
            table = json.loads(text, object_pairs_hook=_without_repeats)
        else:
            table = tomllib.loads(text)
    except ValueError as error:
        raise UsageError(f"{path}: {error}.{_advice(text, str(error))}") from None
    except RecursionError:
        table = None
    if not isinstance(table, dict):
        raise UsageError(f'{path}: expected options by name, such as {{"delay": 2}}.')
    return table


def _advice(text: str, error: str) -> str:
    """Guesses at the mistake: the parsers say where they stopped, but seldom why."""
    number = re.search(r"line (\d+)", error)
    line = "".join(text.split("\n")[int(number[1]) - 1 :][:1]) if number else text.rstrip().rpartition("\n")[2]
    return next((f" {advice}" for sign, advice in _MISTAKES.items() if re.search(sign, line)), "")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for name, value in pairs:
        if name in table:
            raise ValueError(f"{name!r} is given twice")
        table[name] = value
    return table
