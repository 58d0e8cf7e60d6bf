"""Site maps: as lines to read, and as XML."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from crawler import urls
from crawler.api.overwriting import refuse_overwriting
from crawler.api.state import State, chosen_run, reading, warn_if_no_map
from crawler.errors import CrawlError, UsageError
from crawler.model.status import Status
from crawler.reports import site_map, summary, xml_sitemap
from crawler.reports.output import STANDARD_OUTPUT, check_writable
from crawler.store import runs


class Written(NamedTuple):
    """Says what became of an XML sitemap."""

    file: str
    urls: int
    parts: list[str]  # if `file` is an index
    folder: str  # where the index expects them
    left_out: Counter[str]  # pages, by reason


class SiteMap(NamedTuple):
    """A run's map."""

    status: Status
    lines: Iterable[str]  # read from the state as they are wanted


@contextmanager
def open_map(
    *, state: State = None, run: int | None = None, tree: bool = False, depth: int | None = None
) -> Iterator[SiteMap]:
    """Yields the map of the latest run, also while it runs."""
    with reading(state) as database:
        shown = chosen_run(database, run) if run else runs.latest(database)
        warn_if_no_map(shown)
        lines = site_map.tree if tree else site_map.full_map
        yield SiteMap(summary.current_status(database, shown), lines(database, shown, depth))


def write_xml(
    file: str,
    *,
    state: State = None,
    run: int | None = None,
    compress: bool = False,
    base_url: str | None = None,
    origin: str | None = None,
) -> Written:
    """Writes the XML sitemap of a run. Raises CrawlError, and leaves the file alone, if no page belongs in it.

    `base_url` is the folder that the files will be served from, and `origin` the public address of a local build.
    """
    target = file + ".gz" if compress and file != STANDARD_OUTPUT and not file.endswith(".gz") else file

    def check(name: str) -> None:
        refuse_overwriting({"xml": name}, {}, [state])

    check(target)
    check_writable(target)
    folder = None if base_url is None else _folder("base_url", base_url) + "/"
    origin = None if origin is None else _folder("origin", origin)
    with reading(state) as database:
        chosen = chosen_run(database, run, may_be_a_check=True)
        warn_if_no_map(chosen)
        selection = xml_sitemap.Selection(database, chosen, origin)
        folder = folder or selection.root
        compress = compress or target.endswith(".gz")
        count, parts = xml_sitemap.write(selection.locations(), target, folder, compress, check)
    if not count:
        raise CrawlError("site_map.empty", omissions=xml_sitemap.omissions(selection.left_out))
    return Written(target, count, parts, folder, selection.left_out)


def _folder(option: str, text: str) -> str:
    if "?" in (url := urls.from_user(text)):
        raise UsageError("site_map.folder_with_query", option=option)
    return url.rstrip("/")
