"""`crawl why`."""

import click

from crawler.cli import options
from crawler.cli.terminal import show


@click.command(cls=options.Command)
@click.argument("url")
@options.state
def why(url: str, state: str | None) -> None:
    """Say where a URL was found and what became of it.

    \b
    Example:
      crawl why https://shop.example/tea/
    """
    from crawler.api import why as api
    from crawler.cli import url_report

    show(url_report.lines(api.why(url, state=state)))
