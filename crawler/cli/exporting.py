"""export."""

from typing import Any

import click

from crawler.cli import options

files = options.group(
    "Output",
    ("--csv FILE", "Write CSV. - is standard output."),
    ("--jsonl FILE", "Write JSON Lines."),
)


@click.command(cls=options.Command)
@click.argument("table", default="products")
@options.state
@options.run_number
@files
def export(table: str, state: str | None, run: int | None, **values: Any) -> None:
    """Write a table to a file.

    TABLE is products (the default), pages, links, broken or changes, of the latest run that has ended.

    \b
    Example:
      crawl export --csv products.csv
    """
    from crawler.api import tables

    tables.export(table, state=state, run=run, **options.given(values))


COMMANDS = [export]
