"""Reads JSON-LD, also the nearly-JSON that shops' templates write."""

import html
import json
import re
from collections.abc import Callable
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from crawler.products.sources.items import Item, each, term

_STRING = r'"(?:[^"\\]|\\.)*+"'
_NOISE = re.compile(rf'({_STRING}|".*)|/\*.*?(?:\*/|\Z)|//[^\n]*|<!--|-->|<!\[CDATA\[|\]\]>', re.DOTALL)
_STRAY_COMMA = re.compile(rf'({_STRING}|".*)|,(?=\s*+[,\]}}])', re.DOTALL)
_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\(\'?)')
_LEADING_ZERO = re.compile(rf'({_STRING}|".*)|(?<![\w.])(0[0-9]+)(?![\w.])', re.DOTALL)  # a barcode without quotes
# Next.js sends a script's text as a string among its properties, or as a chunk of its own.
_NEXT_STRING = re.compile(r"__next_f\.push\(\[1,\s*(?=\")")
_IN_NEXT = re.compile(r'"(?:children|__html)":\s*(?="[\s\\n]*[{\[])|\b[0-9a-f]+:T[0-9a-f]+,(?=[{\[])')
_MOST_REPAIRS = 30
_MOST_DOCUMENTS = 200


def read(scripts: list[LexborNode]) -> list[Item]:
    """Returns the items at the top, with references replaced by what they name."""
    every: list[Item] = []

    def adopt(pairs: list[tuple[str, Any]]) -> Item:
        every.append({term(key[:200]): value for key, value in pairs})
        return every[-1]

    texts = [script.text() for script in scripts if "ld+json" in (script.attributes.get("type") or "").lower()]
    if not any("Product" in text for text in texts):
        texts += _queued_by_next_js(scripts)
    tops: list[Item] = []
    for text in texts:
        for document in _documents(text, adopt):
            for item in each(document):
                if isinstance(item, dict):
                    tops += [item, *(node for node in each(item.get("@graph")) if isinstance(node, dict))]
    _resolve(every)
    return tops


def _queued_by_next_js(scripts: list[LexborNode]) -> list[str]:
    """Returns the JSON-LD that Next.js puts into the page only once its scripts run."""
    calls = [text for script in scripts if "__next_" in (text := script.text())[:100]]
    chunks = (_value_at(text, found.end())[0] for text in calls if (found := _NEXT_STRING.search(text, 0, 100)))
    stream = "".join(filter(None, chunks)) + "".join(text for text in calls if "__next_s" in text[:100])
    if "ld+json" not in stream:
        return []
    values = (_value_at(stream, found.end()) for found in islice(_IN_NEXT.finditer(stream), _MOST_DOCUMENTS))
    return list(dict.fromkeys(text for string, source in values if "@type" in (text := string or source)))


def _value_at(text: str, start: int) -> tuple[str | None, str]:
    """Returns the JSON string that begins there, if it is one, and the source of whatever value does."""
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
    except (ValueError, RecursionError):
        return None, ""
    return value if isinstance(value, str) else None, text[start:end]


def _resolve(every: list[Item]) -> None:
    identified = [item for item in every if isinstance(item.get("@id"), str)]
    # Sloppy pages give several things one id, so only a bare reference is filled in.
    named = {item["@id"]: item for item in sorted(identified, key=len)}
    for item in identified:
        if item.keys() <= {"@id", "@type"}:
            item.update(named[item["@id"]])


def _documents(text: str, adopt: Callable[[list[tuple[str, Any]]], Item]) -> list[Any]:
    # Numbers stay text, since a float would lose a price's last zero and a GTIN's digits.
    decoder = json.JSONDecoder(object_pairs_hook=adopt, parse_float=str, parse_int=str, strict=False)
    try:
        return [decoder.decode(text)]
    except RecursionError:
        return []
    except ValueError:
        return _salvaged(_tidied(text), decoder)


def _tidied(text: str) -> str:
    if '"' not in text:
        text = html.unescape(text) if "&quot;" in text else text.replace("'", '"')
    text = _ESCAPE.sub(lambda found: found[1] or found[2] or "\\\\", text)
    text = _STRAY_COMMA.sub(r"\1", _NOISE.sub(r"\1", text))
    return _LEADING_ZERO.sub(lambda found: found[1] or f'"{found[2]}"', text)


def _salvaged(text: str, decoder: json.JSONDecoder) -> list[Any]:
    documents: list[Any] = []
    repairs = 0
    while repairs < _MOST_REPAIRS and len(documents) < _MOST_DOCUMENTS and (opening := re.search(r"[{\[]", text)):
        try:
            document, end = decoder.raw_decode(text, opening.start())
            documents.append(document)
            text = text[end:]
        except json.JSONDecodeError as error:
            text, repairs = _repaired(text, error), repairs + 1
        except RecursionError:
            break
    return documents


def _repaired(text: str, error: json.JSONDecodeError) -> str:
    """Mends the fault that the decoder met. Empty if there is no mending it."""
    before, rest = text[: error.pos], text[error.pos :]
    if error.msg == "Expecting value" and rest[:1] in (",", "}"):
        return f"{before}null{rest}"
    if not error.msg.startswith("Expecting ','"):
        return ""
    if not rest.strip():
        return text + "}"
    if re.match(r'"[\w@]{1,50}"\s*:|\{', rest):
        return f"{before},{rest}"
    if before.rstrip().endswith('"'):  # an inch mark or a quotation inside a string
        quote = before.rindex('"')
        return f"{text[:quote]}\\{text[quote:]}"
    return ""
