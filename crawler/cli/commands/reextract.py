"""`crawl reextract`."""

from typing import Any

import click

from crawler.cli import options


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

    from crawler.api import reextract as api

    click.get_current_context().meta["farewell"] = "Stopped; the run is as it was."
    with tqdm(unit=" pages", disable=None, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        api.reextract(state=state, run=run, progress=advance, **options.given(values))
