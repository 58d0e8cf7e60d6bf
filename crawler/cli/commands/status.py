"""`crawl status`."""

import json

import click

from crawler.cli import options
from crawler.cli.running import next_steps
from crawler.cli.terminal import show


@click.command(cls=options.Command)
@options.state
@options.as_json
def status(state: str | None, as_json: bool) -> None:
    """Say where the crawl stands, also while it runs.

    It also lists the earlier runs.

    \b
    Example:
      crawl status --json
    """
    from crawler.api import status as api

    found = api.status_report(state=state)
    show([json.dumps(found.as_json())] if as_json else [*found.lines(), *next_steps(found.runs[-1])])
