"""The one logger. INFO is a line for each page; NOTICE is what a person sees by default."""

import logging

NOTICE = 25

log = logging.getLogger("crawler")


def notice(message: str, *args: object) -> None:
    log.log(NOTICE, message, *args)
