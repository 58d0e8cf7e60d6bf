"""`crawl join`."""

from typing import Any

import click

from crawler.cli import options
from crawler.cli.running import crawl_and_sum_up

_resources = options.group(
    "This machine",
    options.WORKERS,
    ("--max-time T", "Leave after this long, such as 90m."),
    ("--hooks FILE.py", "This machine's copy of the run's hooks. It is refused if it differs."),
    ("--proxy URL", "This machine's HTTP proxy. Default: $HTTPS_PROXY and its kin."),
    ("--cacert FILE", "Trust the certificates in this file."),
    ("--browser FILE", "This machine's Chromium, for a run that renders."),
    ("--no-sandbox", "Run this machine's Chromium without its sandbox."),
)


@click.command(cls=options.Command)
@options.together(options.state, options.config, options.final_csv, _resources, options.logging)
def join(state: str | None, **values: Any) -> None:
    """Add this machine to a crawl in PostgreSQL.

    It works with the run's settings, and shares the run's pace with the other machines.

    \b
    Example:
      crawl join --state postgresql://crawl@db.example/shop --workers 4
    """
    from crawler.api import join as api

    crawl_and_sum_up(api.join, state, values, farewell="Stopped; nothing is lost. Come back with: crawl join")
