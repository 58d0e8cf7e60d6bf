"""Runs. A recrawl is a new one, and a resume continues one."""

import json
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from crawler import urls
from crawler.config.reading_code import code_version
from crawler.config.settings import Options, Settings
from crawler.errors import StateError, UsageError
from crawler.model.products import FeedProgress
from crawler.model.status import Finding
from crawler.notices import Action
from crawler.policy.run_policy import RunPolicy
from crawler.policy.sites import Sites
from crawler.store.database import Database, Row

PRODUCT_COUNTS = "products", "with price", "with identifier", "with category", "doubts"  # in a run's tally
READ_OTHERWISE = "read otherwise"  # likewise: pages from before a resume changed how pages are read

LONGEST_LISTING = "longest listing"  # likewise: the most products that a listing has stated
LEFT_UNREACHED = "left unreached"  # likewise: the URLs that are still queued at the sites in `unreached`
STOCK_UNCHECKED = "stock unchecked"  # likewise: rows that --quick kept by tiles which do not show stock
PLANNED_SITES = "planned sites"  # likewise: those that are crawled by the route of an earlier run
CRAWL_DELAY = "crawl delay"  # likewise: the longest that a site asked for in the run before, in milliseconds
MIXED_CODE = 0  # the reading_code of a run whose pages were read by several releases
_CHANGING = ["state", "moved_to", "tally", "jar_version", "ended_at", "markets", "feeds", "unreached", "shop_folders"]
_COLUMNS = ["id", "options", "started_at", "reading_code", "findings", *_CHANGING]
_AS_JSON = frozenset({"options", "moved_to", "tally", "markets", "feeds", "findings", "unreached", "shop_folders"})
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM runs"


@dataclass
class Run:
    """One pass over the site, with its settings and its running counts."""

    id: int
    state: str  # open, limited, finished or abandoned
    options: Options
    moved_to: dict[str, str]  # each host that a start URL redirected to, with that start URL's site
    tally: Counter[str]  # kept up with every change, so that nothing has to be counted to show progress
    jar_version: int
    started_at: int
    ended_at: int | None
    reading_code: int | None  # stands for the code that read its pages; None in a run of format 1
    markets: dict[str, list[str]]  # by site: the user's, as its start pages name them
    feeds: dict[str, FeedProgress]  # by site
    findings: list[Finding]  # as of its end
    unreached: dict[str, str]  # likewise: the sites that were given up or gave no page, each with the reason
    shop_folders: list[str]  # of the shops without a feed that share their host, such as "mall.example/tea/"
    _sites: Sites | None = field(default=None, init=False, repr=False, compare=False)

    @cached_property
    def settings(self) -> Settings:
        return Settings.of(self.options)

    @cached_property
    def policy(self) -> RunPolicy:
        return RunPolicy.of(self.settings)

    @property
    def sites(self) -> Sites:
        if self._sites is None or self._sites.moved_to != self.moved_to:
            self._sites = Sites(self.settings, self.moved_to)
        return self._sites

    def markets_of(self, url: str) -> list[str]:
        """Returns the user's markets at the URL's site. There are none until its start page has been read."""
        return self.markets.get(self.sites.of(url), [])

    def longest_listing(self, site: str) -> int:
        """Returns the most products that one of a site's listings has stated."""
        return self.tally[f"{site}: {LONGEST_LISTING}"]

    def note_listing(self, site: str, stated: int) -> None:
        """Also keeps the sum for all sites, which tells how many products are yet to come."""
        growth = max(0, stated - self.longest_listing(site))
        self.tally.update({f"{site}: {LONGEST_LISTING}": growth, LONGEST_LISTING: growth})

    @property
    def fetched(self) -> int:
        return self.tally["page ok"] + self.tally["page redirect"] + self.tally["page failed"]

    @property
    def unfinished(self) -> int:
        return sum(count for name, count in self.tally.items() if name.endswith(" queued"))

    @property
    def is_at_limit(self) -> bool:
        return self.settings.max_pages is not None and self.fetched >= self.settings.max_pages

    @property
    def is_cut_short(self) -> bool:
        """Has it ended at --max-pages or --max-time, and not only for want of some sites?"""
        return self.state == "limited" and self.unfinished > self.tally[LEFT_UNREACHED]

    @property
    def has_ended(self) -> bool:
        return self.state in ("finished", "limited")

    @property
    def pages_read(self) -> int:
        return self.tally["page ok"] + self.tally["page kept"]

    @property
    def got_a_page(self) -> bool:
        return self.pages_read > 0

    def meant_url(self, typed: str) -> str:
        """The URL that someone means, who may give just a path on the run's site."""
        is_path = typed.startswith("/") and not typed.startswith("//")
        return urls.from_user(urls.origin(self.settings.url[0]) + typed if is_path else typed)


