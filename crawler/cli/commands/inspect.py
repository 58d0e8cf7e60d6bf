"""`crawl inspect`."""

import json
from collections.abc import Iterator
from textwrap import shorten
from typing import Any

import click

from crawler.cli import options
from crawler.cli.terminal import show
from crawler.log import log

_WIDEST_VALUE = 200
where = options.group(
    "Options",
    ("--url URL", "The address of a saved FILE, for its links and its currency."),
    ("--stored", "Read the page that a crawl with --keep-html stored, and send no request."),
)
robots = options.group("Requests", options.IGNORE_ROBOTS)


@click.command(cls=options.Command)
@click.argument("page", metavar="URL-or-FILE")
@options.as_json
@options.together(
    where,
    options.state,
    options.run_number,
    options.config,
    options.fields,
    options.rendering,
    robots,
    options.requests,
)
def inspect(page: str, as_json: bool, **values: Any) -> None:
    """Show one page's products, and each field's source.

    Changes no state, so it is the way to try a shop or a --field before a crawl.

    \b
    Example:
      crawl inspect https://shop.example/kettle --field origin=.country
    """
    from crawler.api import inspect as api

    found = api.inspect(page, **options.given(values))
    if as_json:
        show([json.dumps({"products": found.products, "sources": found.sources, "warnings": found.warnings})])
    else:
        for number, (product, sources) in enumerate(zip(found.products, found.sources, strict=True), 1):
            heading = [f"Product {number} of {len(found.products)}"] if len(found.products) > 1 else []
            show([*[""] * (number > 1), *heading, *_table(product, sources)])
        if not found.products:
            show(["No product found on this page."])
    for warning in found.warnings:
        log.warning("%s", warning)


def _table(product: dict[str, str | None], sources: dict[str, str]) -> Iterator[str]:
    names = [name for name in product if name in sources]
    width = max(map(len, [*names, "field"]))
    yield f"{'field':{width}}  {'source':9}  value"
    for name in names:
        value = product[name] or ""
        yield f"{name:{width}}  {sources[name]:9}  {shorten(value, _WIDEST_VALUE) if name == 'description' else value}"
