"""The settings of a run, with their defaults. A name here is an option's name and a config key."""

import dataclasses
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from crawler import __version__
from crawler.packing import fingerprint

Options = dict[str, Any]  # the settings that someone gave, checked, in a form that JSON can hold

DEFAULT_DELAY = 1.0

# One machine's own resources: `crawl join` takes these, and nothing else, from its command line.
LOCAL = frozenset({"workers", "proxy", "cacert", "browser", "no_sandbox", "hooks", "csv", "xlsx", "max_time"})
# These describe one recrawl, and the next does not inherit them.
ONE_RUN = frozenset({"stale_after", "products_only"})
LOGGING = frozenset({"verbose", "quiet", "log_file"})


@dataclass(frozen=True)
class Settings:
    url: list[str] = dataclasses.field(default_factory=list)

    delay: float | None = None
    rate: float | None = None
    concurrency: int = 8
    hosts: dict[str, dict[str, float]] = dataclasses.field(default_factory=dict)
    workers: int | None = None

    max_pages: int | None = None
    max_depth: int | None = None
    max_time: float | None = None
    include: list[str] = dataclasses.field(default_factory=list)
    exclude: list[str] = dataclasses.field(default_factory=list)
    collect: list[str] = dataclasses.field(default_factory=list)
    follow: list[str] = dataclasses.field(default_factory=list)
    subdomains: bool = False
    allow_host: list[str] = dataclasses.field(default_factory=list)
    ignore_robots: bool = False
    no_sitemaps: bool = False
    no_feeds: bool = False
    catalogue: bool = False
    category: bool = False
    order: str = "products"

    timeout: float = 30.0
    retries: int = 3
    max_size: int = 20 * 2**20
    user_agent: str = f"crawl/{__version__} (a web crawler that obeys robots.txt)"
    header: list[str] = dataclasses.field(default_factory=list)
    cookie: list[str] = dataclasses.field(default_factory=list)
    cookie_file: str | None = None
    auth: str | None = None
    proxy: str | None = None
    cacert: str | None = None
    insecure: bool = False

    field: dict[str, str] = dataclasses.field(default_factory=dict)
    currency: str | None = None
    render: str = "never"
    wait_for: str | None = None
    browser: str | None = None
    no_sandbox: bool = False
    hooks: str | None = None
    hooks_digest: int | None = None  # of the file's text; not an option
    keep_html: bool = False
    csv: str | None = None
    xlsx: str | None = None

    stale_after: float | None = None
    products_only: bool = False

    check: bool = False  # assets are requested too; set by `crawl check`
    external: bool = False
    fragments: bool = False
    ignore: list[str] = dataclasses.field(default_factory=list)

    def __post_init__(self) -> None:
        if self.category:
            object.__setattr__(self, "catalogue", True)

    @property
    def reading(self) -> tuple[object, ...]:
        """The settings that decide what a page gives: how it is read, and whom the site takes us for."""
        visitor = self.cookie, self.cookie_file, self.header, self.auth
        return self.field, self.collect, self.hooks_digest, self.render, self.wait_for, self.currency, *visitor

    @cached_property
    def reader(self) -> int:
        """Stands for all that decides what a page yields. A page read by another reader must be read again."""
        return fingerprint(repr((_code(), self.reading, self.keep_html, self.fragments))) >> 32


@cache
def _code() -> int:
    """Stands for this installation. One from a clone may read pages differently under the same version number."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return fingerprint(b"".join([__version__.encode(), *map(Path.read_bytes, sources)]))


def merged(saved: Options, given: Options) -> Options:
    """`given` replaces `saved`, and a delay and a rate replace each other."""
    replaced = {"delay", "rate"} if given.keys() & {"delay", "rate"} else set()
    return {name: value for name, value in saved.items() if name not in replaced} | given


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
