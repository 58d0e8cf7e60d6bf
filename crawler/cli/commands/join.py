"""`crawl join`."""

from typing import Any

import click

from crawler.cli import options
from crawler.cli.running import crawl_and_sum_up
from crawler.config.settings import LOCAL, OPTIONS

_resources = options.group("This machine", *(options.line(name) for name in OPTIONS if name in LOCAL))


@click.command(cls=options.Command)
@options.together(options.state, options.config, _resources, options.logging)
def join(state: str | None, **values: Any) -> None:
    """Add this machine to a crawl in PostgreSQL.

    It works with the run's settings, and shares the run's pace with the other machines. A run with hooks needs
    this machine's copy of them, which is refused if it differs.

    \b
    Example:
      crawl join --state postgresql://crawl@db.example/shop --workers 4
    """
    from crawler.api import join as api

    crawl_and_sum_up(api.join, state, values, then="join")
