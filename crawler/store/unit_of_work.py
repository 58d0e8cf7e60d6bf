"""All that a writing transaction works on."""

from collections.abc import Iterator
from contextlib import contextmanager

from crawler.store import runs
from crawler.store.database import Database
from crawler.store.entry import Entry
from crawler.store.frontier import Frontier
from crawler.store.hosts import Hosts
from crawler.store.jar import Jar
from crawler.store.runs import Run
from crawler.store.sayings import Sayings
from crawler.store.shapes import Shapes


class UnitOfWork:
    def __init__(self, database: Database, run: Run) -> None:
        self.database = database
        self.run = run
        self.frontier = Frontier(database, run)
        self.hosts = Hosts(database)
        self.shapes = Shapes(database)
        self.sayings = Sayings(database)
        self.jar = Jar(database, run)
        self.now = database.now()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Pages, links, products, cookies, budgets and pace commit together, and that is the whole checkpoint."""
        try:
            with self.database.transaction():
                self.now = self.database.now()
                runs.refresh(self.database, self.run)
                yield
                self.flush()
        finally:
            self.frontier.forget()
            self.hosts.forget()
            self.shapes.forget()
            self.sayings.forget()

    def flush(self) -> None:
        self.frontier.flush()
        self.hosts.flush()
        self.shapes.flush()
        self.sayings.flush()
        runs.save(self.database, self.run)

    def queue(self, entry: Entry) -> None:
        entry.queue()
        host = self.hosts[entry.host]
        host.ready = not host.health.given_up
