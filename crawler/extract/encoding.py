"""Decodes a page in the HTML standard's order: byte order mark, HTTP header, the page's own label, a guess."""

import codecs
import re

_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE)
_COMMENT = re.compile(rb"<!--.*?(?:-->|$)", re.DOTALL)
_LABELS = {
    "utf8mb4": "utf-8", "utf8mb3": "utf-8", "unicode-1-1-utf-8": "utf-8", "windows-874": "cp874", "dos-874": "cp874",
    "x-sjis": "cp932", "windows-31j": "cp932", "x-euc-jp": "euc_jp", "x-gbk": "gb18030", "iso-8859-8-i": "iso8859-8",
    "windows-949": "cp949", "x-mac-roman": "mac-roman", "x-mac-cyrillic": "mac-cyrillic", "x-user-defined": "cp1252",
}  # fmt: skip
# Browsers read these labels as their supersets.
_SUPERSETS = {
    "ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "iso8859-11": "cp874", "tis-620": "cp874",
    "shift_jis": "cp932", "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949", "big5": "big5hkscs",
    "utf-16": "utf-16-le",
}  # fmt: skip
_OF_THE_WEB = re.compile(
    r"utf-8|utf-16-.e|cp(?:125\d|866|874|932|949)|iso8859-\d+|koi8-.|mac-\w+|gb18030|big5\w+|\w+_jp"
)
_GUESSES = ["cp1251", "koi8_r", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "euc_jp", "gb18030", "big5", "cp949"]


def decode(body: bytes, content_type: str = "") -> tuple[str, str]:
    """The text and the name of its encoding."""
    for mark, name in _MARKS:
        if body.startswith(mark):
            return body[len(mark) :].decode(name, "replace"), name
    label = _CHARSET.search(content_type)
    encoding = (label and _codec(label[1])) or _declared(body) or _guess(body)
    return body.decode(encoding, "replace"), encoding


def _codec(label: str) -> str | None:
    label = label.lower()
    try:
        name = codecs.lookup(_LABELS.get(label, label.removeprefix("x-"))).name
    except (LookupError, ValueError):
        return None
    name = _SUPERSETS.get(name, name)
    return name if _OF_THE_WEB.fullmatch(name) else None


def _declared(body: bytes) -> str | None:
    from bs4.dammit import EncodingDetector  # slow to import, and most servers name the encoding

    label = EncodingDetector.find_declared_encoding(_COMMENT.sub(b"", body[:16384]), True, search_entire_document=True)
    name = _codec(label) if label else None
    # A label that could be read as ASCII is not in UTF-16, whatever it says.
    return "utf-8" if name and name.startswith("utf-16") else name


def _guess(body: bytes) -> str:
    text = body.decode("utf-8", "replace")
    damaged = text.count("\ufffd")
    if not damaged or len(text) - len(text.encode("ascii", "ignore")) > 5 * damaged:
        return "utf-8"
    # Western text has a lone accent here and there; other scripts come in runs of high bytes.
    runs = re.findall(rb"[\x80-\xff]+", body[:200_000])
    if sum(len(run) for run in runs if len(run) > 2) * 2 < sum(map(len, runs)):
        return "cp1252"
    from charset_normalizer import from_bytes

    sample = b" ".join(re.findall(rb"[^<>\"]*[\x80-\xff][^<>\"]*", re.sub(rb"[\0-\x7f]{40,}", b"<", body[:200_000])))
    best = from_bytes(sample, cp_isolation=_GUESSES, preemptive_behaviour=False).best()
    return (best and _codec(best.encoding)) or "cp1252"
