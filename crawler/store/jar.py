"""The crawl's one cookie jar. With one for each worker, a price list could mix currencies."""

from collections.abc import Iterable

from crawler import urls
from crawler.model.cookies import Cookie, cookie_domains
from crawler.store.database import Database
from crawler.store.runs import Run

_MOST_FOR_A_DOMAIN = 100
_MOST_HOSTS_CACHED = 5000
_FIRST_VERSION = 2  # of a run's jar once it is emptied and filled, so that of the user's cookies


class Jar:
    """Owns the stored cookies, and caches each host's until any machine changes one."""

    def __init__(self, database: Database, run: Run) -> None:
        self._database = database
        self._run = run
        self._cache: dict[str, list[Cookie]] = {}
        self._cached_version = -1

    def load(self, for_urls: Iterable[str]) -> None:
        if self._cached_version != self._run.jar_version or len(self._cache) > _MOST_HOSTS_CACHED:
            self._cache, self._cached_version = {}, self._run.jar_version
        if missing := {host: cookie_domains(host) for host in map(urls.host_name, for_urls) if host not in self._cache}:
            by_domain: dict[str, list[Cookie]] = {}
            sql = f"SELECT {', '.join(Cookie._fields)} FROM cookies WHERE domain IN (?)"
            for row in self._database.query(sql, [domain for domains in missing.values() for domain in domains]):
                by_domain.setdefault(row[0], []).append(Cookie(*row))
            for host, domains in missing.items():
                self._cache[host] = [cookie for domain in domains for cookie in by_domain.get(domain, ())]

    def cookies(self, url: str) -> list[Cookie]:
        """Those that the URL's host may get."""
        self.load([url])
        return self._cache[urls.host_name(url)]

    def put(self, cookies: Iterable[Cookie]) -> None:
        latest = {cookie.key: cookie for cookie in cookies}
        if not latest:
            return
        self._run.jar_version += 1
        rows = [(*cookie, self._run.jar_version) for cookie in latest.values()]
        self._database.insert("cookies", [*Cookie._fields, "version"], rows, replace_on=Cookie._fields[:3])
        # Sites that name a new cookie on every page would outgrow any header. The oldest that the site set go first.
        self._database.query(
            """DELETE FROM cookies WHERE (domain, path, name) IN (SELECT domain, path, name FROM (
                SELECT *, row_number() OVER (PARTITION BY domain ORDER BY version <= ? DESC, version DESC) AS place
                FROM cookies WHERE domain IN (?)) AS ranked WHERE place > ? OR expires < ?)""",
            _FIRST_VERSION,
            list({cookie.domain for cookie in latest.values()}),
            _MOST_FOR_A_DOMAIN,
            int(self._database.now()),
        )

    def empty(self) -> None:
        self._database.query("DELETE FROM cookies")
        self._run.jar_version += 1
