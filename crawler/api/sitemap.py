"""Site maps: printed, and as XML."""

import os
import sys
import time
from collections import Counter

from crawler import urls
from crawler.api.state import State, chosen_run, reading
from crawler.errors import CrawlError
from crawler.log import notice
from crawler.reports import site_map, summary, xml_sitemap
from crawler.reports.output import STANDARD_OUTPUT, check_writable, output, write_lines
from crawler.store import runs
from crawler.store.database import Database
from crawler.store.queries import graph
from crawler.store.runs import Run
from crawler.text import counted


def print_map(*, state: State = None, run: int | None = None, tree: bool = False, depth: int | None = None) -> None:
    """Of the latest run, also while it runs."""
    with output(STANDARD_OUTPUT) as file, reading(state) as database:
        shown = chosen_run(database, run) if run else runs.latest(database)
        write_lines(file, [_heading(database, shown), ""])
        write_lines(file, (site_map.tree if tree else site_map.full_map)(database, shown, depth))


def watch_map(
    seconds: float, *, state: State = None, run: int | None = None, tree: bool = False, depth: int | None = None
) -> None:
    """Prints the map again and again, until it is interrupted or nobody reads it."""
    while True:
        print_map(state=state, run=run, tree=tree, depth=depth)
        # `output` turns a closed pipe into the null device. On Windows a console has that device's identity too.
        if not sys.stdout.isatty() and os.path.samestat(os.fstat(sys.stdout.fileno()), os.stat(os.devnull)):
            return
        time.sleep(seconds)


def write_xml(
    file: str, *, state: State = None, run: int | None = None, compress: bool = False, base_url: str | None = None
) -> None:
    """`base_url` is the folder that the files will be served from."""
    target = file + ".gz" if compress and file != STANDARD_OUTPUT and not file.endswith(".gz") else file
    check_writable(target)
    folder = base_url and urls.from_user(base_url).removesuffix("/") + "/"
    left_out: Counter[str] = Counter()
    with reading(state) as database:
        chosen = chosen_run(database, run)
        entries = xml_sitemap.locations(database, chosen, left_out)
        folder = folder or graph.home_origin(database, chosen) + "/"
        count, parts = xml_sitemap.write(entries, target, folder, compress or target.endswith(".gz"))
    reasons = "".join(f"\n  {number:,} × {reason}" for reason, number in left_out.most_common())
    omissions = f"Left out {counted(left_out.total(), 'page')}{':' if reasons else '.'}{reasons}"
    if not count:
        raise CrawlError(f"No page belongs in a sitemap, and an empty one is not valid. {omissions}")
    where = "standard output" if target == STANDARD_OUTPUT else target
    if parts:
        where = f"{parts[0]} … {parts[-1]}, with the index {target}, which expects them at {folder}"
    notice("Wrote %s to %s. %s", counted(count, "URL"), where, omissions)


def _heading(database: Database, run: Run) -> str:
    status = summary.current_status(database, run)
    pages = f"{counted(status.fetched + status.kept, 'page')}, {status.queued:,} queued"
    return f"Site map of {status.site}, run {status.run} ({status.state}): {pages}"
