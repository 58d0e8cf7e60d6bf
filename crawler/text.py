"""Makes text from a page safe to store and to print."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from hashlib import blake2b

# Control characters, lone surrogates, direction overrides, and what XML cannot hold.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_PASSWORD = re.compile(r"(://[^/:@\s]*:)\S*@|(password=)[^&\s]+", re.IGNORECASE)


def clean(text: str, limit: int = 1000) -> str:
    """One line of at most `limit` characters that any database, sheet or terminal takes as text."""
    line = " ".join(text.split())[:limit]
    return line if line.isprintable() else " ".join(_UNSAFE.sub("", line).split())


def printable(text: str) -> str:
    """The text with its line breaks, but nothing that a terminal would act on."""
    return _UNSAFE.sub("", text)


def without_password(address: str) -> str:
    return _PASSWORD.sub(lambda found: f"{found[1]}***@" if found[1] else f"{found[2]}***", address)


def fingerprint(data: str | bytes) -> int:
    """63 bits that stand for the data, the same on every machine."""
    raw = data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data
    return int.from_bytes(blake2b(raw, digest_size=8).digest()) >> 1


@lru_cache(maxsize=4096)
def iso_time(seconds: int | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    for unit, size in ("d", 86400), ("h", 3600), ("min", 60):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.3g} s"
