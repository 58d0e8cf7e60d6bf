"""diff, history and reextract."""

import json
from dataclasses import asdict
from typing import Any

import click

from crawler.cli import exporting, options
from crawler.cli.terminal import show


@click.command(cls=options.Command)
@options.state
@options.run_number
@exporting.comparison
@exporting.files
def diff(against: int | None, threshold: str | None, everything: bool, **values: Any) -> None:
    """Show what changed between the last two runs.

    --run and --against choose any two. With an output option it writes the changes table instead.

    \b
    Example:
      crawl diff --threshold 5
      crawl diff --against 1 --run 4
    """
    from crawler.api import comparing, tables

    chosen = {name: values.pop(name) for name in ("state", "run")}
    chosen |= {"against": against, "threshold": threshold, "everything": everything}
    if files := options.given(values):
        tables.export("changes", **chosen, **files)
    else:
        show(comparing.diff(**chosen))


@click.command(cls=options.Command)
@click.argument("product", metavar="SKU-or-URL")
@options.state
@options.as_json
def history(product: str, state: str | None, as_json: bool) -> None:
    """Show a product's price and availability, run by run.

    A GTIN or an MPN finds it too, and so does an address that it once had.

    \b
    Example:
      crawl history https://shop.example/tea/assam
    """
    from crawler.api import comparing

    found = comparing.history(product, state=state)
    if as_json:
        show([json.dumps({"products": [asdict(each) for each in found]})])
    else:
        show(["\n\n".join("\n".join(each.lines()) for each in found)])


@click.command(cls=options.Command)
@options.state
@options.run_number
@options.config
@options.fields
@options.collect
@options.group("Reading pages", ("--hooks FILE.py", "Your own should_collect or collect."))
def reextract(state: str | None, run: int | None, **values: Any) -> None:
    """Read the products again from the stored pages, with no request.

    For a run that was made with --keep-html; by default the latest. Options given here replace the saved ones.

    \b
    Example:
      crawl reextract --field 'price=.amount'
    """
    from tqdm import tqdm

    from crawler.api import reextracting

    click.get_current_context().meta["farewell"] = "Stopped; the run is as it was."
    with tqdm(unit=" pages", disable=None, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        reextracting.reextract(state=state, run=run, progress=advance, **options.given(values))


COMMANDS = [diff, history, reextract]
