"""Checks options from the command line, a config file or a caller, and brings them into one form."""

import difflib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from crawler import urls
from crawler.config import checks
from crawler.config.config_file import read_config
from crawler.config.settings import LOGGING, OPTIONS, Options, flag, merged
from crawler.config.url_list import read_url_list
from crawler.errors import UsageError

_NOT_OF_A_RUN = ("state", "config", "resume", "restart", "retry_failed", "unset")
_ALIASES = {alias: name for name, option in OPTIONS.items() for alias in option.names}
_LOGIN = re.compile(r"[^/]*//([^/?#]*)@")


def resolve(given: Mapping[str, Any]) -> Options:
    """Returns the checked options, with those of the `config` file beneath them and the URLs of `input` added."""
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
    """Returns what `resolve` does, less the options that are about messages and so not saved with a run."""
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
    name = _ALIASES.get(name, name)
    if name not in OPTIONS:
        nearest = difflib.get_close_matches(name.lower(), OPTIONS, n=1, cutoff=0.5)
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
            options[name] = OPTIONS[name].check(value)
        except ValueError as error:
            raise UsageError(f"{'URL' if name == 'url' else label(written)}: {error}.") from None
        if OPTIONS[name].check is checks.path and value != "-":
            options[name] = os.path.abspath(folder / options[name])
    if {"delay", "rate"} <= options.keys():
        raise UsageError("Give either --delay or --rate, not both.")
    if "input" in options:
        options["url"] = options.get("url", []) + read_url_list(Path(options.pop("input")))
    if "url" in options:
        _normalise_urls(options)
    return options


def _normalise_urls(options: Options) -> None:
    """Brings the start URLs into one form. A password in one becomes --auth, so that it is never shown or exported."""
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
