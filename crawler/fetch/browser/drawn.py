"""What goes to the browser with a page, and what comes back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from crawler.fetch.http import Reply
from crawler.model.cookies import Cookie
from crawler.model.tasks import Problem

# A shell that has got more of these has drawn more than its menus and a spinner.
LANDMARKS = ":is(a[href], h1:not(:empty)):not(header a, nav *, footer *, aside *)"


class Tiles(NamedTuple):
    """What a drawn page shows as a listing."""

    hrefs: list[str]
    may_grow: bool  # it gives no address for a next page, and does not say that these are all


class LoadMore(NamedTuple):
    """How to get the rest of a listing."""

    read: Callable[[bytes], Tiles]  # from the page's HTML
    pattern: str  # for the text of the control to press
    pause: float  # between two requests to the shop


@dataclass
class Rendering:
    """A page as its scripts have drawn it, or why they have not."""

    html: bytes = b""  # in UTF-8
    redirect: str | None = None
    cookies: list[Cookie] = field(default_factory=list)
    problem: Problem | None = None
    missed_selector: bool = False  # that of --wait-for never came
    unanswered: dict[str, Reply] = field(default_factory=dict)  # scripts and data that the page asked for in vain
    landmarks: int = 0
    stopped_short: str | None = None  # why a listing that was still growing was left

    def in_place_of(self, sent: Reply) -> Reply:
        """Without validators: the data may change while the shell stays the same."""
        headers = {name: value for name, value in sent.headers.items() if name not in ("etag", "last-modified")}
        headers["content-type"] = f"{sent.media_type or 'text/html'}; charset=utf-8"
        return replace(sent, headers=headers, body=self.html)
