"""Sitemaps as sitemaps.org defines them: which pages belong in one, and the files."""

import gzip
import re
import shutil
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO
from urllib.parse import quote
from xml.sax.saxutils import XMLGenerator
from xml.sax.xmlreader import AttributesImpl

from crawler import urls
from crawler.errors import UsageError
from crawler.log import warn
from crawler.model.tasks import GONE_STATUSES
from crawler.notices import Notice
from crawler.policy.scope import Scope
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
_LONGEST_INDEX = 1_000_000  # bytes, which name thousands of parts
_NO_ATTRIBUTES = AttributesImpl({})
_NOT_IN_A_URI = re.compile(r"[^A-Za-z0-9\-._~:/?@!$&'()*+,;=%]|%(?![0-9A-Fa-f]{2})")
_STAMPED_ON_REQUEST = 2  # seconds: a page that is made for each request is always "modified" just now
_OUTCOMES = {"redirect": "redirects", "failed": "failed", "skipped": "skipped"}


class Selection:
    """Chooses the pages of a run that belong in a sitemap, and counts the others by reason.

    `origin` is where a local build will be published: a scheme and host, perhaps with a folder, and no final slash.
    """

    def __init__(self, database: Database, run: Run, origin: str | None = None) -> None:
        self._database, self._run = database, run
        self._scope = Scope(run.settings, run.moved_to)
        self._crawled_at = graph.home_origin(database, run)
        self._published_at = origin
        self.root = f"{origin or self._crawled_at}/"
        self.left_out: Counter[str] = Counter()

    def locations(self) -> Iterator[Row]:
        """Returns each page's address and date, in order. `left_out` is complete once this returns."""
        return graph.sorted_locations(self._database, self._chosen())

    def _chosen(self) -> Iterator[tuple[str, str | None]]:
        before = None
        for page in graph.candidates(self._database, self._run.id):
            content = page.text_hash, page.links, page.title
            location = _as_uri(_moved(page.url, self._crawled_at, self._published_at))
            if reason := _objection(page, location) or self._objection_by_canonical(page):
                self.left_out[reason] += 1
            elif content == before:
                self.left_out["the same content as another page"] += 1
            else:
                before = content
                yield location, _modified(page)

    def _objection_by_canonical(self, page: Candidate) -> str | None:
        if not page.canonical or page.canonical == page.url:
            return None
        canonical, own_id = _moved(page.canonical, self._published_at, self._crawled_at), urls.url_id(page.url)
        if not self._scope.holds(canonical):
            return str(Notice("site_map.canonical_elsewhere", site=urls.site(canonical)))
        if urls.url_id(canonical) == own_id:
            return None
        # A canonical that is gone, or only redirects back, cannot stand for the page.
        end, status = graph.end_of_redirects(self._database, self._run.id, urls.url_id(canonical))
        return None if end == own_id or status in GONE_STATUSES else "another page is its canonical"


def omissions(left_out: Counter[str]) -> Notice:
    """Returns how many pages were left out, and why."""
    if not left_out:
        return Notice("site_map.none_left_out")
    reasons = [Notice("site_map.reason", count=count, reason=reason) for reason, count in left_out.most_common()]
    return Notice("site_map.left_out", pages=left_out.total(), reasons=reasons)


def write(
    entries: Iterable[Row], target: str, base_url: str, compress: bool, check_part: Callable[[str], None]
) -> tuple[int, list[str]]:
    """Returns the number of URLs and the parts, if they did not fit in one file and `target` is an index.

    `check_part` gets each part's name before it is written or deleted, and may raise. The parts of an earlier, larger
    sitemap are deleted, or search engines would go on reading them.
    """
    earlier = _parts_in_index(target)
    rest, total = iter(entries), 0
    parts: list[str] = []
    following = next(rest, None)
    while following:
        with tempfile.TemporaryFile() as draft:
            total += _write_list(draft, "urlset", "url", chain([following], rest))
            following = next(rest, None)
            if following or parts:
                parts.append(_part_name(target, len(parts) + 1))
                check_part(parts[-1])
            _publish(draft, parts[-1] if parts else target, compress)
    if parts:
        with tempfile.TemporaryFile() as draft:
            index = ((_as_uri(base_url + quote(Path(part).name)), None) for part in parts)
            _write_list(draft, "sitemapindex", "sitemap", index)
            _publish(draft, target, compress)
    for part in earlier[len(parts) :] if total else ():
        check_part(part)
        _delete(part)
    return total, parts


def _parts_in_index(target: str) -> list[str]:
    """Returns the parts that the file lists, if it is an index just as `write` makes it."""
    if target == STANDARD_OUTPUT or not Path(target).is_file():
        return []
    try:
        with (gzip.open if target.endswith(".gz") else open)(target, "rb") as file:
            lines = file.read(_LONGEST_INDEX).decode().splitlines()[2:-1]
    except (OSError, EOFError, ValueError, zlib.error):
        return []
    parts = []
    for number, line in enumerate(lines, 1):
        parts.append(_part_name(target, number))
        name = re.escape(quote(Path(parts[-1]).name))
        if not re.fullmatch(f"<sitemap><loc>[^<]*/{name}</loc></sitemap>", line):
            return []
    return parts


def _delete(part: str) -> None:
    try:
        Path(part).unlink(missing_ok=True)
    except OSError as error:
        warn("site_map.part_left", file=part, cause=error.strerror)


def _objection(page: Candidate, location: str) -> str | None:
    if page.state != "ok":
        return _OUTCOMES.get(page.state, "not fetched yet")
    if page.status != 200:
        return "answered with another status than 200"
    if not page.indexable:
        return "not HTML" if page.text_hash is None else "marked noindex"
    return "the address is too long" if len(location) >= urls.MAX_LENGTH else None


def _moved(url: str, old: str | None, new: str | None) -> str:
    """Returns the URL under `new` if it lies under `old`, by whichever scheme and with or without www."""
    if not old or not new or urls.site(url) != urls.site(f"{old}/"):
        return url
    path, folder = urls.split(url)[2], urls.split(f"{old}/")[2]
    return f"{new}/{path[len(folder) :]}" if f"{path}/".startswith(folder) else url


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
        raise UsageError("site_map.needs_a_file")
    return str(path.with_name(re.sub(r"(?:\.xml)?(?:\.gz)?$", rf"-{number}\g<0>", path.name, count=1)))


def _publish(draft: IO[bytes], target: str, compress: bool) -> None:
    draft.seek(0)
    with output(target) as file:
        if compress:
            with gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
                shutil.copyfileobj(draft, packed)
        else:
            shutil.copyfileobj(draft, file)
