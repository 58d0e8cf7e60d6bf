"""`crawl sitemap`."""

from typing import Any

import click

from crawler.cli import options
from crawler.errors import UsageError

_LONGEST_WATCH = 86400


@click.command(cls=options.Command)
@options.state
@options.run_number
@options.group("Printed", ("--tree", "Only the pages, each beneath the folders of its path."))
@click.option(
    "--depth",
    cls=options.Option,
    group="Printed",
    type=click.IntRange(0),
    metavar="N",
    help="Only pages within N clicks of the start.",
)
@click.option(
    "--watch",
    cls=options.Option,
    group="Printed",
    type=float,
    metavar="SECONDS",
    help="Print it again at this interval, until Ctrl-C.",
)
@options.group(
    "XML",
    ("--xml FILE", "Write a sitemap for search engines. - is standard output."),
    ("--gzip", "Compress it. A name that ends in .gz does so too."),
    ("--base-url URL", "Where an index says that its parts are. Default: the root of the site."),
)
def sitemap(
    state: str | None,
    run: int | None,
    watch: float | None,
    xml: str | None,
    gzip: bool | None,
    base_url: str | None,
    **shortening: Any,
) -> None:
    """Print the site map, or write it as XML.

    The printed map shows each page with its links, assets and external URLs, also during a crawl.

    \b
    Example:
      crawl sitemap --tree --depth 2
      crawl sitemap --xml sitemap.xml
    """
    from crawler.api import sitemap as api

    chosen = options.given(shortening)
    if xml is not None:
        if chosen or watch is not None:
            raise UsageError("--tree, --depth and --watch are for the printed map, and do not go with --xml.")
        api.write_xml(xml, state=state, run=run, compress=bool(gzip), base_url=base_url)
    elif gzip or base_url:
        raise UsageError("--gzip and --base-url need --xml FILE.")
    elif watch is None:
        api.print_map(state=state, run=run, **chosen)
    elif 0 < watch <= _LONGEST_WATCH:
        api.watch_map(watch, state=state, run=run, **chosen)
    else:
        raise UsageError(f"--watch: expected seconds, above 0 and up to {_LONGEST_WATCH}, not {watch:g}.")
