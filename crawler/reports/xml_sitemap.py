"""Sitemaps as sitemaps.org defines them: which pages belong in one, and the files."""

import gzip
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO
from urllib.parse import quote
from xml.sax.saxutils import XMLGenerator
from xml.sax.xmlreader import AttributesImpl

from crawler import urls
from crawler.errors import UsageError
from crawler.reports.output import STANDARD_OUTPUT, output
from crawler.store.database import Database, Row
from crawler.store.queries import graph
from crawler.store.queries.graph import Candidate
from crawler.store.runs import Run
from crawler.times import from_http_date, iso_time

MOST_URLS = 50_000
MOST_BYTES = 50_000_000

_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
_LONGEST_ENTRY = 6 * urls.MAX_LENGTH  # if every character were an ampersand, and the tags
_NO_ATTRIBUTES = AttributesImpl({})
_NOT_IN_A_URI = re.compile(r"[^A-Za-z0-9\-._~:/?@!$&'()*+,;=%]|%(?![0-9A-Fa-f]{2})")
_STAMPED_ON_REQUEST = 2  # seconds: a page that is made for each request is always "modified" just now
_OUTCOMES = {"redirect": "redirects", "failed": "failed", "skipped": "skipped"}


def locations(database: Database, run: Run, left_out: Counter[str]) -> Iterator[Row]:
    """The address and date of each page that belongs, in order. `left_out` is complete once this returns."""

    def chosen() -> Iterator[tuple[str, str | None]]:
        before = None
        for page in graph.candidates(database, run.id):
            content, location = (page.text_hash, page.links, page.title), _as_uri(page.url)
            if reason := _objection(page, location):
                left_out[reason] += 1
            elif content == before:
                left_out["the same content as another page"] += 1
            else:
                before = content
                yield location, _modified(page)

    return graph.sorted_locations(database, chosen())


def write(entries: Iterable[Row], target: str, base_url: str, compress: bool) -> tuple[int, list[str]]:
    """Returns the number of URLs and the parts, if they did not fit in one file and `target` is an index."""
    rest, total = iter(entries), 0
    parts: list[str] = []
    following = next(rest, None)
    while following:
        with tempfile.TemporaryFile() as draft:
            total += _write_list(draft, "urlset", "url", chain([following], rest))
            following = next(rest, None)
            if following or parts:
                parts.append(_part_name(target, len(parts) + 1))
            _publish(draft, parts[-1] if parts else target, compress)
    if parts:
        with tempfile.TemporaryFile() as draft:
            index = ((_as_uri(base_url + quote(Path(part).name)), None) for part in parts)
            _write_list(draft, "sitemapindex", "sitemap", index)
            _publish(draft, target, compress)
    return total, parts


def _objection(page: Candidate, location: str) -> str | None:
    if page.state != "ok":
        return _OUTCOMES.get(page.state, "not fetched yet")
    if page.status != 200:
        return "answered with another status than 200"
    if not page.indexable:
        return "not HTML" if page.text_hash is None else "marked noindex"
    if page.canonical and page.canonical != page.url and urls.key(page.canonical) != urls.key(page.url):
        return "another page is its canonical"
    return "the address is too long" if len(location) >= urls.MAX_LENGTH else None


def _as_uri(url: str) -> str:
    """Browsers leave some characters bare that RFC 3986 does not allow."""
    origin = urls.origin(url)
    return origin + _NOT_IN_A_URI.sub(lambda found: quote(found[0], safe=""), url[len(origin) :])


def _modified(page: Candidate) -> str | None:
    seconds = from_http_date(page.last_modified or "") or 0
    return iso_time(seconds) if 1 < seconds < (page.fetched_at or 0) - _STAMPED_ON_REQUEST else None


def _write_list(file: IO[bytes], root: str, item: str, entries: Iterable[Row]) -> int:
    """Takes entries until the file is full, and returns how many."""
    xml, count = XMLGenerator(file, "UTF-8"), 0
    xml.startDocument()
    xml.startElement(root, AttributesImpl({"xmlns": _NAMESPACE}))
    for count, entry in enumerate(entries, 1):
        xml.ignorableWhitespace("\n")
        xml.startElement(item, _NO_ATTRIBUTES)
        for tag, value in zip(("loc", "lastmod"), entry, strict=True):
            if value:
                xml.startElement(tag, _NO_ATTRIBUTES)
                xml.characters(value)
                xml.endElement(tag)
        xml.endElement(item)
        if count == MOST_URLS or file.tell() > MOST_BYTES - _LONGEST_ENTRY:
            break
    xml.ignorableWhitespace("\n")
    xml.endElement(root)
    xml.ignorableWhitespace("\n")
    xml.endDocument()
    return count


def _part_name(target: str, number: int) -> str:
    path = Path(target)
    if target == STANDARD_OUTPUT or (path.exists() and not path.is_file()):
        raise UsageError("This sitemap needs several files and an index. Name a file, as in: --xml sitemap.xml")
    return str(path.with_name(re.sub(r"(?:\.xml)?(?:\.gz)?$", rf"-{number}\g<0>", path.name, count=1)))


def _publish(draft: IO[bytes], target: str, compress: bool) -> None:
    draft.seek(0)
    with output(target) as file:
        if compress:
            with gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
                shutil.copyfileobj(draft, packed)
        else:
            shutil.copyfileobj(draft, file)
