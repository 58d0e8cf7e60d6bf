"""Copies one site's part of a state, from either database, into an empty SQLite state."""

from collections import Counter
from collections.abc import Callable, Iterable

from crawler import urls
from crawler.config.settings import Options
from crawler.model.cookies import cookie_domains
from crawler.store import catalogue, pruning, runs
from crawler.store.database import Database
from crawler.store.entry import tally_name
from crawler.store.queries import completeness
from crawler.store.runs import Run

_COPIED_WHOLE = "urls", "families", "fingerprints"  # their rows are named by hashes, which do not tell their site


def copy_site(source: Database, target: Database, site: str, own_options: Callable[[Run], Options]) -> None:
    """Copies the runs that began at the site. `own_options` gives each of them the options that are the site's.

    The caller holds a view of the source, and a transaction on the target.
    """
    tracking = [run for run in runs.every(source) if site in run.sites.names]
    named = [name for (name,) in source.query("SELECT name FROM hosts")]
    hosts = {host for host in named if any(run.sites.of_host(host) == site for run in tracking)} | {site}
    copier = _Copier(source, target, [run.id for run in tracking], hosts)
    copier.copy_runs()
    for run in runs.every(target):
        _keep_to_site(target, run, site, own_options(run))
    pruning.drop_old_pages(target)
    copier.copy_contents()
    for run in runs.every(target)[-1:]:
        if run.has_ended and tracking[-1].sites.are_several:
            runs.set_findings(target, run, completeness.findings(target, run))


class _Copier:
    def __init__(self, source: Database, target: Database, run_ids: list[int], hosts: set[str]) -> None:
        self._source = source
        self._target = target
        self._run_ids = run_ids
        self._hosts = hosts

    def copy_runs(self) -> None:
        hosts = sorted(self._hosts)
        self._copy("runs", "id IN (?)", self._run_ids)
        self._copy("extra_columns", "run IN (?)", self._run_ids)
        self._copy("pages", "run IN (?) AND host IN (?)", self._run_ids, hosts)
        self._copy("hosts", "name IN (?)", hosts)
        self._copy("repeated_texts", "host IN (?)", hosts)
        names = [name for host in hosts for name in (urls.without_port(host), f"www.{urls.without_port(host)}")]
        self._copy("cookies", "domain IN (?)", [domain for name in names for domain in cookie_domains(name)])
        for table in "catalogue", "observed", "listed_in":
            self._copy_by_address(table)
        self._copy("group_keys", "run IN (?)", self._run_ids)
        self._target.query("DELETE FROM group_keys WHERE (run, group_id) NOT IN (SELECT run, group_id FROM observed)")
        for table in _COPIED_WHOLE:
            self._copy(table, "TRUE")

    def copy_contents(self) -> None:
        """Copies the blobs and products that the copied rows refer to."""
        target = self._target
        notes = [feed["notes"] for run in runs.every(target) for feed in run.feeds.values()]
        self._copy_by_id("blobs", notes)
        self._copy_by_id("blobs", (blob for (blob,) in pruning.blobs_of_pages(target, "TRUE")))
        self._copy_by_id("blobs", pruning.observations(target))
        self._copy_by_id("products", (each for (each,) in target.stream("SELECT DISTINCT product_id FROM catalogue")))
        self._copy_by_id("products", pruning.products_of_pages(target))
        for run in runs.every(target):
            catalogue.recount(target, run)
            runs.save(target, run)

    def _copy(self, table: str, condition: str, *parameters: object) -> None:
        columns = self._columns(table)
        rows = self._source.stream(f"SELECT {', '.join(columns)} FROM {table} WHERE {condition}", *parameters)
        for batch in pruning.batches(rows):
            self._target.insert(table, columns, batch)

    def _copy_by_id(self, table: str, ids: Iterable[int]) -> None:
        for batch in pruning.batches(ids):
            self._copy(table, "id IN (?)", batch)

    def _copy_by_address(self, table: str) -> None:
        columns = self._columns(table)
        sql = f"SELECT (SELECT url FROM urls WHERE id = url_id), {', '.join(columns)} FROM {table} WHERE run IN (?)"
        rows = (row[1:] for row in self._source.stream(sql, self._run_ids) if urls.site(row[0]) in self._hosts)
        for batch in pruning.batches(rows):
            self._target.insert(table, columns, batch)

    def _columns(self, table: str) -> list[str]:
        return pruning.columns_of(self._target, table)


def _keep_to_site(target: Database, run: Run, site: str, options: Options) -> None:
    """Makes a run of several sites the run that this site would have had alone."""
    if run.sites.are_several:
        run.feeds = {name: feed for name, feed in run.feeds.items() if run.sites.of(f"https://{name}/") == site}
        run.moved_to = {host: origin for host, origin in run.moved_to.items() if origin == site}
        run.markets = {name: markets for name, markets in run.markets.items() if name == site}
        run.shop_folders = [name for name in run.shop_folders if run.sites.of(f"https://{name}") == site]
        run.unreached = {name: reason for name, reason in run.unreached.items() if name == site}
        sql = "SELECT role, state, kept, count(*) FROM pages WHERE run = ? GROUP BY role, state, kept"
        run.tally = Counter()
        for role, state, kept, number in target.query(sql, run.id):
            run.tally[tally_name(role, state, kept)] += number
        if run.has_ended:
            run.state = "limited" if run.unfinished else "finished"
        runs.set_findings(target, run, [])
        runs.save(target, run)
    runs.set_options(target, run, options)
    if not run.got_a_page:
        runs.delete(target, run)
