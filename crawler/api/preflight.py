"""Finds what would fail later, before the state is touched or a request is sent."""

from crawler import hooks
from crawler.config.settings import Options, Settings
from crawler.extract.products.reader import check_selectors
from crawler.fetch.adapter import trusted_certificates
from crawler.reports.output import check_writable


def checked(options: Options) -> Options:
    """The options, with the digest of the hooks as they are now."""
    settings = Settings(**options)
    if settings.field:
        check_selectors(settings.field)
    if settings.cacert:
        trusted_certificates(settings)
    if settings.csv:
        check_writable(settings.csv)
    if settings.hooks:
        hooks.load(settings.hooks)
        return options | {"hooks_digest": hooks.digest(settings.hooks)}
    return options
