"""Opening a state, in the present format. docs/state.md says what each table holds."""

import time
from contextlib import closing
from pathlib import Path

from crawler.errors import StateError, UsageError
from crawler.store import migrations
from crawler.store.database import Database
from crawler.store.migrations import FORMAT
from crawler.store.sqlite import FILE_NAME, Sqlite

_PATIENCE = 5.0  # for a process that has just died, or another that is upgrading the state


def no_crawl(name: str) -> UsageError:
    return UsageError(f"There is no crawl in {name}. Name another --state, or begin one with: crawl start URL")


def open_database(state: str, create: bool = False) -> Database:
    """`state` is a folder or a PostgreSQL URL. Without `create`, a place with no crawl is left untouched."""
    database = _connect(state, create)
    try:
        if create and "format" not in database.tables():
            with database.transaction():
                _create_tables(database)
        if _format(database) < FORMAT:
            _upgrade(state)
    except BaseException:
        database.close()
        raise
    return database


def _connect(state: str, create: bool) -> Database:
    if state.startswith(("postgresql://", "postgres://")):
        return _connect_to_server(state)
    if "://" in state:
        raise UsageError("--state takes a folder or a postgresql:// URL.")
    folder = Path(state).expanduser()
    if not create and not (folder / FILE_NAME).exists():
        raise no_crawl(state)
    return Sqlite(folder)


def _connect_to_server(url: str) -> Database:
    try:
        from crawler.store.postgres.database import Postgres
    except ImportError:
        raise UsageError("PostgreSQL needs psycopg; in crawl's source folder, run: pip install '.[postgres]'") from None
    return Postgres(url)


def _create_tables(database: Database) -> None:
    tables = database.tables()
    if "format" in tables:  # another process was faster
        return
    if tables:
        raise UsageError(f"{database.name} holds tables that are not a crawl's. Use another --state.")
    for number in range(1, FORMAT + 1):
        migrations.apply(database, number)


def _upgrade(state: str) -> None:
    """Takes each format in a transaction of its own. It holds the crawl's lock, as an older release may be at work."""
    with closing(_connect(state, create=False)) as database:
        end = time.monotonic() + _PATIENCE
        while not database.occupy(alone=True):
            if _format(database) == FORMAT:
                return
            if time.monotonic() > end:
                raise StateError(f"An older release is crawling in {database.name}. Stop it, or let it finish, first.")
        for number in range(_format(database) + 1, FORMAT + 1):
            with database.transaction():
                migrations.apply(database, number)


def _format(database: Database) -> int:
    if "format" not in database.tables():
        raise no_crawl(database.name)
    version = database.query("SELECT max(version) FROM format")[0][0]
    if not isinstance(version, int) or version < 1:
        advice = "Restore it, or use another --state"
        raise StateError(f"The state in {database.name} is damaged (it names no format). {advice}.")
    if version > FORMAT:
        raise StateError(
            f"{database.name} has state format {version}, from a newer crawl; this one reads {FORMAT}. Upgrade crawl."
        )
    return version
