"""The one logger. INFO is a line for each page; NOTICE is what a person sees by default."""

import logging

NOTICE = 25
log = logging.getLogger("crawler")


def notice(message: str, *args: object, then: str | None = None) -> None:
    """Logs what a person should see. `then` is the command to go on with, as in `CrawlError`."""
    log.log(NOTICE, message, *args, extra={"then": then})


def warn(message: str, *args: object, then: str | None = None) -> None:
    """Logs what a person must know before trusting a result."""
    log.warning(message, *args, extra={"then": then})
