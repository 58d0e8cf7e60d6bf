"""Sends a message through Apprise, cut to what each service takes.

Its addresses hold secrets, so nothing here names more of one than its service.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from crawler.errors import UsageError, missing_extra
from crawler.notices import Notice
from crawler.text import printable

MOST_LINES = 50  # of one section

# Apprise allows more than these show as one message. ntfy turns 4,096 bytes into a file, and Slack splits long text.
_MOST_BYTES = {"ntfy": 4095, "slack": 4000}
# ntfy reads under 8,192 bytes of JSON, in which Apprise spells "я" with six. The rest is room for the topic and tags.
_MOST_JSON_BYTES = {"ntfy": 7800}
_MENTION = re.compile(r"@(?=everyone|here|channel)|<(?=[@!#])")  # as Discord and Slack know them
_MARKUP = 20  # bytes that Apprise may put around a title, such as <b></b><br />


class Section(NamedTuple):
    """A heading and its lines, of which the last are left out first."""

    heading: str
    lines: Sequence[str]
    total: int = 0  # if there are more lines than are given


class Delivery(NamedTuple):
    """What became of a message to one address."""

    service: str
    is_delivered: bool


class Notifier:
    """The addresses to tell. It is made before the work, so that a wrong address shows in a quiet week too."""

    def __init__(self, addresses: Sequence[str]) -> None:
        apprise = _apprise()
        self._services: list[list[Any]] = []  # for each address, which may list several
        for number, address in enumerate(addresses, 1):
            services = apprise.Apprise()
            if services.add(address) and len(services):
                self._services.append(list(services))
            elif len(addresses) > 1:
                raise UsageError("alert.one_address_unknown", number=number)
            else:
                raise UsageError("alert.address_unknown")

    def send(self, title: str, summary: str, sections: Sequence[Section]) -> list[Delivery]:
        """Tries every address, and returns a delivery for each, in their order.

            notifier.send("crawl: 1 price drop", "1 price drop.", [Section("Price", ["Assam, 12.00 -> 9.00"])])

        Each service gets as many lines of each section as it has room for, and the number of the rest. One without
        titles, such as SMS, gets no title, so the summary should say the main thing too.
        """
        import apprise

        deliveries = []
        for services in self._services:
            failed = []
            for service in services:
                own_title, body = fitted(service, title, summary, sections)
                if not apprise.Apprise(service).notify(body, own_title, body_format=apprise.NotifyFormat.TEXT):
                    failed.append(service)
            names = [str(service.service_name) for service in failed or services]
            deliveries.append(Delivery(", ".join(names), is_delivered=not failed))
        return deliveries


def one_for_each_service(addresses: Sequence[str]) -> list[str]:
    """Splits the addresses that list several services, so that one which is down has no other told twice."""
    found: list[str] = []
    for address in addresses:
        found += _apprise().utils.parse.parse_urls(address) or [address]
    return list(dict.fromkeys(found))


def _apprise() -> Any:
    try:
        import apprise
    except ImportError:
        raise missing_extra(Notice("alert.needs_apprise"), "notify") from None
    return apprise


def as_lines(sections: Sequence[Section], most: int) -> Iterator[str]:
    """Yields each section's heading and up to `most` of its lines."""
    for section in sections:
        shown = section.lines[:most]
        yield from ("", f"{section.heading}:")
        yield from (f"  {line}" for line in shown)
        rest = max(section.total, len(section.lines)) - len(shown)
        if rest:
            yield f"  and {rest:,} more" if shown else f"  {rest:,} not shown"


def fitted(service: Any, title: str, summary: str, sections: Sequence[Section]) -> tuple[str, str]:
    """Returns the title and the longest body that an Apprise service shows whole."""
    title = _cut(_as_text(title), service.title_maxlen) if service.title_maxlen > 0 else ""
    for most in range(MOST_LINES, -1, -1):
        body = _as_text("\n".join([summary, *as_lines(sections, most)]))
        if _fits(service, title, body):
            return title, body
    # As for an SMS: what there is room for of the summary.
    summary = _as_text(summary)
    room = min(len(summary.encode()), service.body_maxlen)
    while room > _MARKUP and not _fits(service, "", _cut(summary, room)):
        room -= 1
    return "", _cut(summary, room)


def _as_text(text: str) -> str:
    """Keeps a product named "@everyone" from calling a whole chat, with an invisible space after the sign."""
    return _MENTION.sub("\\g<0>\u200b", printable(text))


def _fits(service: Any, title: str, body: str) -> bool:
    """Counts bytes, which is safe whether the service's limit is in bytes or in characters."""
    from apprise import NotifyFormat
    from apprise.conversion import convert_between

    # Text grows where it is escaped, as "&" does in HTML and "." in Markdown.
    wanted = service.resolve_format(NotifyFormat.TEXT)
    sent: str = convert_between(NotifyFormat.TEXT, wanted, f"{title}\n{body}")  # type: ignore[no-untyped-call]
    name = str(service.service_name).lower()
    if name in _MOST_JSON_BYTES and len(json.dumps(sent)) > _MOST_JSON_BYTES[name]:
        return False
    limit: int = min(service.body_maxlen, _MOST_BYTES.get(name, service.body_maxlen))
    return len(sent.encode()) + _MARKUP <= limit


def _cut(text: str, most_bytes: int) -> str:
    if len(text.encode()) <= most_bytes:
        return text
    return text.encode()[: max(0, most_bytes - 3)].decode(errors="ignore") + "..."
