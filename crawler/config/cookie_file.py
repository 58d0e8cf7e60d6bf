"""Reads cookies.txt, the Netscape format, which curl and browser extensions write."""

import re
from pathlib import Path

from crawler import urls
from crawler.config.files import read_text
from crawler.errors import UsageError
from crawler.model.cookies import Cookie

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


def read_cookie_file(path: Path) -> list[Cookie]:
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
