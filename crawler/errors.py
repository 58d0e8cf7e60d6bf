"""The errors that a user can act on."""


class CrawlError(Exception):
    """The job could not be done.

    The message names the cause. `then` is the command that goes on from here, such as "resume", if there is one;
    the command line shows it ready to type.
    """

    exit_code = 3

    def __init__(self, message: str = "", then: str | None = None) -> None:
        super().__init__(message)
        self.then = then
        if then:
            self.add_note(f"Next step: {then}")  # for whoever meets the error in a traceback


class UsageError(CrawlError):
    """Wrong use, a bad config, or no crawl to act on."""

    exit_code = 2


class StateError(CrawlError):
    """The state is in use, damaged, out of reach or cannot be written."""


def missing_extra(need: str, extra: str) -> UsageError:
    """Returns the error for a feature whose package is not installed. The name `crawl` on PyPI is not ours."""
    return UsageError(
        f"{need}. Install crawl again with its {extra} extra: pip install '.[{extra}]' in its source folder,"
        f" or with pipx or uv, 'crawl[{extra}] @ git+REPOSITORY_URL'"
    )
