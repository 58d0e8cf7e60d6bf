"""`crawl resume`."""

from typing import Any

import click

from crawler.cli import options
from crawler.cli.running import crawl_and_sum_up


@click.command(cls=options.Command)
@click.option("--retry-failed", is_flag=True, help="Queue the pages that failed again.")
@options.unset
@options.of_a_run
def resume(state: str | None, retry_failed: bool, unset: tuple[str, ...], **values: Any) -> None:
    """Continue the crawl where it stopped.

    It keeps its settings. Options given here replace the saved ones.

    \b
    Example:
      crawl resume --max-pages 5000
    """
    from crawler.api import start as api

    crawl_and_sum_up(api.resume, state, values, retry_failed=retry_failed, unset=unset)
