"""The checks of single values, the same for a flag, a config file and a caller.

A check returns the value in the form that is stored, or raises a ValueError that says what was expected.
"""

import math
import os
import re
from collections.abc import Callable, Mapping
from itertools import starmap
from typing import Any
from urllib.parse import urlsplit

from crawler import urls
from crawler.config.file_names import options_for
from crawler.errors import UsageError
from crawler.text import without_password

Check = Callable[[Any], Any]

_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800}
_BYTES = {
    prefix + suffix: 1024**power for power, prefix in enumerate(["", "k", "m", "g"]) for suffix in ("", "b", "ib")
}
_NO_HEADER = re.compile(r"\s*(?::(?:authority|method|path|scheme)\b.*|[A-Z]+ \S+ HTTP/[\d.]+\s*)")
_TOKEN = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+"


def string(value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"expected text, not {type(value).__name__}")
    if not str(value).strip():
        raise ValueError("it is empty")
    return str(value)


def start_url(value: Any) -> str:
    if options := options_for(text := string(value)):
        raise ValueError(f"{text} is a file; name it with {' or '.join(options)}")
    return text


def path(value: Any) -> str:
    return os.path.expanduser(_without_escapes(value))


def _without_escapes(value: Any) -> str:
    if re.search(r"[\x00-\x1f]", text := string(value)):
        raise ValueError(f"{text!r} holds a control character; in a config file, write each backslash twice")
    return text


def switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, not {value!r}")
    return value


def whole(least: int, most: int = 10**15) -> Check:
    def parse(value: Any) -> int:
        found = re.fullmatch(r"\s*(\d+)(?:\.0)?\s*", str(value).replace("_", ""))
        if not found or not least <= int(found[1]) <= most:
            bounds = f"from {least} to {most}" if most < 10**15 else f"of {least} or more"
            raise ValueError(f"expected a whole number {bounds}, not {value!r}")
        return int(found[1])

    return parse


def _amount(units: Mapping[str, float], example: str, zero: bool = False, most: float = 1e9) -> Check:
    def parse(value: Any) -> float:
        found = re.fullmatch(r"\s*(\d+\.?\d*(?:e-?\d+)?|\.\d+)\s*([a-z]*)\s*", str(value).lower())
        amount = float(found[1]) * units[found[2]] if found and found[2] in units else math.nan
        if not (1e-6 <= amount <= most or (zero and amount == 0)):
            raise ValueError(f"expected {example}, not {value!r}")
        return amount

    return parse


delay = _amount(_SECONDS, "seconds, such as 0.5", zero=True)
rate = _amount({"": 1}, "a number above 0, such as 5")
duration = _amount(_SECONDS, "a time such as 30s, 90m, 12h or 7d")


def size(value: Any) -> int:
    amount: float = _amount(_BYTES, "a size such as 500k or 20M", most=1e15)(value)
    return math.ceil(amount)


def each(parse: Check) -> Check:
    return lambda value: [parse(item) for item in (value if isinstance(value, list | tuple) else [value])]


def _pairs(separator: str, parse: Check) -> Check:
    """Makes a check for repeated pairs of name and value, which a config file may give as a table."""

    def line(name: str, value: Any) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise ValueError(f"the value of {name!r} must be text, in quotes")
        return f"{name}{separator}{value}"

    return lambda value: each(parse)(list(starmap(line, value.items())) if isinstance(value, dict) else value)


def one_of(*choices: str) -> Check:
    def parse(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"expected one of {', '.join(choices)}, not {value!r}")
        return str(value)

    return parse


def _pattern(value: Any) -> str:
    try:
        return re.compile(_without_escapes(value)).pattern
    except (re.error, OverflowError, RecursionError) as error:
        advice = "; for any text write .* rather than *" if str(value).startswith("*") else ""
        raise ValueError(f"{value!r} is not a regular expression ({error}){advice}") from None


def _shaped(form_pattern: str, form: str) -> Check:
    """Makes a check for text of one form. Its message leaves the value out, as that may be a secret."""

    def parse(value: Any) -> str:
        if not re.fullmatch(form_pattern, text := string(value).strip()):
            raise ValueError(f"expected {form}, on one line")
        if re.search("[\ud800-\udfff]", text):
            raise ValueError("it is not UTF-8 text")
        return text

    return parse


def host(value: Any) -> str:
    try:
        return urls.site(urls.from_user(string(value)))
    except UsageError:
        advice = "; see --subdomains" if "*" in value else "; repeat the option for each host" if "," in value else ""
        raise ValueError(f"{without_password(value)!r} is not a host name{advice}") from None


def proxy(value: Any) -> str:
    text = string(value).strip()
    address = text if "://" in text else f"http://{text}"
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise ValueError("expected an http or https proxy such as http://host:3128")
    return address


def currency(value: Any) -> str:
    from babel.numbers import is_currency  # slow to import

    if not is_currency(code := string(value).strip().upper()):
        raise ValueError(f"expected an ISO 4217 code such as EUR or USD, not {value!r}")
    return code


def hosts(value: Any) -> dict[str, dict[str, float]]:
    if not isinstance(value, dict):
        raise ValueError('expected a table, such as [hosts."shop.example"] with delay = 5')
    paces = {}
    for name, pace in value.items():
        if not isinstance(pace, dict) or len(pace) != 1 or not pace.keys() <= {"delay", "rate"}:
            raise ValueError(f"{name!r} needs either a delay or a rate (a host name with dots goes in quotes)")
        try:
            paces[host(name)] = {kind: (delay if kind == "delay" else rate)(amount) for kind, amount in pace.items()}
        except ValueError as error:
            raise ValueError(f"for {name!r}, {error}") from None
    return paces


def fields(value: Any) -> dict[str, str]:
    pairs = value.items() if isinstance(value, dict) else [item.partition("=")[::2] for item in each(string)(value)]
    for name, selector in pairs:
        if not isinstance(selector, str) or not name.strip() or not selector.strip():
            raise ValueError(f"expected NAME=RULE, such as weight=label:Weight or price=.amount, not {name!r}")
    return {name.strip(): selector.strip() for name, selector in pairs}


patterns = each(_pattern)
user_agent = _shaped(r"[^\x00-\x1f]+", "text")
_header_list = _pairs(": ", _shaped(_TOKEN + r":[^\x00-\x08\x0a-\x1f]*", '"Name: value"'))
cookies = _pairs("=", _shaped(r"[^\x00-\x20=;]+=[^\x00-\x1f]*", "NAME=VALUE"))
login = _shaped(r"[^\x00-\x1f]*:[^\x00-\x1f]*", "USER:PASSWORD")


def headers(value: Any) -> Any:
    """Checks headers, and drops the request line and the pseudo-headers that a browser shows among them."""
    if isinstance(value, dict):
        return _header_list({name: text for name, text in value.items() if not _NO_HEADER.fullmatch(str(name))})
    given = value if isinstance(value, list | tuple) else [value]
    return _header_list([line for line in given if not (isinstance(line, str) and _NO_HEADER.fullmatch(line))])
