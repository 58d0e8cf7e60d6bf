"""The errors that a user can act on. Their text is shown as it is."""


class CrawlError(Exception):
    """The job could not be done."""

    exit_code = 3


class UsageError(CrawlError):
    """Wrong use, a bad config, or no crawl to act on."""

    exit_code = 2


class StateError(CrawlError):
    """The state is in use, damaged, out of reach or cannot be written."""
