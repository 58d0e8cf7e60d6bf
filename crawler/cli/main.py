"""The `crawl` command. Commands import the library only when they run, so that --help is quick."""

import signal
from importlib import import_module
from pkgutil import iter_modules

import click

from crawler import __version__
from crawler.cli import commands, usage_hints
from crawler.cli.terminal import say, set_up_logging, set_up_streams
from crawler.errors import CrawlError
from crawler.log import log
from crawler.text import without_password

# As people need them.
_ORDER = [
    "estimate", "start", "resume", "recrawl", "status", "export", "diff", "compare", "history", "report", "inspect",
    "suggest", "why", "sitemap", "check", "reextract", "join",
]  # fmt: skip


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self.commands, key=lambda name: _ORDER.index(name) if name in _ORDER else len(_ORDER))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args == ["help"]:
            click.echo(ctx.get_help())
            ctx.exit()
        if usage_hints.is_address(args[0]) and not ctx.resilient_parsing:
            ctx.fail(f"A command comes first, as in: crawl start {without_password(args[0])}")
        return super().resolve_command(ctx, [args[1], "--help"] if args[0] == "help" else args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except CrawlError as error:
            log.error("Error: %s", error, extra={"then": error.then})
            ctx.exit(error.exit_code)
        except KeyboardInterrupt:
            say(ctx.meta.get("farewell", "Stopped."))
            ctx.exit(128 + ctx.meta.get("signal", signal.SIGINT))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="crawl")
@click.pass_context
def cli(context: click.Context) -> None:
    """Crawls a site politely, survives any stop, and exports its products, pages and links.

    \b
    Example:
      crawl start https://shop.example
      crawl export --csv products.csv
    """

    def interrupt(number: int, _: object) -> None:
        context.meta["signal"] = number
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)  # so that drafts and transactions are cleaned up as for Ctrl-C
    set_up_logging()


for module in iter_modules(commands.__path__):
    cli.add_command(getattr(import_module(f"{commands.__name__}.{module.name}"), module.name))


def main() -> None:
    set_up_streams()
    cli(prog_name="crawl")
