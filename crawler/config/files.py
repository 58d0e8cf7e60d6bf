"""Reads the files that users bring, as their editors save them."""

import codecs
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from crawler import urls
from crawler.errors import UsageError
from crawler.model import Cookie

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path) -> str:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    encoding = next((name for mark, name in _MARKS if raw.startswith(mark)), None)
    if encoding is None and b"\0" in raw[:2]:
        encoding = "utf-16-be" if raw[0] == 0 else "utf-16-le"
    try:
        text = raw.decode(encoding or "utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}, line {line}: this is not UTF-8 or UTF-16 text. Save the file as UTF-8.") from None
    return re.sub(r"\r+\n?", "\n", text).rstrip("\x1a")


def read_config(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
            table = json.loads(text, object_pairs_hook=_without_repeats)
        else:
            table = tomllib.loads(text)
    except ValueError as error:
        raise UsageError(f"{path}: {error}.") from None
    if not isinstance(table, dict):
        raise UsageError(f'{path}: expected options by name, such as {{"delay": 2}}.')
    return table


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for name, value in pairs:
        if name in table:
            raise ValueError(f"{name!r} is given twice")
        table[name] = value
    return table


def read_url_list(path: Path) -> list[str]:
    found = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        line = line.strip().strip('"')
        if line and not line.startswith("#"):
            try:
                urls.from_user(line)
            except UsageError as error:
                raise UsageError(f"{path}, line {number}: {error}") from None
            found.append(line)
    if not found:
        raise UsageError(f"{path} holds no URL.")
    return found


def read_cookie_file(path: Path) -> list[Cookie]:
    """The Netscape format, which curl and browser extensions write."""
    cookies = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        line = line.strip().removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        found = re.fullmatch(r"(\S+)\s+(TRUE|FALSE)\s+(/\S*)\s+(TRUE|FALSE)\s+(\d*)\S*\s+(\S+)\s*(.*)", line, re.I)
        if not found:
            raise UsageError(f"{path}, line {number}: expected the seven fields of a cookies.txt file.")
        domain, subdomains, prefix, secure, expires, name, value = found.groups()
        domain = ("." if subdomains.upper() == "TRUE" else "") + domain.lstrip(".").lower()
        cookies.append(Cookie(domain, prefix, name, value, secure.upper() == "TRUE", int(expires or 0) or None))
    return cookies
