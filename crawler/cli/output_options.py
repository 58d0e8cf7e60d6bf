"""The options of the commands that write a table."""

from functools import partial

import click

from crawler.cli import options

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
