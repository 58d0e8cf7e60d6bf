"""`crawl check`."""

from logging import ERROR
from typing import Any

import click

from crawler.cli import options, output_options
from crawler.cli.running import attend
from crawler.errors import UsageError
from crawler.log import NOTICE, log


@click.command(cls=options.Command)
@options.start_urls
@options.state_option("Keep the crawl in this folder or postgresql:// URL. Default: keep nothing.")
@options.group(
    "Options",
    ("--resume", "With --state: continue the check that it holds."),
    ("--restart", "With --state: give up a paused run and begin another."),
)
@options.config
@options.url_list
@options.checking
@output_options.files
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
    from crawler.api import check as api

    if (resume or restart) and not state:
        raise UsageError("--resume and --restart need --state: without it, a check keeps nothing.")
    outputs = [each.name or "" for each in context.command.params if getattr(each, "group", None) == "Output"]
    files = options.given({name: values.pop(name) for name in outputs})
    api.check_output(files)
    farewell = "Stopped, so there is no verdict." + (" Add --resume to continue." if state else "")
    with api.place(state) as place:
        attend(api.crawl, values, farewell, then=None, state=place, resume=bool(resume), restart=bool(restart))
        verdict = api.conclude(place, files)
    log.log(ERROR if verdict.exit_code else NOTICE, "%s", "\n".join(verdict.lines()))
    context.exit(verdict.exit_code)
