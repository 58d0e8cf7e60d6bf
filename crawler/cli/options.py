"""The options that commands share, and help that lists them in groups.

Those of a run come from the table in `config.settings`. Values stay text here: `config.options` checks them.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from crawler.cli import usage_hints
from crawler.config import settings
from crawler.config.option_table import Group
from crawler.text import without_password

Function = TypeVar("Function", bound=Callable[..., Any])
Decorator = Callable[[Any], Any]


class Option(click.Option):
    """An option that help lists under the heading `group`."""

    def __init__(self, *args: Any, group: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.group = group


class Command(click.Command):
    """A command that groups its options in help, and answers a mistake with advice."""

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
    """Declares options under a heading. Each line is a usage, such as "-H --header TEXT..." if it repeats, and help."""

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


def _of(table: Group) -> Decorator:
    return group(table.heading, *((option.usage, option.help) for option in table.options if option.help))


def line(name: str) -> tuple[str, str]:
    """Returns the usage and help of one option of a run, for a command that lists it in a `group` of its own."""
    return settings.OPTIONS[name].usage, settings.OPTIONS[name].help


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def given(values: dict[str, Any]) -> dict[str, Any]:
    """Returns the values that were typed."""
    return {name: value for name, value in values.items() if value not in (None, ())}


def _one_state(context: click.Context, _: click.Parameter, values: tuple[str, ...]) -> str | None:
    if len(values) > 1:
        raise click.UsageError("--state is given twice, and this command takes one. crawl compare takes several.")
    if values and not values[0].strip():  # as from a script's unset variable
        raise click.UsageError("--state is empty. Name a folder or a postgresql:// URL.")
    context.meta["state"] = value = values[0] if values else None
    return value


def state_option(text: str) -> Decorator:
    """Declares --state, which the commands that we suggest then repeat."""
    return click.option("--state", metavar="DIR", multiple=True, callback=_one_state, help=text)


state = state_option("The crawl's folder or postgresql:// URL. Default: $CRAWL_STATE, else state.")
start_urls = click.argument("url", nargs=-1, callback=usage_hints.refuse_files)
run_number = click.option("--run", type=click.IntRange(1), metavar="N", help="Use run N, even if it is unfinished.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
config = group("Options", ("--config FILE", "TOML or JSON with these options' names as keys. A flag beats the file."))
unset = group("Options", ("--unset NAME...", "Drop a saved option, such as max-pages or hooks. Repeatable."))
IGNORE_ROBOTS = line("ignore_robots")
url_list = _of(settings.START)
final_csv = _of(settings.FILES)
pace = _of(settings.PACE)
products = _of(settings.PRODUCTS)
scope = _of(settings.SCOPE)
retries = _of(settings.RETRIES)
requests = _of(settings.REQUESTS)
fields = _of(settings.FIELDS)
collect = _of(settings.COLLECT)
reading = _of(settings.PAGES)
rendering = _of(settings.RENDERING)
revisiting = _of(settings.REVISITING)
checking = _of(settings.CHECKING)
logging = _of(settings.MESSAGES)
of_a_run = together(
    state, config, final_csv, pace, products, scope, retries, requests, fields, collect, reading, rendering, logging
)
