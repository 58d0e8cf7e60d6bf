"""The `crawl` command. Commands import the library only when they run, so that --help is quick."""

import signal

import click

from crawler import __version__
from crawler.cli import comparing, crawling, exporting, inspecting, joining, mapping, slips, watching
from crawler.cli.terminal import say, set_up_logging, set_up_streams
from crawler.errors import CrawlError
from crawler.log import log
from crawler.text import without_password


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order that people need them

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args == ["help"]:
            click.echo(ctx.get_help())
            ctx.exit()
        if slips.is_address(args[0]) and not ctx.resilient_parsing:
            ctx.fail(f"A command comes first, as in: crawl start {without_password(args[0])}")
        return super().resolve_command(ctx, [args[1], "--help"] if args[0] == "help" else args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except CrawlError as error:
            log.error("Error: %s", error)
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


for module in crawling, watching, exporting, inspecting, mapping, comparing, joining:
    for command in module.COMMANDS:
        cli.add_command(command)


def main() -> None:
    set_up_streams()
    cli(prog_name="crawl")
