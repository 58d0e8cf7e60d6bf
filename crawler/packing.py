"""Values as they are stored: hashes for ids, and bytes for blobs. All of it is part of the state's format."""

import json
import sys
import zlib
from array import array
from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple


class Fragments(NamedTuple):
    anchors: list[str]  # the places in the page
    links: list[tuple[int, str, str]]  # to a place in any page: its id, the fragment and the link's text


def fingerprint(data: str | bytes) -> int:
    """63 bits that stand for the data, the same on every machine."""
    raw = data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data
    return int.from_bytes(blake2b(raw, digest_size=8).digest()) >> 1


def pack_ids(ids: Iterable[int]) -> bytes:
    return _little_endian(array("q", ids)).tobytes()


def unpack_ids(data: bytes) -> list[int]:
    return _little_endian(array("q", data)).tolist()


def pack_html(text: str) -> bytes:
    return zlib.compress(text.encode())


def unpack_html(data: bytes) -> tuple[bytes, str]:
    """The page and its content type. It was stored as UTF-8, whatever it declares."""
    return zlib.decompress(data), "text/html; charset=utf-8"


def pack_fragments(fragments: Fragments) -> bytes:
    return zlib.compress(json.dumps(fragments._asdict()).encode())


def unpack_fragments(data: bytes) -> Fragments:
    return Fragments(**json.loads(zlib.decompress(data)))


def _little_endian(numbers: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers
