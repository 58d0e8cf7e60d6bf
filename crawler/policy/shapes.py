"""URL shapes: /products/7-tea/ and /products/9-jam/ have one, and what it yields is learnt as the crawl goes."""

import re
from functools import lru_cache

_EXTENSION = re.compile(r"\.[a-z]{2,5}$", re.IGNORECASE)
_WORD = re.compile(r"[A-Za-z_]+|[a-z]{2}-[A-Za-z]{2}")


def shape(url: str) -> str:
    """The host, the leading fixed word and the depth of the path, and the names in the query."""
    address, _, query = url.partition("://")[2].removeprefix("www.").partition("?")
    folder, _, last = address.removesuffix("/").rpartition("/")
    names = sorted({pair.partition("=")[0] for pair in query.split("&") if "=" in pair}) if query else []
    if not folder:
        return f"{last}/?{'&'.join(names)}"
    # A script is told apart by its name, a page with a pretty address only by its form.
    return f"{_folder_shape(folder)}/{last if query and '.' in last else _form(last)}?{'&'.join(names)}"


@lru_cache(maxsize=4096)
def _folder_shape(folder: str) -> str:
    host, *segments = folder.split("/")
    # Short words such as a language or /p/ are fixed wherever they stand; long ones after the first are categories.
    forms, has_word = [], False
    for segment in segments:
        is_short = len(segment) <= 2 or (len(segment) == 5 and segment[2] == "-")
        is_fixed = _WORD.fullmatch(segment) and (is_short or not has_word or segment.startswith("product"))
        has_word = has_word or not is_short
        forms.append(segment if is_fixed else _form(segment))
    return "/".join([host, *forms])


def _form(segment: str) -> str:
    extension = _EXTENSION.search(segment)
    stem = segment[: extension.start()] if extension else segment
    form = "9" if stem.isdigit() else "9*" if stem[:1].isdigit() else "*9" if stem[-1:].isdigit() else "*"
    # p-17 and c-17 differ by a marker, red-mug-17 and tea-pot-17 do not.
    marker = stem.rstrip("0123456789")
    return (f"{marker}9" if form == "*9" and len(marker) <= 5 else form) + (extension[0] if extension else "")
