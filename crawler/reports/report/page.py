"""Puts the report together. The template escapes every value, and the page's policy lets only our script run."""

import hashlib
import re
from base64 import b64encode
from datetime import UTC, datetime
from importlib.resources import files
from typing import IO

from jinja2 import Environment, PackageLoader, StrictUndefined

from crawler.reports.report import charts, sections
from crawler.reports.report.outline import outline
from crawler.reports.site_map import was_requested
from crawler.reports.summary import status_of
from crawler.store.database import Database
from crawler.store.queries import figures, graph
from crawler.store.runs import Run
from crawler.text import counted

_PACKAGE = "crawler.reports.report"
_STATUS_WORDS = {
    "404|410": "nothing is at this address",
    "401|403": "access is refused",
    r"5\d\d": "the server has a fault",
}


def write_report(database: Database, run: Run, file: IO[bytes]) -> None:
    script = (files(_PACKAGE) / "report.js").read_text("utf-8")
    categories = charts.category_chart(figures.categories(database, run.id))
    page = _environment(graph.home_origin(database, run)).get_template("report.html")
    pieces = page.generate(
        run=run,
        status=status_of(run, is_running=False),
        charts=charts.price_charts(figures.prices(database, run.id)) + ([categories] if categories else []),
        products=sections.products_as_json(database, run),
        most_products=sections.MOST_PRODUCTS,
        changes=sections.changes_since(database, run),
        links=sections.broken_links(database, run),
        chains=sections.redirect_chains(database, run),
        skipped=sections.skipped(database, run),
        tree=outline(filter(was_requested, graph.nodes(database, run.id, as_tree=True))),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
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
        spaced=lambda name: re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name or "unknown").capitalize(),
        short=lambda url: url.removeprefix(origin) if url.startswith(origin + "/") and url != origin + "/" else url,
        plainly=_plainly,
    )
    environment.tests["web_address"] = lambda url: url.startswith(("http://", "https://"))
    return environment


def _plainly(reason: str) -> str:
    """With everyday words for the usual statuses."""
    for statuses, words in _STATUS_WORDS.items():
        reason = re.sub(rf"HTTP ({statuses})[ A-Za-z]*$", rf"{words} (error \1)", reason)
    return reason[:1].upper() + reason[1:]


def _moment(seconds: int) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return f"{moment.day} {moment:%B %Y at %H:%M} UTC"
