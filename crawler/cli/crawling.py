"""start, resume and recrawl."""

from typing import Any

import click

from crawler.cli import options
from crawler.cli.running import crawl_and_sum_up


@click.command(cls=options.Command)
@options.start_urls
@click.option("--resume", is_flag=True, help="Act as crawl resume if the state holds a crawl.")
@click.option("--restart", is_flag=True, help="Give up a paused run and begin another.")
@click.option("--print", "print_map", is_flag=True, help="Print the site map at the end.")
@options.url_list
@options.of_a_run
@options.revisiting
def start(state: str | None, resume: bool, restart: bool, print_map: bool, **values: Any) -> None:
    """Begin a crawl of the site at URL.

    Stop it at any time, in any way: crawl resume goes on from there.

    \b
    Example:
      crawl start https://shop.example --csv products.csv
    """
    from crawler.api import crawling, mapping

    crawl_and_sum_up(crawling.start, state, values, resume=resume, restart=restart)
    if print_map:
        mapping.print_map(state=state)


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
    from crawler.api import crawling

    crawl_and_sum_up(crawling.resume, state, values, retry_failed=retry_failed, unset=unset)


@click.command(cls=options.Command)
@options.unset
@options.of_a_run
@options.revisiting
def recrawl(state: str | None, unset: tuple[str, ...], **values: Any) -> None:
    """Crawl the site again, with the same settings.

    Begins the next run, or continues a paused one, so it suits cron.

    \b
    Example:
      crawl recrawl --quiet --csv products.csv
    """
    from crawler.api import crawling

    crawl_and_sum_up(crawling.recrawl, state, values, unset=unset)


COMMANDS = [start, resume, recrawl]
