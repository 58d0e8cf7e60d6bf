"""Bounded reading and unpacking of an answer's body."""

import zlib

from urllib3 import BaseHTTPResponse

from crawler.model.tasks import Problem

_GZIP_MAGIC = b"\x1f\x8b"
_CHUNK = 2**18


class BodyError(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem


def too_large(limit: int) -> BodyError:
    return BodyError(Problem("size", f"larger than {limit:,} bytes; see --max-size"))


def read(raw: BaseHTTPResponse, most: int) -> bytes:
    """Up to `most` bytes as they were sent."""
    chunks = []
    while most > 0 and (chunk := raw.read(min(_CHUNK, most), decode_content=False)):
        chunks.append(chunk)
        most -= len(chunk)
    return b"".join(chunks)


def unpacked(sent: bytes, content_encoding: str, limit: int, may_be_gzip_file: bool = False) -> bytes:
    """All of the content, unless it is over the limit at any stage. A gzip file is known by its bytes, not its name."""
    for coding in content_encoding, "gzip" if may_be_gzip_file else "":
        if coding and len(sent) <= limit:
            sent = decoded(sent, coding, limit + 1)
    if len(sent) > limit:
        raise too_large(limit)
    return sent


def decoded(body: bytes, content_encoding: str, most: int, whole: bool = True) -> bytes:
    """Up to `most` bytes of the content. urllib3 would pass half a gzip stream off as all of it."""
    for coding in reversed(content_encoding.lower().replace(" ", "").split(",")):
        if coding in ("br", "zstd", "compress"):
            raise BodyError(Problem("unreadable", f"compressed with {coding}, which was not asked for"))
        if coding in ("gzip", "x-gzip") and body.startswith(_GZIP_MAGIC):
            body = _inflated(body, 16 + zlib.MAX_WBITS, most, whole)
        elif coding == "deflate" and body:
            has_header = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
            body = _inflated(body, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS, most, whole)
    return body


def _inflated(data: bytes, window: int, most: int, whole: bool) -> bytes:
    members = []
    while True:
        stream = zlib.decompressobj(window)
        try:
            members.append(stream.decompress(data, most))
        except zlib.error:
            raise BodyError(Problem("connection", "the compressed answer is damaged")) from None
        most, data = most - len(members[-1]), stream.unused_data
        if whole and most and not stream.eof:
            raise BodyError(Problem("connection", "the answer was cut short"))
        if not most or not data.startswith(_GZIP_MAGIC):
            return b"".join(members)
