"""Text that is safe to store and fit to show."""

import re

# Control characters, lone surrogates, direction overrides, and what XML cannot hold.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_AFTER_USER = re.compile(r"(://[^/:@\s]*+:)(\S*@)?(\S*)")
_PASSWORD_PARAMETER = re.compile(r"(password=)[^&\s]+", re.IGNORECASE)


def clean(text: str, limit: int = 1000) -> str:
    """One line of at most `limit` characters that any database, sheet or terminal takes as text."""
    line = " ".join(text.split())[:limit]
    return line if line.isprintable() else " ".join(_UNSAFE.sub("", line).split())


def printable(text: str) -> str:
    """The text with its line breaks, but nothing that a terminal would act on."""
    return _UNSAFE.sub("", text)


def without_password(address: str) -> str:
    """Returns the text with stars in place of the password of each address in it."""
    address = _AFTER_USER.sub(lambda found: f"{found[1]}***@{found[3]}" if found[2] else found[0], address)
    return _PASSWORD_PARAMETER.sub(r"\1***", address)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def as_pattern(literal: str) -> str:
    """A regular expression that finds the text, for someone to read and to paste between single quotes."""
    return re.escape(literal).replace("\\-", "-").replace("'", ".")
