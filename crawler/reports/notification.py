"""Sends a diff as a message, through Apprise. Its addresses hold secrets, so no error names more than the service."""

from collections.abc import Sequence

from crawler.errors import CrawlError, UsageError, missing_extra
from crawler.reports.diff import Diff, listed, totals
from crawler.text import printable

_MOST_LINES = 50, 20, 10, 5, 2, 1  # of each kind: as many as the service takes


class Notifier:
    """The services to tell. It is made before the work, so that a wrong address shows in a quiet week too."""

    def __init__(self, addresses: Sequence[str]) -> None:
        try:
            import apprise
        except ImportError:
            raise missing_extra("--notify needs Apprise", "notify") from None
        self._services = []
        for number, address in enumerate(addresses, 1):
            services = apprise.Apprise()
            if not services.add(address) or not len(services):
                which = f"address {number}" if len(addresses) > 1 else "the address"
                raise UsageError(f"--notify: Apprise does not understand {which}. One looks like ntfy://my-topic.")
            self._services += list(services)

    def send(self, diff: Diff) -> None:
        """Tries every service, and raises CrawlError if one did not take the message."""
        import apprise

        failed = []
        for service in self._services:
            bodies = [_body(diff, most) for most in _MOST_LINES]
            body = next((each for each in bodies if len(each) + 200 <= service.body_maxlen), bodies[-1])
            if not apprise.Apprise(service).notify(
                body, f"crawl: {totals(diff)}", body_format=apprise.NotifyFormat.TEXT
            ):
                failed.append(str(service.service_name))
        if failed:
            raise CrawlError(
                f"The message could not be delivered by {', '.join(failed)}. Check the address and the network."
            )


def _body(diff: Diff, most: int) -> str:
    lines = [f"Since {(diff.old_time or '')[:10]}: {totals(diff)}.", *listed(diff, most)]
    return printable("\n".join(lines + [f"\nWarning: {warning}" for warning in diff.warnings]))