def no_crawl(name: str) -> UsageError:
    return UsageError("state.no_crawl", state=name, then=Action("start", "URL"))


def _run(row: Row) -> Run:
    try:
        run = Run(**_values(_COLUMNS, row))
        run.findings = [Finding(*each) for each in run.findings]
        Settings.of(run.options)
    except (ValueError, TypeError):
        raise StateError("state.damaged_run", run=row[0]) from None
    return run


def _values(columns: list[str], row: Row) -> dict[str, Any]:
    values = {name: json.loads(value) if name in _AS_JSON else value for name, value in zip(columns, row, strict=True)}
    return values | {"tally": Counter(values["tally"])}


def every(database: Database) -> list[Run]:
    """Oldest first."""
    return [_run(row) for row in database.query(f"{_SELECT} ORDER BY id")]


def latest(database: Database) -> Run:
    rows = database.query(f"{_SELECT} ORDER BY id DESC LIMIT 1")
    if not rows:
        raise no_crawl(database.name)
    return _run(rows[0])


def numbered(database: Database, number: int) -> Run:
    last = latest(database)
    rows = database.query(f"{_SELECT} WHERE id = ?", number) if 0 < number <= last.id else []
    if not rows:
        raise UsageError("state.no_such_run", run=number, state=database.name, latest=last.id)
    return _run(rows[0])


def of_products(database: Database) -> list[Run]:
    """Returns the runs that tell of the products, oldest first. A link check does only in a state of its own."""
    found = every(database)
    return [run for run in found if not run.settings.check] or found


def all_ended_before(database: Database, run: Run) -> list[Run]:
    """Returns the runs that ended before this one, oldest first. Link checks and crawls each have their own."""
    ended = [each for each in every(database) if each.has_ended and each.id < run.id]
    return [each for each in ended if each.settings.check == run.settings.check]


def ended_before(database: Database, run: Run) -> Run | None:
    """Returns the run that this one is compared with, the last of `all_ended_before`."""
    sql = f"{_SELECT} WHERE id < ? AND state IN ('finished', 'limited') ORDER BY id DESC LIMIT 1"
    earlier: Run | None = run
    while earlier:
        earlier = next(map(_run, database.query(sql, earlier.id)), None)
        if earlier and earlier.settings.check == run.settings.check:
            break
    return earlier


def create(database: Database, options: Options) -> Run:
    database.query(
        """INSERT INTO runs (id, state, options, moved_to, markets, tally, jar_version, started_at, reading_code)
        SELECT coalesce(max(id), 0) + 1, 'open', ?, '{}', '{}', '{}', 0, ?, ? FROM runs""",
        *(json.dumps(options), int(database.now()), code_version()),
    )
    return latest(database)


def refresh(database: Database, run: Run) -> None:
    """Reads again what another machine may have changed."""
    vars(run).update(
        _values(_CHANGING, database.query(f"SELECT {', '.join(_CHANGING)} FROM runs WHERE id = ?", run.id)[0])
    )


def save(database: Database, run: Run) -> None:
    values = [json.dumps(getattr(run, name)) if name in _AS_JSON else getattr(run, name) for name in _CHANGING]
    database.query(f"UPDATE runs SET {' = ?, '.join(_CHANGING)} = ? WHERE id = ?", *values, run.id)


def set_reading_code(database: Database, run: Run, code: int) -> None:
    run.reading_code = code
    database.query("UPDATE runs SET reading_code = ? WHERE id = ?", code, run.id)


def set_findings(database: Database, run: Run, found: list[Finding]) -> None:
    run.findings = found
    database.query("UPDATE runs SET findings = ? WHERE id = ?", json.dumps(found), run.id)


def are_read_alike(one: Run, other: Run) -> bool:
    """Did one release's code read the pages of both?"""
    return one.reading_code == other.reading_code != MIXED_CODE


def set_options(database: Database, run: Run, options: Options) -> Run:
    database.query("UPDATE runs SET options = ? WHERE id = ?", json.dumps(options), run.id)
    return numbered(database, run.id)


def has_stored_pages(database: Database, run: Run) -> bool:
    return bool(database.query("SELECT 1 FROM pages WHERE run = ? AND body IS NOT NULL LIMIT 1", run.id))


def drop_products(database: Database, run: Run) -> None:
    for table in "catalogue", "extra_columns", "observed", "group_keys":
        database.query(f"DELETE FROM {table} WHERE run = ?", run.id)
    for name in *PRODUCT_COUNTS, READ_OTHERWISE:
        del run.tally[name]


def delete(database: Database, run: Run) -> None:
    drop_products(database, run)
    database.query("DELETE FROM pages WHERE run = ?", run.id)
    database.query("DELETE FROM runs WHERE id = ?", run.id)
