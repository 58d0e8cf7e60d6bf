"""Checks options from the command line, a config file or a caller, and brings them into one form."""

import difflib
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import starmap
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from crawler import urls
from crawler.config.config_file import read_config
from crawler.config.file_names import options_for
from crawler.config.settings import LOGGING, Options, flag, merged
from crawler.config.url_list import read_url_list
from crawler.errors import UsageError
from crawler.text import without_password

Parser = Callable[[Any], Any]

_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800}
_BYTES = {
    prefix + suffix: 1024**power for power, prefix in enumerate(["", "k", "m", "g"]) for suffix in ("", "b", "ib")
}
_NOT_OF_A_RUN = ("state", "config", "resume", "restart", "retry_failed", "unset")
_LOGIN = re.compile(r"[^/]*//([^/?#]*)@")
_TOKEN = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+"


def resolve(given: Mapping[str, Any]) -> Options:
    """The checked options, with those of the `config` file beneath them and the URLs of `input` added."""
    rest = {name: value for name, value in given.items() if value is not None}
    from_file: Options = {}
    if "config" in rest:
        path = Path(rest.pop("config"))
        table = read_config(path)
        try:
            from_file = _checked(table, path.parent, label=repr)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
    return merged(from_file, _checked(rest, Path(), label=flag))


def run_options(given: Mapping[str, Any]) -> Options:
    """As `resolve`, less those that are about messages and so not saved with a run."""
    return {name: value for name, value in resolve(given).items() if name not in LOGGING}


def names_to_unset(written: str | Sequence[str], given: Options) -> set[str]:
    names = {_name(each.lstrip("-")) for each in ([written] if isinstance(written, str) else written)}
    if names & {"url", "input"}:
        raise UsageError("--unset: a crawl keeps its start URLs.")
    if both := names & given.keys():
        raise UsageError(f"{flag(min(both))} is both given and unset.")
    return names


def _name(written: str) -> str:
    name = written.strip().replace("-", "_")
    name = "catalogue" if name == "catalog" else name
    if name not in _PARSERS:
        nearest = difflib.get_close_matches(name.lower(), _PARSERS, n=1, cutoff=0.5)
        advice = f" Did you mean {nearest[0].replace('_', '-')!r}?" if nearest else ""
        advice = f" Give {flag(name)} on the command line." if name in _NOT_OF_A_RUN else advice
        raise UsageError(f"There is no option {written!r}.{advice}")
    return name


def _checked(given: Mapping[str, Any], folder: Path, label: Callable[[str], str]) -> Options:
    options: Options = {}
    for written, value in given.items():
        name = _name(written)
        if name in options:
            raise UsageError(f"{label(written)} is given twice.")
        if value is None:
            continue
        try:
            options[name] = _PARSERS[name](value)
        except ValueError as error:
            raise UsageError(f"{'URL' if name == 'url' else label(written)}: {error}.") from None
        if _PARSERS[name] is _path and value != "-":
            options[name] = os.path.abspath(folder / options[name])
    if {"delay", "rate"} <= options.keys():
        raise UsageError("Give either --delay or --rate, not both.")
    if "input" in options:
        options["url"] = options.get("url", []) + read_url_list(Path(options.pop("input")))
    if "url" in options:
        _normalise_urls(options)
    return options


def _normalise_urls(options: Options) -> None:
    """A password in a start URL becomes --auth, so that it is never shown or exported."""
    typed, options["url"] = options["url"], list(dict.fromkeys(map(urls.from_user, options["url"])))
    logins = {_login(text) for text in typed} - {None}
    if not logins:
        return
    with_login = {urls.site(urls.from_user(text)) for text in typed if _login(text)}
    if logins != {options.setdefault("auth", next(iter(logins)))} or with_login != set(map(urls.site, options["url"])):
        raise UsageError("One crawl takes one user name and password, for all its start URLs. Give them with --auth.")


def _login(typed: str) -> str | None:
    found = _LOGIN.match(urls.with_scheme(typed))
    return unquote(found[1] if ":" in found[1] else f"{found[1]}:") if found and found[1] else None


def _text(value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"expected text, not {type(value).__name__}")
    if not str(value).strip():
        raise ValueError("it is empty")
    return str(value)


def _start_url(value: Any) -> str:
    if options := options_for(text := _text(value)):
        raise ValueError(f"{text} is a file; name it with {' or '.join(options)}")
    return text


def _path(value: Any) -> str:
    return os.path.expanduser(_without_escapes(value))


def _without_escapes(value: Any) -> str:
    if re.search(r"[\x00-\x1f]", text := _text(value)):
        raise ValueError(f"{text!r} holds a control character; in a config file, write each backslash twice")
    return text


def _switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, not {value!r}")
    return value


def _whole(least: int, most: int = 10**15) -> Parser:
    def parse(value: Any) -> int:
        found = re.fullmatch(r"\s*(\d+)(?:\.0)?\s*", str(value).replace("_", ""))
        if not found or not least <= int(found[1]) <= most:
            bounds = f"from {least} to {most}" if most < 10**15 else f"of {least} or more"
            raise ValueError(f"expected a whole number {bounds}, not {value!r}")
        return int(found[1])

    return parse


