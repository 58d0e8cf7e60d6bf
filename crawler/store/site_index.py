"""Tells the sites of a catalogue's rows apart in SQL, so that runs are compared site by site."""

from collections.abc import Iterator

from crawler import urls
from crawler.catalogue import shops
from crawler.policy.sites import Sites
from crawler.store import runs
from crawler.store.database import Database, Row
from crawler.store.presence import HAS_LEFT, SEEN
from crawler.store.runs import Run
from crawler.store.scratch import spill


def site_of(column: str) -> str:
    """Returns SQL for the number that the latest `SiteIndex` has given to the site of the URL in that column."""
    return f"coalesce((SELECT site FROM sited WHERE sited.address = {column}), 0)"


class SiteIndex:
    """The sites of a run and of those before it. It lasts until the next one is made on the same connection.

    Earlier rows are seen as the run sees them, so a shop that has moved to another host is still one site. A shop in a
    folder of its own is a site apart from the other shops of its host.
    """

    def __init__(self, database: Database, run: Run, earlier: Run) -> None:
        """It covers the rows of both runs, and those of all products that have ever been removed."""
        self._run = run
        self._history = runs.all_ended_before(database, run)
        self._sites = Sites(run.settings, self._former_hosts() | run.moved_to)
        self._folders = self._shop_folders(database)
        self._ever = {site for each in self._history for site in self._tracked_in(each)}
        self.tracked = self._tracked_in(run)
        self.names = list(self.tracked)  # by number
        self._numbers = {name: number for number, name in enumerate(self.names)}
        rows = self._numbered(database, earlier) if len(self._ever | {*self.tracked}) > 1 else ()
        spill(database, "sited", {"address": "BIGINT PRIMARY KEY", "site": "INTEGER"}, rows)

    def of(self, url: str) -> str:
        return shops.folder_of(self._folders, url) or self._sites.of(url)

    def number(self, site: str) -> int:
        if site not in self._numbers:
            self._numbers[site] = len(self.names)
            self.names.append(site)
        return self._numbers[site]

    def dropped(self) -> list[int]:
        """Returns the sites that earlier runs tracked, and this one does not."""
        return [self.number(site) for site in sorted(self._ever - self.tracked.keys())]

    def added_since(self, earlier: Run) -> list[int]:
        """Returns the sites that had not been read to the end by that run, so that no product is new there."""
        unread, added = set(self.tracked), set()
        for run in reversed([each for each in self._history if each.id <= earlier.id]):
            tracked = self._tracked_in(run)
            added |= unread - tracked.keys()
            unread = {site for site in unread - added if tracked[site] in run.unreached}
        return [self.number(site) for site in sorted(added | unread)]

    def _tracked_in(self, run: Run) -> dict[str, str]:
        """Returns the sites that a run began at, each with that run's own name for it."""
        starts = [*run.settings.url, *(f"https://{host}/" for host in run.moved_to)]
        return {self.of(url): run.sites.of(url) for url in starts}

    def _former_hosts(self) -> dict[str, str]:
        hosts: dict[str, str] = {}
        for run in self._history:
            hosts |= {name: self._run.sites.of_host(name) for name in run.sites.names}
            hosts |= {host: hosts[site] for host, site in run.moved_to.items()}
        return hosts

    def _shop_folders(self, database: Database) -> set[str]:
        """Returns such as "shop.example/tea/", for hosts with several shops.

        One that the run has reached only from a start URL above it has become a part of that site.
        """
        folders = set()
        for run in *self._history, self._run:
            folders |= {name for name in run.feeds if "/" in name and _has_neighbour(run, name)}
            folders.update(run.shop_folders)
        earlier = folders.difference(self._run.feeds, self._run.shop_folders)
        if left := {folder for folder in earlier if _is_below_starts(self._run, folder)}:
            sql = f"SELECT url FROM urls WHERE id IN (SELECT url_id FROM catalogue WHERE run = ? AND carried = {SEEN})"
            folders -= left & {shops.folder_of(folders, url) for (url,) in database.stream(sql, self._run.id)}
        return folders

    def _numbered(self, database: Database, earlier: Run) -> Iterator[Row]:
        sql = f"""SELECT id, url FROM urls WHERE id IN (
            SELECT url_id FROM catalogue WHERE run IN (?) UNION SELECT url_id FROM catalogue WHERE {HAS_LEFT})"""
        for url_id, url in database.stream(sql, [self._run.id, earlier.id]):
            yield url_id, self.number(self.of(url))


def _is_below_starts(run: Run, folder: str) -> bool:
    starts = [urls.key(url).rstrip("/") + "/" for url in run.settings.url]
    return any(map(folder.startswith, starts)) and not any(start.startswith(folder) for start in starts)


def _has_neighbour(run: Run, folder: str) -> bool:
    """Has the host of a feed's folder another feed, or start URLs both inside that folder and in another?"""
    host = folder.partition("/")[0]
    if sum(name.partition("/")[0] == host for name in run.feeds) > 1:
        return True
    starts = [urls.key(url).rstrip("/") + "/" for url in run.settings.url if urls.site(url) == host]
    has_own_start = any(start.startswith(folder) for start in starts)
    return has_own_start and any(not start.startswith(folder) and not folder.startswith(start) for start in starts)
