"""`crawl estimate`."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from crawler.cli import options
from crawler.cli.terminal import show
from crawler.text import counted, without_password
from crawler.times import duration

if TYPE_CHECKING:
    from crawler.api.estimate import Estimate

_pace = options.group("Pace", *map(options.line, ("delay", "rate", "concurrency")))
_sources = options.group("What to ask", *map(options.line, ("no_feeds", "no_sitemaps", "ignore_robots")))


@click.command(cls=options.Command)
@click.argument("url")
@options.as_json
@options.together(options.config, _pace, _sources, options.requests)
def estimate(url: str, as_json: bool, **values: Any) -> None:
    """Say how large a shop is, and how long its catalogue would take.

    It sends at most 15 requests, and keeps nothing.

    \b
    Example:
      crawl estimate https://shop.example
    """
    from crawler.api import estimate as api

    found = api.estimate(url, **options.given(values))
    show([json.dumps(asdict(found))] if as_json else _lines(found, without_password(url)))


def _lines(found: "Estimate", url: str) -> Iterator[str]:
    yield f"Platform:  {found.platform or 'unknown'}, {'with a feed' if found.feed else 'read page by page'}"
    if found.products and found.requests and found.seconds:
        about = "at least" if found.is_lower_bound else "about"
        source = "the few listings seen; there may be many more" if found.source == "listing" else f"its {found.source}"
        yield f"Products:  {about} {found.products:,}, by {source}"
        yield f"Catalogue: {about} {counted(found.requests, 'request')}, or {duration(found.seconds)} ({found.pace})"
    else:
        yield "Products:  unknown, as no feed, sitemap or listing states their number"
        yield f"Catalogue: about one request for each product ({found.pace})"
    yield f"Next: crawl start {shlex.quote(url)} --catalogue"
