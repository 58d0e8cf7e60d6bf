"""The table of options. One entry gives a setting its flag, help, check, default and traits."""

# ruff: noqa: RUF009 (`Group.add` returns a dataclass field)

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

from crawler import __version__, urls
from crawler.config import checks
from crawler.config.option_table import Group, Trait, internal
from crawler.config.reading_code import code_version
from crawler.packing import fingerprint

Options = dict[str, Any]  # the settings that someone gave, checked, by stored name, in a form that JSON can hold

DEFAULT_DELAY = 1.0

_GROUPS = (
    START := Group("Options"),
    FILES := Group("Options"),
    PACE := Group("Pace"),
    PRODUCTS := Group("What to visit"),
    SCOPE := Group("What to visit"),
    RETRIES := Group("Requests"),
    REQUESTS := Group("Requests"),
    FIELDS := Group("Reading pages"),
    COLLECT := Group("Reading pages"),
    PAGES := Group("Reading pages"),
    RENDERING := Group("Reading pages"),
    REVISITING := Group("Later runs"),
    CHECKING := Group("What to check"),
    MESSAGES := Group("Messages"),
)


@dataclass(frozen=True)
class Settings:
    """The settings of a run: the options that were given, and the defaults of the rest."""

    url: list[str] = START.add("--url", "", checks.each(checks.start_url), default=[])

    csv: str | None = FILES.add(
        "--csv FILE",
        "Export the products when the run ends. A recrawl writes the file again.",
        checks.path,
        Trait.LOCAL,
    )
    xlsx: str | None = FILES.add("--xlsx FILE", "The same, as an Excel workbook.", checks.path, Trait.LOCAL)
    # The "file" that start URLs were read from, and those "beside" them. A recrawl reads it again.
    url_list: dict[str, Any] | None = internal("url_list", None)
    other_files: dict[str, str] | None = internal("other_files", None)  # by option, such as config; never saved

    delay: float | None = PACE.add(
        "--delay S",
        f"Least seconds from a host's answer to the next request. 0 lets requests overlap. Default: {DEFAULT_DELAY:g}.",
        checks.delay,
    )
    rate: float | None = PACE.add(
        "--rate N", "In place of --delay: at most N requests a second to one host, which may overlap.", checks.rate
    )
    concurrency: int = PACE.add(
        "--concurrency N", "Most requests in flight to one host.", checks.whole(1, 1024), default=8
    )
    hosts: dict[str, dict[str, Any]] = PACE.add("--hosts", "", checks.hosts, default={})
    workers: int | None = PACE.add(
        "--workers N", "Fetch/parse processes. Default: one for each CPU, up to 8.", checks.whole(1, 128), Trait.LOCAL
    )

    catalogue: bool = PRODUCTS.switch(
        "--catalogue --catalog",
        "Send only the requests that the products need. Such a run is no map of the site.",
        Trait.JUDGES,
    )
    category: bool = PRODUCTS.switch(
        "--category", "The start URLs are category pages: only their products. Implies --catalogue.", Trait.JUDGES
    )
    no_feeds: bool = PRODUCTS.switch("--no-feeds", "Do not read the product feed of a shop that has one.", Trait.JUDGES)

    max_pages: int | None = SCOPE.add("--max-pages N", "Stop after this many pages in the whole run.", checks.whole(1))
    max_depth: int | None = SCOPE.add(
        "--max-depth N", "Stay within this many clicks of the start, which is 0.", checks.whole(0), Trait.JUDGES
    )
    max_time: float | None = SCOPE.add(
        "--max-time T", "Stop after this long, such as 90m.", checks.duration, Trait.LOCAL
    )
    include: list[str] = SCOPE.add(
        "--include RE...",
        "Visit only URLs that match this regular expression.",
        checks.patterns,
        Trait.JUDGES,
        default=[],
    )
    exclude: list[str] = SCOPE.add(
        "--exclude RE...", "Skip URLs that match.", checks.patterns, Trait.JUDGES, default=[]
    )
    follow: list[str] = SCOPE.add(
        "--follow RE...",
        "Visit these even if they look like a trap, an action or a file.",
        checks.patterns,
        Trait.JUDGES,
        default=[],
    )
    subdomains: bool = SCOPE.switch("--subdomains", "Take subdomains as part of the site.", Trait.WIDENS)
    allow_host: list[str] = SCOPE.add(
        "--allow-host H...", "Take this host as part of the site.", checks.each(checks.host), Trait.WIDENS, default=[]
    )
    order: str = SCOPE.add(
        "--order NAME",
        "What goes first: products, breadth (as in a check) or depth.",
        checks.one_of("products", "breadth", "depth"),
        Trait.JUDGES,
        default="products",
    )
    ignore_robots: bool = SCOPE.switch(
        "--ignore-robots", "Disregard robots.txt. Only with the site owner's consent.", Trait.JUDGES
    )
    no_sitemaps: bool = SCOPE.switch("--no-sitemaps", "Find pages by links alone.")

    retries: int = RETRIES.add(
        "--retries N", "Further tries after a transient failure.", checks.whole(0, 100), default=3
    )
    timeout: float = REQUESTS.add(
        "--timeout S", "Most seconds for a whole request, to its last byte.", checks.duration, default=30
    )
    max_size: int = REQUESTS.add("--max-size N", "Largest page to read, once decompressed.", checks.size, default="20M")
    user_agent: str = REQUESTS.add(
        "--user-agent TEXT",
        "How the crawler names itself.",
        checks.user_agent,
        default=f"crawl/{__version__} (a web crawler that obeys robots.txt)",
    )
    header: list[str] = REQUESTS.add(
        "-H --header TEXT...", "A header, as 'Name: value'.", checks.headers, Trait.READS, default=[]
    )
    cookie: list[str] = REQUESTS.add(
        "--cookie K=V...", "A cookie for the site.", checks.cookies, Trait.READS, default=[]
    )
    cookie_file: str | None = REQUESTS.add(
        "--cookie-file FILE", "Cookies exported from a browser: cookies.txt or JSON.", checks.path, Trait.READS
    )
    auth: str | None = REQUESTS.add("--auth USER:PASSWORD", "HTTP basic authentication.", checks.login, Trait.READS)
    proxy: str | None = REQUESTS.add(
        "--proxy URL", "An HTTP proxy. Default: $HTTPS_PROXY and its kin.", checks.proxy, Trait.LOCAL
    )
    cacert: str | None = REQUESTS.add("--cacert FILE", "Trust these certificates.", checks.path, Trait.LOCAL)
    insecure: bool = REQUESTS.switch("-k --insecure", "Do not verify certificates.")

    field: dict[str, str] = FIELDS.add(
        "--field NAME=CSS...",
        "Fill or add a column. CSS@attr reads an attribute, and label:TEXT the value beside that label.",
        checks.fields,
        Trait.READS,
        default={},
    )
    currency: str | None = FIELDS.add(
        "--currency CODE",
        "The currency, such as EUR, of prices whose page does not settle it.",
        checks.currency,
        Trait.READS,
    )
    collect: list[str] = COLLECT.add(
        "--collect RE...", "Read products only from URLs that match.", checks.patterns, Trait.READS, default=[]
    )
    hooks: str | None = PAGES.add(
        "--hooks FILE.py",
        "Your own should_visit, should_collect, collect, priority or fetch.",
        checks.path,
        Trait.LOCAL,
    )
    hooks_digest: int | None = internal("hooks_digest", None)  # of the file's text; it reads and judges
    keep_html: bool = PAGES.switch("--keep-html", "Store the pages themselves.", Trait.STORES)

    render: str = RENDERING.add(
        "--render WHEN",
        "Run pages in Chromium: never, auto or always.",
        checks.one_of("never", "auto", "always"),
        Trait.READS,
        default="never",
    )
    wait_for: str | None = RENDERING.add(
        "--wait-for CSS", "When rendering, wait until this is on the page.", checks.string, Trait.READS
    )
    browser: str | None = RENDERING.add(
        "--browser FILE",
        "The Chromium to use. Default: the one on PATH, else Playwright's own.",
        checks.string,
        Trait.LOCAL,
    )
    no_sandbox: bool = RENDERING.switch(
        "--no-sandbox",
        "Run Chromium without its sandbox, where that cannot start. Only for sites that you trust.",
        Trait.LOCAL,
    )

    stale_after: float | None = REVISITING.add(
        "--stale-after T",
        "Keep pages visited more recently than this, such as 7d, without a request.",
        checks.duration,
        Trait.ONE_RUN,
    )
    quick: bool = REVISITING.switch(
        "--quick",
        "Read the listings, and only the product pages that may have changed. Implies --catalogue.",
        Trait.ONE_RUN,
        Trait.JUDGES,
    )
    products_only: bool = REVISITING.switch(
        "--products-only", "Revisit just the known product pages.", Trait.ONE_RUN, Trait.JUDGES
    )

    check: bool = internal("check", False)  # the run checks links, so it requests assets too
    external: bool = CHECKING.switch("--external", "Links to other sites too, each once.", Trait.WIDENS)
    fragments: bool = CHECKING.switch("--fragments", "That each #fragment names a place in its page.", Trait.STORES)
    ignore: list[str] = CHECKING.add(
        "--ignore RE...", "Neither request nor list targets that match.", checks.patterns, Trait.JUDGES, default=[]
    )

    def __post_init__(self) -> None:
        if self.category or self.quick:
            object.__setattr__(self, "catalogue", True)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """Returns the settings for checked or stored options. Raises TypeError for a name that is not known."""
        return cls(**{_FIELD_NAMES.get(name, name): value for name, value in options.items()})

    def value(self, name: str) -> Any:
        """Returns a setting by its stored name."""
        return getattr(self, _FIELD_NAMES[name])

    def for_host(self, site: str, *names: str) -> dict[str, Any]:
        """Returns those of `names` that the hosts table gives a site. A host without a port means all its ports."""
        for host in site, urls.without_port(site):
            own = self.hosts.get(host, {})
            if found := {name: own[name] for name in names if name in own}:
                return found
        return {}

    def has_cookies(self, site: str) -> bool:
        """Says whether the user gave cookies that the site may get, and so may be logged in there."""
        return bool(self.cookie or self.cookie_file or self.for_host(site, "cookie"))

    @property
    def logins(self) -> dict[str, dict[str, Any]]:
        """The password, cookies and headers of each host to which the hosts table gives any."""
        found = {host: self.for_host(host, *checks.HOST_LOGIN) for host in sorted(self.hosts)}
        return {host: login for host, login in found.items() if login}

    @property
    def reading(self) -> tuple[object, ...]:
        """The settings that decide which products a page gives."""
        return *map(self.value, sorted(_READING)), self.logins

    def reading_at(self, site: str) -> tuple[object, ...]:
        """Returns the part of `reading` that concerns one site, as another's login does not."""
        return *map(self.value, sorted(_READING)), self.for_host(site, *checks.HOST_LOGIN)

    @cached_property
    def reader(self) -> int:
        """A number for the code and settings that decide what a page yields. If it changes, pages are read again."""
        # Defaults are left out, so that a release with one more option costs nobody a crawl.
        names, default = sorted(_READING | _having(Trait.STORES)), Settings()
        chosen = {name: self.value(name) for name in names if self.value(name) != default.value(name)}
        return fingerprint(repr((code_version(), chosen, self.logins))) >> 32


