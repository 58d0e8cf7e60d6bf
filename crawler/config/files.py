"""Reads the files that users bring, as their editors save them."""

import csv
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from crawler import urls
from crawler.errors import UsageError
from crawler.model import Cookie

_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"%PDF")
_ODD_MARGIN = re.compile(r"^[ \t\xa0\u200b]++|(?<![ \t\xa0\u200b])[ \t\xa0\u200b]++$", re.MULTILINE)
_SLIPS = {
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
_URL_HEADING = re.compile(r"(?:(?:start|page|product)[ _-]?)?(?:urls?|links?|address(?:es)?|(?:web)?sites?)", re.I)
_COOKIE_FIELDS = {
    "domain": r"\.?[\w.\[\]:-]+",
    "subdomain flag": "TRUE|FALSE",
    "path": r"/[^\x00-\x1f]*",
    "secure flag": "TRUE|FALSE",
    "expiry time": r"(?:-?\d+(?:\.\d+)?(?:E\+?\d\d?)?)?",
    "name": r"[^\x00-\x1f;=]+",
    "value": r"[^\x00-\x1f]*",
}
_FAR_FUTURE = 2**40


def read_text(path: Path) -> str:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if raw.startswith(_NOT_TEXT):
        raise UsageError(f"{path} is a spreadsheet or a document. Save it as plain text.")
    try:
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}, line {line}: this is not UTF-8 or UTF-16 text. Save the file as UTF-8.") from None
    # Files that were joined have a mark at the start of each part, and pasted text has no-break spaces.
    text = re.sub(r"\r+\n|\r", "\n", text).replace("\ufeff", "").rstrip("\x1a\0")
    return _ODD_MARGIN.sub(lambda margin: re.sub("[^\t]", " ", margin[0]), text)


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
    """The parsers say where they stopped, but seldom why."""
    number = re.search(r"line (\d+)", error)
    line = "".join(text.split("\n")[int(number[1]) - 1 :][:1]) if number else text.rstrip().rpartition("\n")[2]
    return next((f" {advice}" for slip, advice in _SLIPS.items() if re.search(slip, line)), "")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for name, value in pairs:
        if name in table:
            raise ValueError(f"{name!r} is given twice")
        table[name] = value
    return table


def read_url_list(path: Path) -> list[str]:
    """One URL on each line, or a table with a heading such as "url" over one of its columns."""
    lines = [(number, line.strip(" ")) for number, line in enumerate(read_text(path).split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line.strip('",;\t ') and not line.lstrip().startswith("#")]
    found = []
    for number, text in _url_column(lines):
        text = re.sub(r"\s+#.*", "", text).strip().strip('"<> ')
        try:
            if text:
                found.append(_listed_url(text))
        except UsageError as error:
            raise UsageError(f"{path}, line {number}: {error}") from None
    if not found:
        raise UsageError(f"{path} holds no URL.")
    return found


def _url_column(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    for place, (_, heading) in enumerate(lines[:5]):  # a title may stand above the headings
        if "://" in heading:
            break
        delimiter = max("\t;,", key=heading.count)
        names = [name.strip('" ') for name in heading.split(delimiter)]
        column = next((n for n, name in enumerate(names) if _URL_HEADING.fullmatch(name)), None)
        if column is not None and len(names) == 1:
            return lines[place + 1 :]
        if column is not None:
            rows = ((number, next(csv.reader([line], delimiter=delimiter))) for number, line in lines[place + 1 :])
            return [(number, "".join(cells[column : column + 1])) for number, cells in rows]
    return lines


def _listed_url(text: str) -> str:
    """Stricter than the command line, where a stray word is seen at once."""
    host = urls.split(urls.from_user(text))[1]
    if re.search(r"\t|[\s,;|]https?://|[,;]$", text):
        raise UsageError('expected one URL on the line. A table needs the heading "url" over its column of URLs.')
    if "://" not in text and (not re.search(r"[.:]|^localhost$", host) or re.fullmatch(r"[\d.]{1,6}", text)):
        raise UsageError(f"{text!r} is not a web address.")
    return text


def read_cookie_file(path: Path) -> list[Cookie]:
    """The Netscape format, which curl and browser extensions write."""
    text, cookies = read_text(path), []
    if text.lstrip().startswith(("[", "{")):
        raise UsageError(f"{path} is JSON. Export the cookies in the Netscape format, also called cookies.txt.")
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip().removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        try:
            cookies.append(_cookie(line))
        except ValueError as error:
            raise UsageError(f"{path}, line {number}: {error}.") from None
    if not cookies:
        raise UsageError(f"{path} holds no cookie.")
    return cookies


def _cookie(line: str) -> Cookie:
    """The messages leave the values out, as they may be secrets."""
    fields = line.split("\t") if line.count("\t") >= 5 else line.split(None, 6)  # pasting turns tabs into spaces
    fields = [field.strip() for field in fields] + [""] * (len(fields) == 6)
    if len(fields) != len(_COOKIE_FIELDS):
        raise ValueError("expected the seven fields of a cookies.txt file, with tabs between them")
    for place, (field, (meaning, form)) in enumerate(zip(fields, _COOKIE_FIELDS.items(), strict=True), 1):
        if not re.fullmatch(form, field, re.IGNORECASE):
            raise ValueError(f"field {place} is not a cookie's {meaning}")
    domain, subdomains, prefix, secure, expires, name, value = fields
    dot = "." if subdomains.upper() == "TRUE" or domain[0] == "." else ""
    until = int(min(max(0, float(expires or 0)), _FAR_FUTURE)) or None
    return Cookie(
        dot + urls.without_port(domain.lstrip(".").lower()), prefix, name, value, secure.upper() == "TRUE", until
    )
