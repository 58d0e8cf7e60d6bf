"""`crawl diff`."""

from typing import Any

import click

from crawler.cli import options, output_options
from crawler.cli.terminal import show


@click.command(cls=options.Command)
@options.state
@options.run_number
@output_options.comparison
@output_options.files
def diff(against: int | None, threshold: str | None, everything: bool, **values: Any) -> None:
    """Show what changed between the last two runs.

    --run and --against choose any two. With an output option it writes the changes table instead.

    \b
    Example:
      crawl diff --threshold 5
      crawl diff --against 1 --run 4
    """
    from crawler.api import diff as diff_api
    from crawler.api import export as export_api

    chosen = {name: values.pop(name) for name in ("state", "run")}
    chosen |= {"against": against, "threshold": threshold, "everything": everything}
    if files := options.given(values):
        export_api.export("changes", **chosen, **files)
    else:
        show(diff_api.diff(**chosen))