# These may stand in a config file too, but are not saved with a run.
START.add("--input FILE", "Start URLs: one on each line, or a column of a CSV or XLSX file.", checks.path)
MESSAGES.switch("-v --verbose", "A line for each page fetched.")
MESSAGES.switch("-q --quiet", "Errors only.")
MESSAGES.add("--log-file FILE", "Add a line for each page and message to this file.", checks.path)

OPTIONS = {option.names[0]: option for group in _GROUPS for option in group.options}
_FIELD_NAMES = {field.metadata["name"]: field.name for field in fields(Settings)}


def _having(trait: Trait) -> frozenset[str]:
    return frozenset(name for name, option in OPTIONS.items() if trait in option.traits)


LOCAL = _having(Trait.LOCAL)
ONE_RUN = _having(Trait.ONE_RUN)
WIDENING = _having(Trait.WIDENS)
JUDGING = _having(Trait.JUDGES) | WIDENING | {"hooks_digest"}
LOGGING = frozenset(option.names[0] for option in MESSAGES.options)
_READING = _having(Trait.READS) | {"hooks_digest"}


def merged(saved: Options, given: Options) -> Options:
    """Returns `saved` with `given` over it. A delay and a rate replace each other, and start URLs their list."""
    replaced = {"delay", "rate"} if given.keys() & {"delay", "rate"} else set()
    if "url" in given:
        replaced.add("url_list")
    return {name: value for name, value in saved.items() if name not in replaced} | given
