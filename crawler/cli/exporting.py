"""export."""

from functools import partial
from typing import Any

import click

from crawler.cli import options
from crawler.config.file_names import options_for
from crawler.errors import UsageError

files = options.group(
    "Output",
    ("--csv FILE", "Write CSV. - is standard output."),
    ("--xlsx FILE", "Write an Excel workbook."),
    ("--jsonl FILE", "Write JSON Lines."),
    ("--excel", "Make the CSV one for Excel in continental Europe: byte order mark, semicolons, decimal comma."),
    ("--columns A,B", "Only these columns, in this order."),
)
_compared = partial(click.option, cls=options.Option, group="Changes")
comparison = options.together(
    _compared("--against", type=click.IntRange(1), metavar="N", help="The earlier run. Default: the one before."),
    _compared("--threshold", metavar="PERCENT", help="Hide price moves smaller than this."),
    _compared("--all", "everything", is_flag=True, help="Also list the products that a warning stands for."),
)


@click.command(cls=options.Command)
@click.argument("table", default="products")
@options.state
@options.run_number
@files
@comparison
def export(table: str, state: str | None, run: int | None, **values: Any) -> None:
    """Write a table to a file.

    TABLE is products (the default), pages, links, broken or changes, of the latest run that has ended.

    \b
    Example:
      crawl export --csv products.csv
      crawl export changes --xlsx changes.xlsx --threshold 5
    """
    from crawler.api import tables

    if formats := [each for each in options_for(table) if each in ("--csv", "--xlsx", "--jsonl")]:
        raise UsageError(f"A file's name follows its format: crawl export {formats[0]} {table}")
    tables.export(table, state=state, run=run, **options.given(values))


COMMANDS = [export]
