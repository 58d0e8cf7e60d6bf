"""`crawl history`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from crawler.cli import options
from crawler.cli.terminal import show

if TYPE_CHECKING:
    from crawler.reports.history import History


@click.command(cls=options.Command)
@click.argument("product", metavar="SKU-or-URL")
@options.state
@options.as_json
def history(product: str, state: str | None, as_json: bool) -> None:
    """Show a product's price and availability, run by run.

    Its barcode (GTIN), MPN or whole name finds it too, and so does an address that it once had. crawl export history
    writes those of all products.

    \b
    Example:
      crawl history https://shop.example/tea/assam
    """
    from crawler.api import history as api

    found = api.history(product, state=state)
    if as_json:
        show([json.dumps({"products": [asdict(each) for each in found]})])
    else:
        show(["\n\n".join("\n".join(_lines(each)) for each in found)])


def _lines(product: "History") -> Iterator[str]:
    from crawler.reports.aligned import aligned
    from crawler.reports.money import money

    yield ", ".join(filter(None, [product.name, product.variant, product.sku and f"SKU {product.sku}"]))
    yield product.url
    rows = []
    for each in product.runs:
        stock = each.availability if each.outcome == "seen" else f"({each.outcome})"
        rows.append((each.run, each.time, money(each.price, each.currency), stock))
    yield from aligned(["Run", "Time", "Price", "Availability"], rows)
    for word, point in ("Lowest: ", product.lowest), ("Highest:", product.highest):
        if point:
            yield f"  {word} {money(point.price, point.currency)} in run {point.run}"
