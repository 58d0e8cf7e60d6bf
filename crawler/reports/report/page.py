"""Writes the report and the comparison. The templates escape every value, and only our own script may run."""

import hashlib
import re
import time
from base64 import b64encode
from datetime import UTC, datetime
from importlib.resources import files
from typing import IO

from jinja2 import Environment, PackageLoader, StrictUndefined

from crawler.compare.comparison import Comparison
from crawler.compare.items import full_name
from crawler.reports.comparison import cheapest_shop, remark, standings
from crawler.reports.findings import notes
from crawler.reports.money import money, signed
from crawler.reports.report import charts, sections, trend
from crawler.reports.report.outline import outline
from crawler.reports.site_map import was_requested
from crawler.reports.summary import status_of
from crawler.store.database import Database
from crawler.store.queries import figures, graph
from crawler.store.runs import Run
from crawler.text import counted

MOST_COMPARED = 5000

_PACKAGE = "crawler.reports.report"
_STATUS_WORDS = {
    "404|410": "nothing is at this address",
    "401|403": "access is refused",
    r"5\d\d": "the server has a fault",
}


def write_report(database: Database, run: Run, file: IO[bytes]) -> None:
    categories = charts.category_chart(figures.categories(database, run.id))
    steps = trend.trend(database, run)
    _write(
        file,
        "report.html",
        graph.home_origin(database, run),
        run=run,
        status=status_of(run, is_running=False),
        notes=notes(run),
        charts=charts.price_charts(figures.prices(database, run.id)) + ([categories] if categories else []),
        products=sections.products_as_json(database, run),
        most_products=sections.MOST_PRODUCTS,
        changes=sections.changes_since(database, run),
        trend=steps if len(steps) > 1 and run.tally["with price"] else [],
        trend_points=trend.points(steps) if len(steps) > 1 else [],
        links=sections.broken_links(database, run),
        chains=sections.redirect_chains(database, run),
        skipped=sections.skipped(database, run),
        tree=outline(filter(was_requested, graph.nodes(database, run.id, as_tree=True))),
    )


def write_comparison(comparison: Comparison, file: IO[bytes]) -> None:
    _write(
        file,
        "comparison.html",
        "",
        comparison=comparison,
        standing=comparison.standing(),
        standings=standings(comparison),
        matched=[line for line in comparison.lines if line.offers],
        unmatched=[line.item for line in comparison.lines if not line.offers],
        most=MOST_COMPARED,
        now=time.time(),
    )


def _write(file: IO[bytes], template: str, origin: str, **values: object) -> None:
    script = (files(_PACKAGE) / "report.js").read_text("utf-8")
    script_hash = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    pieces = _environment(origin).get_template(template).generate(values, script=script, script_hash=script_hash)
    file.writelines(piece.encode() for piece in pieces)


def _environment(origin: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(_PACKAGE, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        counted=counted,
        number="{:,}".format,
        moment=_moment,
        day=_day,
        money=money,
        signed=signed,
        full_name=full_name,
        remark=remark,
        cheapest_shop=cheapest_shop,
        spaced=lambda name: re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name or "unknown").capitalize(),
        short=lambda url: url.removeprefix(origin) if url.startswith(origin + "/") and url != origin + "/" else url,
        plainly=_plainly,
    )
    environment.tests["web_address"] = lambda url: url.startswith(("http://", "https://"))
    return environment


def _plainly(reason: str) -> str:
    """Returns the reason with everyday words for the usual statuses."""
    for statuses, words in _STATUS_WORDS.items():
        reason = re.sub(rf"HTTP ({statuses})[ A-Za-z]*$", rf"{words} (error \1)", reason)
    return reason[:1].upper() + reason[1:]


def _moment(seconds: float) -> str:
    return f"{_day(seconds)} at {datetime.fromtimestamp(seconds, UTC):%H:%M} UTC"


def _day(seconds: float, in_full: bool = True) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return f"{moment.day} {moment:%B %Y}" if in_full else f"{moment.day} {moment:%b}"
