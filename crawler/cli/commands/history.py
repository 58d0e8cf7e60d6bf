"""`crawl history`."""

import json
from dataclasses import asdict

import click

from crawler.cli import options
from crawler.cli.terminal import show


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
    from crawler.api import history as api

    found = api.history(product, state=state)
    if as_json:
        show([json.dumps({"products": [asdict(each) for each in found]})])
    else:
        show(["\n\n".join("\n".join(each.lines()) for each in found)])
