"""The options that commands share, and help that lists them in groups.

Values stay text here: `config.options` checks them, the same way for flags, files and callers.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from crawler.cli import usage_hints
from crawler.text import without_password

Function = TypeVar("Function", bound=Callable[..., Any])
Decorator = Callable[[Any], Any]


class Option(click.Option):
    def __init__(self, *args: Any, group: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.group = group


class Command(click.Command):
    allow_extra_args = True  # so that `parse_args` can refuse them with advice

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            extra = super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if advice := usage_hints.for_option(error.option_name):
                ctx.fail(f"{error.message} {advice}")
            raise
        if extra and not ctx.resilient_parsing:
            advice = usage_hints.for_word(ctx, extra[0]) or "A value with spaces needs quotes."
            ctx.fail(f"Unexpected argument {without_password(extra[0])!r}. {advice}")
        return extra

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                plain = record[0], parameter.help or ""  # without click's notes, such as [x>=1]
                groups.setdefault(getattr(parameter, "group", "Options"), []).append(plain)
        for name, records in groups.items():
            with formatter.section(name):
                formatter.write_dl(records)


def group(name: str, *lines: tuple[str, str]) -> Decorator:
    """Each line is an option as help shows it, such as "-H --header TEXT..." for one that repeats, and its help."""

    def decorate(function: Function) -> Function:
        for usage, text in reversed(lines):
            names = [word for word in usage.split() if word.startswith("-")]
            value = usage.split()[-1] if len(names) < len(usage.split()) else None
            kind = (
                {"metavar": value.removesuffix("..."), "multiple": value.endswith("...")}
                if value
                else {"is_flag": True}
            )
            function = click.option(*names, cls=Option, group=name, default=None, help=text, **kind)(function)
        return function

    return decorate


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def given(values: dict[str, Any]) -> dict[str, Any]:
    """Those that were typed."""
    return {name: value for name, value in values.items() if value not in (None, ())}


def _remember_state(context: click.Context, _: click.Parameter, value: str | None) -> str | None:
    context.meta["state"] = value
    return value


state = click.option(
    "--state",
    metavar="DIR",
    callback=_remember_state,
    help="The crawl's folder or postgresql:// URL. Default: $CRAWL_STATE, else state.",
)
start_urls = click.argument("url", nargs=-1, callback=usage_hints.refuse_files)
run_number = click.option("--run", type=click.IntRange(1), metavar="N", help="Use run N, even if it is unfinished.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
config = group("Options", ("--config FILE", "TOML or JSON with these options' names as keys. A flag beats the file."))
unset = group("Options", ("--unset NAME...", "Drop a saved option, such as max-pages or hooks. Repeatable."))
url_list = group("Options", ("--input FILE", "Start URLs, one on each line."))
WORKERS = "--workers N", "Fetch/parse processes. Default: one for each CPU, up to 8."
IGNORE_ROBOTS = "--ignore-robots", "Disregard robots.txt. Only with the site owner's consent."
pace = group(
    "Pace",
    ("--delay S", "Least seconds between two requests to one host, one at a time. 0 lets them overlap. Default: 1."),
    ("--rate N", "In place of --delay: at most N requests a second to one host, which may overlap."),
    ("--concurrency N", "Most requests in flight to one host. Default: 8."),
    WORKERS,
)
scope = group(
    "What to visit",
    ("--max-pages N", "Stop after this many pages in the whole run."),
    ("--max-depth N", "Stay within this many clicks of the start, which is 0."),
    ("--max-time T", "Stop after this long, such as 90m."),
    ("--include RE...", "Visit only URLs that match this regular expression. Repeatable."),
    ("--exclude RE...", "Skip URLs that match. Repeatable."),
    ("--follow RE...", "Visit these even if they look like a trap, an action or a file. Repeatable."),
    ("--subdomains", "Take subdomains as part of the site."),
    ("--allow-host H...", "Take this host as part of the site. Repeatable."),
    ("--order NAME", "What goes first: products, breadth or depth. Default: products, and breadth for a check."),
    IGNORE_ROBOTS,
    ("--no-sitemaps", "Find pages by links alone."),
)
products = group(
    "What to visit",
    ("--catalogue --catalog", "Send only the requests that the products need. Such a run is no map of the site."),
    ("--category", "The start URLs are category pages: only their products. Implies --catalogue."),
    ("--no-feeds", "Do not read the product feed of a shop that has one."),
)
requests = group(
    "Requests",
    ("--timeout S", "Most seconds for a whole request, to its last byte. Default: 30."),
    ("--max-size N", "Largest page to read, once decompressed. Default: 20M."),
    ("--user-agent TEXT", "How the crawler names itself."),
    ("-H --header TEXT...", "A header, as 'Name: value'. Repeatable."),
    ("--cookie K=V...", "A cookie for the site. Repeatable."),
    ("--cookie-file FILE", "Cookies in the cookies.txt format."),
    ("--auth USER:PASSWORD", "HTTP basic authentication."),
    ("--proxy URL", "An HTTP proxy. Default: $HTTPS_PROXY and its kin."),
    ("--cacert FILE", "Trust these certificates."),
    ("-k --insecure", "Do not verify certificates."),
)
retries = group("Requests", ("--retries N", "Further tries after a passing failure. Default: 3."))
fields = group(
    "Reading pages",
    (
        "--field NAME=CSS...",
        "Fill or add a column. CSS@attr reads an attribute, and label:TEXT the value beside that label. Repeatable.",
    ),
    ("--currency CODE", "The currency, such as EUR, of prices whose page does not settle it."),
)
collect = group("Reading pages", ("--collect RE...", "Read products only from URLs that match. Repeatable."))
reading = group(
    "Reading pages",
    ("--hooks FILE.py", "Your own should_visit, should_collect, collect, priority or fetch."),
    ("--keep-html", "Store the pages themselves."),
)
rendering = group(
    "Reading pages",
    ("--render WHEN", "Run pages in Chromium: never, auto or always. Default: never."),
    ("--wait-for CSS", "When rendering, wait until this is on the page."),
    ("--browser FILE", "The Chromium to use. Default: the one on PATH, else Playwright's own."),
    ("--no-sandbox", "Run Chromium without its sandbox, where that cannot start. Only for sites that you trust."),
)
logging = group(
    "Messages",
    ("-v --verbose", "A line for each page fetched."),
    ("-q --quiet", "Errors only."),
    ("--log-file FILE", "Add a line for each page and message to this file."),
)
final_csv = group(
    "Options",
    ("--csv FILE", "Export the products when the run ends. A recrawl writes the same file again."),
    ("--xlsx FILE", "The same, as an Excel workbook."),
)
revisiting = group(
    "Later runs",
    ("--stale-after T", "Keep pages visited more recently than this, such as 7d, without a request."),
    ("--products-only", "Revisit just the known product pages."),
)
of_a_run = together(
    state, config, final_csv, pace, products, scope, retries, requests, fields, collect, reading, rendering, logging
)