def _amount(units: Mapping[str, float], example: str, zero: bool = False, most: float = 1e9) -> Parser:
    def parse(value: Any) -> float:
        found = re.fullmatch(r"\s*(\d+\.?\d*(?:e-?\d+)?|\.\d+)\s*([a-z]*)\s*", str(value).lower())
        amount = float(found[1]) * units[found[2]] if found and found[2] in units else math.nan
        if not (1e-6 <= amount <= most or (zero and amount == 0)):
            raise ValueError(f"expected {example}, not {value!r}")
        return amount

    return parse


_delay = _amount(_SECONDS, "seconds, such as 0.5", zero=True)
_rate = _amount({"": 1}, "a number above 0, such as 5")
_time = _amount(_SECONDS, "a time such as 30s, 90m, 12h or 7d")
_size = _amount(_BYTES, "a size such as 500k or 20M", most=1e15)


def _each(parse: Parser) -> Parser:
    return lambda value: [parse(item) for item in (value if isinstance(value, list | tuple) else [value])]


def _pairs(separator: str, parse: Parser) -> Parser:
    """A config file may give them as a table."""

    def line(name: str, value: Any) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise ValueError(f"the value of {name!r} must be text, in quotes")
        return f"{name}{separator}{value}"

    return lambda value: _each(parse)(list(starmap(line, value.items())) if isinstance(value, dict) else value)


def _one_of(*choices: str) -> Parser:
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


def _shaped(pattern: str, form: str) -> Parser:
    """The message leaves the value out, as it may be a secret."""

    def parse(value: Any) -> str:
        if not re.fullmatch(pattern, text := _text(value).strip()):
            raise ValueError(f"expected {form}, on one line")
        if re.search("[\ud800-\udfff]", text):
            raise ValueError("it is not UTF-8 text")
        return text

    return parse


def _host(value: Any) -> str:
    try:
        return urls.site(urls.from_user(_text(value)))
    except UsageError:
        advice = "; see --subdomains" if "*" in value else "; repeat the option for each host" if "," in value else ""
        raise ValueError(f"{without_password(value)!r} is not a host name{advice}") from None


def _proxy(value: Any) -> str:
    text = _text(value).strip()
    address = text if "://" in text else f"http://{text}"
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise ValueError("expected an http or https proxy such as http://host:3128")
    return address


def _currency(value: Any) -> str:
    from babel.numbers import is_currency  # slow to import

    if not is_currency(code := _text(value).strip().upper()):
        raise ValueError(f"expected an ISO 4217 code such as EUR or USD, not {value!r}")
    return code


def _hosts(value: Any) -> dict[str, dict[str, float]]:
    if not isinstance(value, dict):
        raise ValueError('expected a table, such as [hosts."shop.example"] with delay = 5')
    paces = {}
    for host, pace in value.items():
        if not isinstance(pace, dict) or len(pace) != 1 or not pace.keys() <= {"delay", "rate"}:
            raise ValueError(f"{host!r} needs either a delay or a rate (a host name with dots goes in quotes)")
        try:
            paces[_host(host)] = {name: _PARSERS[name](amount) for name, amount in pace.items()}
        except ValueError as error:
            raise ValueError(f"for {host!r}, {error}") from None
    return paces


def _fields(value: Any) -> dict[str, str]:
    pairs = value.items() if isinstance(value, dict) else [item.partition("=")[::2] for item in _each(_text)(value)]
    for name, selector in pairs:
        if not isinstance(selector, str) or not name.strip() or not selector.strip():
            raise ValueError(f"expected NAME=CSS, such as price=.amount, not {name!r}")
    return {name.strip(): selector.strip() for name, selector in pairs}


_PARSERS: dict[str, Parser] = {
    **dict.fromkeys(["include", "exclude", "collect", "follow", "ignore"], _each(_pattern)),
    **dict.fromkeys(["input", "cookie_file", "cacert", "hooks", "csv", "xlsx", "log_file"], _path),
    **dict.fromkeys(["subdomains", "ignore_robots", "no_sitemaps", "insecure", "keep_html"], _switch),
    **dict.fromkeys(["products_only", "external", "fragments", "verbose", "quiet"], _switch),
    **dict.fromkeys(["catalogue", "category", "no_feeds", "no_sandbox"], _switch),
    **dict.fromkeys(["max_time", "timeout", "stale_after"], _time),
    **dict.fromkeys(["wait_for", "browser"], _text),
    "url": _each(_start_url),
    "delay": _delay,
    "rate": _rate,
    "hosts": _hosts,
    "concurrency": _whole(1, 1024),
    "workers": _whole(1, 128),
    "max_pages": _whole(1),
    "max_depth": _whole(0),
    "retries": _whole(0, 100),
    "max_size": lambda value: math.ceil(_size(value)),
    "allow_host": _each(_host),
    "order": _one_of("products", "breadth", "depth"),
    "render": _one_of("never", "auto", "always"),
    "user_agent": _shaped(r"[^\x00-\x1f]+", "text"),
    "header": _pairs(": ", _shaped(_TOKEN + r":[^\x00-\x08\x0a-\x1f]*", '"Name: value"')),
    "cookie": _pairs("=", _shaped(r"[^\x00-\x20=;]+=[^\x00-\x1f]*", "NAME=VALUE")),
    "auth": _shaped(r"[^\x00-\x1f]*:[^\x00-\x1f]*", "USER:PASSWORD"),
    "proxy": _proxy,
    "currency": _currency,
    "field": _fields,
}
