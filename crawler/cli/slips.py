"""Advice for the slips that people make on a command line, where the parser alone would only say no."""

import re

import click

from crawler.errors import UsageError

_FILE_OPTIONS = {  # none of these endings is a top-level domain
    "csv": "--csv",
    "xlsx": "--xlsx",
    "jsonl": "--jsonl",
    "xml": "--xml",
    "txt": "--input",
    "toml": "--config",
    "json": "--config",
}


def option_for(word: str) -> str | None:
    """The option that takes such a file, if the word is a file's name and cannot be a web address."""
    found = re.fullmatch(r"(?:[.~]*/.*|[A-Za-z]:\\.*|[^/:]+)\.(\w+)", word)
    return _FILE_OPTIONS.get(found[1].lower()) if found else None


def is_address(word: str) -> bool:
    return not option_for(word) and bool(re.match(r"https?://|[\w-]+(\.[\w-]+)+(:\d+)?(/|$)", word, re.IGNORECASE))


def refuse_files(context: click.Context, _: click.Parameter, words: tuple[str, ...]) -> tuple[str, ...]:
    """A file whose option was forgotten must not be crawled as a host."""
    for word in words:
        if option_for(word):
            raise UsageError(f"{word} is a file's name, not a web address. {for_word(context, word)}".strip())
    return words


def for_word(context: click.Context, word: str) -> str:
    """For an argument that the command has no use for."""
    if option := option_for(word):
        is_taken = any(option in parameter.opts for parameter in context.command.params)
        return f"Did you mean: {option} {word}" if is_taken else for_option(option)
    if is_address(word):
        return "This command takes no URL: it works on the crawl that crawl start URL has made."
    return ""


def for_option(option: str) -> str:
    """For an option that the command does not have."""
    is_of_export = option in ("--xlsx", "--jsonl", "--excel", "--columns")
    return f"After the crawl, crawl export takes {option}." if is_of_export else ""
