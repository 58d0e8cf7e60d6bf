"""The commands that update a project, and choose where its news goes."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

from crawler.cli import options
from crawler.cli.project import location
from crawler.cli.terminal import say, set_up_logging, show
from crawler.errors import CrawlError
from crawler.log import NOTICE, error, log
from crawler.notices import Action
from crawler.text import counted
from crawler.times import duration

if TYPE_CHECKING:
    from crawler.api.project.update import Update
    from crawler.model.status import Status
    from crawler.project.digest import Digest

_LINE_EVERY = 15.0
_MOST_LINES = 20  # of one kind


@click.command(cls=options.Command)
@click.argument("names", metavar="[NAME]...", nargs=-1)
@location.option
@click.option("--due", is_flag=True, help="Only the shops whose time has come.")
@click.option("--quick", is_flag=True, help="Read the listings, and only the product pages that may have changed.")
@click.option(
    "--notify",
    multiple=True,
    envvar="CRAWL_NOTIFY",
    metavar="URL",
    help="Send the news to this Apprise address too. Repeatable. Default: $CRAWL_NOTIFY.",
)
@options.logging
def update(names: tuple[str, ...], due: bool, quick: bool, notify: tuple[str, ...], **messages: Any) -> None:
    """Check the shops side by side, and say what is new for you.

    Stop it at any time: the next update goes on from there. Exits with 3, after doing all else, if a shop could not
    be checked or the news could not be sent.

    \b
    Example:
      crawl project update --notify ntfys://my-secret-topic
    """
    from crawler.api.overwriting import refuse_overwriting
    from crawler.stop import Stop

    project, stop = location.project(), Stop()
    refuse_overwriting({"log_file": messages["log_file"]}, {"project": project.folder.files()[0]}, [])
    level = set_up_logging(**options.given(messages))
    if level > logging.INFO:
        log.handlers[0].addFilter(_is_not_a_crawls)
    with closing(_Progress()) as progress:
        shown = progress if level <= NOTICE else None
        done = project.update(*names, due=due, quick=quick, notify=notify, progress=shown, stop=stop)
    context = click.get_current_context()
    if done.is_stopped:
        error("project.stopped", then=Action("project update"))
        context.exit(128 + (stop.signal or 0))
    if level <= NOTICE:
        _sum_up(done)
    for shop in project.status():
        if shop.name in done.failed and shop.problem:
            error("project.not_checked", shop=shop.name, problem=shop.problem, then=shop.problem.action)
    if done.undelivered:
        error("project.undelivered", services=done.undelivered)
    context.exit(CrawlError.exit_code if done.failed or done.undelivered else 0)


@click.command(cls=options.Command)
@location.option
@click.option(
    "--notify", multiple=True, metavar="URL", help="Send each update's news to this Apprise address. Repeatable."
)
@click.option("--off", is_flag=True, help="Forget the saved addresses.")
@click.option("--threshold", metavar="PERCENT", help="Leave out gaps and price moves smaller than this.")
@click.option(
    "--only", multiple=True, metavar="KINDS", help="Tell only some kinds of news, such as undercut,sold-out; or all."
)
@click.option("--test", is_flag=True, help="Send a test message.")
def alerts(notify: tuple[str, ...], off: bool, threshold: str | None, only: tuple[str, ...], test: bool) -> None:
    """Choose where the news goes, and what counts as news.

    \b
    Example:
      crawl project alerts --notify ntfys://my-secret-topic --threshold 3 --test
    """
    if off and notify:
        raise click.UsageError("Give either --notify or --off, not both.")
    project = location.project()
    chosen = project.alerts(notify=notify if notify or off else None, threshold=threshold, only=only or None)
    number = len(chosen.addresses)
    show(
        [
            f"Sent to:    {number} saved {'address' if number == 1 else 'addresses'}",
            f"Kinds:      {', '.join(chosen.kinds or ['all'])}",
            f"Threshold:  {chosen.threshold:g}%",
        ]
    )
    if test:
        if failed := [each.service for each in project.test_alerts() if not each.is_delivered]:
            raise CrawlError("project.test_undelivered", services=failed)
        say("The test message was sent.")


def _is_not_a_crawls(record: logging.LogRecord) -> bool:
    """What several crawls say at once, with next steps that are not a project's, is for --verbose and the log."""
    from crawler.api.project.update import THREAD_NAME

    return not (record.threadName or "").startswith(THREAD_NAME)


def _sum_up(done: "Update") -> None:
    for name, outcome in done.outcomes.items():
        if outcome == "busy":
            say(f"{name} is left to another update, which is at work on it.")
        elif outcome == "stopped":
            say(f"The check of {name} was stopped. The next one goes on from there.")
    if done.digest is not None:
        show(_digest_lines(done.digest))
        if done.digest.counts["matches"]:
            then = Action("project export", "likely", xlsx="likely.xlsx")
            say("To answer, fill in the column same and give the file to crawl project answer --matches.", then)
    elif not done.outcomes:
        say("No shop is due.")


def _digest_lines(digest: "Digest") -> Iterator[str]:
    from dataclasses import replace

    from crawler.api.project import message
    from crawler.reports.notification import as_lines

    if digest.failing:  # it is news only once, but a person who looks must see it every time
        others = {kind: news for kind, news in digest.news.items() if kind != "unchecked"}
        digest = replace(digest, news={"unchecked": digest.failing, **others})
    _, summary, sections = message.of(digest)
    yield summary if sections else f"{summary} There is no news."
    yield from map(str, message.about_tax(digest))
    yield from as_lines(sections, _MOST_LINES)


class _Progress:
    """Shows how far each shop has come: in one line that is redrawn on a terminal, and elsewhere now and then."""

    def __init__(self) -> None:
        from tqdm import tqdm

        tqdm.set_lock(threading.RLock())  # its own is for several processes, and starts a helper
        self._line = tqdm(bar_format="{desc}", leave=False, disable=None, dynamic_ncols=True)
        self._said_at = time.monotonic()

    def __call__(self, running: dict[str, "Status"]) -> None:
        text = "; ".join(_about(name, status) for name, status in running.items())
        if sys.stderr.isatty():
            self._line.set_description_str(text or "Matching")
        elif text and time.monotonic() - self._said_at >= _LINE_EVERY:
            self._said_at = time.monotonic()
            say(text)

    def close(self) -> None:
        self._line.close()


def _about(name: str, status: "Status") -> str:
    left = f", {duration(status.seconds_left)} left" if status.seconds_left else ""
    return f"{name}: {counted(status.products, 'product')}{left}"
