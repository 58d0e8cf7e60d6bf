"""`crawl estimate`: what a shop's catalogue would cost."""

from dataclasses import dataclass
from statistics import median
from typing import Unpack

from crawler.api import preflight
from crawler.config.keywords import RunOptions
from crawler.config.options import run_options
from crawler.config.settings import Settings
from crawler.worker.survey import Survey

_BEFORE_ANY_PRODUCT = 2  # robots.txt and the start page
_USUAL_SAMPLE = 6  # pages that a feed is tested against
_OF_A_CRAWL = "csv", "xlsx", "hooks"  # which a config file may hold


@dataclass
class Estimate:
    """A shop's size, and the cost of `--catalogue` at the pace given. What is unknown is None."""

    platform: str | None
    feed: bool
    products: int | None = None  # variants aside
    requests: int | None = None
    seconds: int | None = None
    source: str | None = None  # of the count: feed, sitemap or listing
    is_lower_bound: bool = False
    pace: str = ""


def estimate(url: str, **options: Unpack[RunOptions]) -> Estimate:
    """Looks at a shop in at most 15 requests. Raises CrawlError if its start page cannot be had."""
    given = {name: value for name, value in run_options({"url": url, **options}).items() if name not in _OF_A_CRAWL}
    survey = Survey(Settings.of(preflight.checked(given)))
    size, pace = survey.size(), survey.limits
    found = Estimate(survey.platform, survey.has_feed, pace=pace.describe())
    if size:
        pages = min(_USUAL_SAMPLE, size.products) if survey.has_feed else size.products
        found.products, found.source, found.is_lower_bound = size.products, size.source, size.is_lower_bound
        found.requests = _BEFORE_ANY_PRODUCT + size.requests + pages
        latency = median(survey.latencies)
        each = pace.delay + latency if pace.delay else max(pace.interval, latency / pace.concurrency)
        found.seconds = max(1, round(found.requests * each))
    return found
