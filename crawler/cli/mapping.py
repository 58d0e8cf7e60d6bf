"""sitemap, check and report."""

from logging import ERROR
from typing import Any

import click

from crawler.cli import exporting, options, slips
from crawler.cli.running import attend
from crawler.errors import UsageError
from crawler.log import NOTICE, log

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
    from crawler.api import mapping

    chosen = options.given(shortening)
    if xml is not None:
        if chosen or watch is not None:
            raise UsageError("--tree, --depth and --watch are for the printed map, and do not go with --xml.")
        mapping.write_xml(xml, state=state, run=run, compress=bool(gzip), base_url=base_url)
    elif gzip or base_url:
        raise UsageError("--gzip and --base-url need --xml FILE.")
    elif watch is None:
        mapping.print_map(state=state, run=run, **chosen)
    elif 0 < watch <= _LONGEST_WATCH:
        mapping.watch_map(watch, state=state, run=run, **chosen)
    else:
        raise UsageError(f"--watch: expected seconds, above 0 and up to {_LONGEST_WATCH}, not {watch:g}.")


@click.command(cls=options.Command)
@options.start_urls
@options.group(
    "Options",
    ("--state DIR", "Keep the crawl in this folder or postgresql:// URL. Default: keep nothing."),
    ("--resume", "With --state: continue the check that it holds."),
    ("--restart", "With --state: give up a paused run and begin another."),
)
@options.config
@options.url_list
@options.group(
    "What to check",
    ("--external", "Links to other sites too, each once."),
    ("--fragments", "That each #fragment names a place in its page."),
    ("--ignore RE...", "Neither request nor list targets that match. Repeatable."),
)
@exporting.files
@options.together(options.pace, options.scope, options.retries, options.requests, options.rendering)
@options.group("Reading pages", ("--hooks FILE.py", "Your own should_visit, priority or fetch."))
@options.logging
@click.pass_context
def check(
    context: click.Context, /, state: str | None, resume: bool | None, restart: bool | None, **values: Any
) -> None:
    """Crawl the site at URL and list its broken links and assets.

    Exits with 1 if any is broken, and otherwise with 3 if only part of the site was seen.

    \b
    Example:
      crawl check https://shop.example --external --fragments --csv broken.csv
    """
    from crawler.api import checking

    if (resume or restart) and not state:
        raise UsageError("--resume and --restart need --state: without it, a check keeps nothing.")
    outputs = [each.name or "" for each in context.command.params if getattr(each, "group", None) == "Output"]
    files = options.given({name: values.pop(name) for name in outputs})
    checking.check_output(files)
    farewell = "Stopped, so there is no verdict." + (" Add --resume to continue." if state else "")
    context.meta["state"] = state
    with checking.place(state) as place:
        attend(checking.crawl, values, farewell, state=place, resume=bool(resume), restart=bool(restart))
        verdict = checking.conclude(place, files)
    log.log(ERROR if verdict.exit_code else NOTICE, "%s", "\n".join(verdict.lines()))
    context.exit(verdict.exit_code)


@click.command(cls=options.Command)
@click.argument("file", default="report.html")
@options.state
@options.run_number
def report(file: str, state: str | None, run: int | None) -> None:
    """Write one page about the crawl, to open in a browser.

    It holds the products, charts, changes, broken links and the site's tree, and works offline.

    \b
    Example:
      crawl report report.html
    """
    from crawler.api import reporting

    if "://" in file:
        advice = slips.for_word(click.get_current_context(), file)
        raise UsageError(f"FILE is the page to write, such as report.html. {advice}".strip())
    reporting.report(file, state=state, run=run)


COMMANDS = [sitemap, check, report]
