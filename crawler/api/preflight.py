"""Finds what would fail later, before the state is touched or a request is sent.

Each check imports what it needs. The coordinator has no other use for those libraries, and they are slow to load.
"""

import os

from crawler import hooks
from crawler.config.settings import Options, Settings
from crawler.errors import UsageError
from crawler.log import log
from crawler.reports.output import check_writable


def checked(options: Options) -> Options:
    """Checks the files, selectors and browser that options name. Returns the options with the hooks' digest."""
    settings = Settings.of(options)
    if settings.field:
        from crawler.products.fields import check_selectors

        check_selectors(settings.field)
    if settings.cacert:
        from crawler.fetch.adapter import trusted_certificates

        trusted_certificates(settings)
    files = [file for file in (settings.csv, settings.xlsx) if file]
    if len(set(map(os.path.realpath, files))) < len(files):
        raise UsageError("Give --csv and --xlsx a file each.")
    for file in files:
        check_writable(file)
    _check_rendering(settings)
    if settings.browser and os.sep in settings.browser:  # a resume may run in another folder
        options = options | {"browser": os.path.abspath(os.path.expanduser(settings.browser))}
    if settings.hooks:
        hooks.load(settings.hooks)
        return options | {"hooks_digest": hooks.digest(settings.hooks)}
    return options


def _check_rendering(settings: Settings) -> None:
    if settings.wait_for:
        from selectolax.lexbor import LexborHTMLParser, SelectolaxError

        try:
            LexborHTMLParser("").css(settings.wait_for)
        except (SelectolaxError, UnicodeError):
            raise UsageError(f"--wait-for: {settings.wait_for!r} is not a CSS selector.") from None
    if settings.render != "never":
        from crawler.fetch.browser.chromium import check_installed

        check_installed(settings)
    elif settings.wait_for:
        log.warning("--wait-for has no effect without --render auto or --render always.")
