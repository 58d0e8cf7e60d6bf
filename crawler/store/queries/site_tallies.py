"""Counts a run's URLs site by site, for the judgements that must not depend on a site's neighbours."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from crawler.store.database import Database
from crawler.store.entry import CLICK, tally_name
from crawler.store.presence import SEEN
from crawler.store.runs import Run


@dataclass
class SiteTally:
    """One site's part of a run's tally."""

    hosts: set[str] = field(default_factory=set)
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def pages_read(self) -> int:
        return self.counts["page ok"] + self.counts["page kept"]

    @property
    def fetched(self) -> int:
        return self.counts["page ok"] + self.counts["page redirect"] + self.counts["page failed"]

    @property
    def failed(self) -> int:
        return self.counts["page failed"]

    @property
    def unfinished(self) -> int:
        return sum(count for name, count in self.counts.items() if name.endswith(" queued"))


def by_site(database: Database, run: Run) -> defaultdict[str, SiteTally]:
    """Returns each site's tally as of the last flush. For a run of several sites it reads every page's row."""
    tallies = defaultdict[str, SiteTally](SiteTally)
    sites = run.sites
    if not sites.are_several:
        hosts = {name for (name,) in database.query("SELECT name FROM hosts") if sites.of_host(name) in sites.names}
        tallies[sites.names[0]] = SiteTally(hosts, run.tally.copy())
        return tallies
    sql = "SELECT host, role, state, kept, count(*) FROM pages WHERE run = ? GROUP BY host, role, state, kept"
    for host, role, state, kept, number in database.query(sql, run.id):
        tally = tallies[sites.of_host(host)]
        tally.hosts.add(host)
        tally.counts[tally_name(role, state, kept)] += number
    return tallies


def count_products(database: Database, run: Run, hosts: list[str]) -> int:
    """Returns how many products the run has seen at these hosts, variants aside."""
    sql = f"""SELECT count(DISTINCT group_id) FROM catalogue
        JOIN pages ON pages.run = catalogue.run AND pages.url_id = seen_on
        WHERE catalogue.run = ? AND carried = {SEEN} AND host IN (?)"""
    return int(database.query(sql, run.id, hosts)[0][0]) if hosts else 0


def first_problems(database: Database, run: Run) -> dict[str, str]:
    """Returns for each site the reason that best explains why it gave no page: that of a start URL, if one has any."""
    sql = f"""SELECT host, reason FROM pages WHERE run = ? AND role = 'page' AND state IN ('failed', 'skipped')
        ORDER BY distance < {CLICK} AND cause <> 'products-only', state = 'failed', id DESC"""
    return {run.sites.of_host(host): reason for host, reason in database.stream(sql, run.id)}


def count_tiles_without_product(database: Database, run: Run, hosts: list[str]) -> int:
    """Returns how many pages that a listing or a sitemap named as a product's were read, and gave none."""
    sql = """SELECT count(*) FROM pages
        WHERE run = ? AND host IN (?) AND promising = 1 AND state = 'ok' AND products IS NULL"""
    return int(database.query(sql, run.id, hosts)[0][0]) if hosts else 0
