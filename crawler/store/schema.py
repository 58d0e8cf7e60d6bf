"""The tables, and opening a state. docs/state.md says what each table holds."""

from pathlib import Path

from crawler.errors import StateError, UsageError
from crawler.model import PRODUCT_FIELDS
from crawler.store.database import Database
from crawler.store.sqlite import FILE_NAME, Sqlite

FORMAT = 1

# In SQLite a {rowid} key orders the table itself, while a BIGINT key leaves large rows appended in order of arrival.
_SCHEMA = """
CREATE TABLE format (version INTEGER NOT NULL);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('open', 'limited', 'finished', 'abandoned')),
    options TEXT NOT NULL, moved_to TEXT NOT NULL, tally TEXT NOT NULL, jar_version BIGINT NOT NULL,
    started_at BIGINT NOT NULL, ended_at BIGINT
);

CREATE TABLE urls (id {rowid} PRIMARY KEY, url {sorted_text} NOT NULL);

CREATE TABLE pages (
    id {rowid} PRIMARY KEY, run INTEGER NOT NULL, url_id BIGINT NOT NULL, host {sorted_text} NOT NULL,
    role TEXT NOT NULL, state TEXT NOT NULL, lease BIGINT, due DOUBLE PRECISION,
    boost DOUBLE PRECISION NOT NULL, rank BIGINT NOT NULL, shape BIGINT, trap TEXT, promising INTEGER NOT NULL,
    distance BIGINT NOT NULL, found_on BIGINT, text TEXT, text_on BIGINT, in_sitemap INTEGER NOT NULL,
    unsettled INTEGER NOT NULL, previous BIGINT, kept INTEGER NOT NULL,
    attempts INTEGER NOT NULL, deferrals INTEGER NOT NULL, crashes INTEGER NOT NULL, refetches INTEGER NOT NULL,
    spelling TEXT, sets_cookie INTEGER NOT NULL, is_gate INTEGER NOT NULL,
    status INTEGER, cause TEXT, reason {sorted_text}, redirect_to BIGINT, fetched_at BIGINT,
    title TEXT, content_type TEXT, canonical TEXT, indexable INTEGER, shell INTEGER, etag TEXT, last_modified TEXT,
    text_hash BIGINT, links BIGINT, body BIGINT, fragments BIGINT, products {bytes}, reader BIGINT,
    hook_error TEXT, remark TEXT,
    CHECK ((state = 'leased') = (lease IS NOT NULL))
);
CREATE UNIQUE INDEX pages_by_url ON pages (run, url_id);
CREATE INDEX pages_queued ON pages (run, host, boost DESC, rank, id) WHERE state = 'queued';
CREATE INDEX pages_queued_by_shape ON pages (run, shape) WHERE state = 'queued';
CREATE INDEX pages_leased ON pages (host) WHERE lease IS NOT NULL;
CREATE INDEX pages_waiting ON pages (run, due) WHERE state = 'waiting';
CREATE INDEX pages_unsettled ON pages (run, distance) WHERE unsettled = 1;
CREATE INDEX pages_redirected ON pages (run, redirect_to) WHERE redirect_to IS NOT NULL;

CREATE TABLE blobs (id BIGINT PRIMARY KEY, data {bytes} NOT NULL);

CREATE TABLE products (id BIGINT PRIMARY KEY, {product_columns}, extra TEXT);

CREATE TABLE catalogue (
    run INTEGER NOT NULL, identity BIGINT NOT NULL, url_id BIGINT NOT NULL, product_id BIGINT NOT NULL,
    position INTEGER NOT NULL, standing INTEGER NOT NULL, fetched_at BIGINT NOT NULL,
    lineage BIGINT, carried INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (run, identity)
) {clustered};

CREATE TABLE extra_columns (run INTEGER NOT NULL, name {sorted_text} NOT NULL, PRIMARY KEY (run, name));

CREATE TABLE hosts (
    name {sorted_text} PRIMARY KEY, ready INTEGER NOT NULL, due DOUBLE PRECISION NOT NULL,
    pace TEXT NOT NULL, health TEXT NOT NULL
) {clustered};
CREATE INDEX hosts_ready ON hosts (due) WHERE ready = 1;

CREATE TABLE shapes (
    id {rowid} PRIMARY KEY, fetched BIGINT NOT NULL, with_products BIGINT NOT NULL, with_tiles BIGINT NOT NULL,
    rank INTEGER, barren DOUBLE PRECISION NOT NULL
);

CREATE TABLE sayings (id {rowid} PRIMARY KEY, run INTEGER NOT NULL);

CREATE TABLE cookies (
    domain TEXT NOT NULL, path TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL,
    secure INTEGER NOT NULL, expires BIGINT, version BIGINT NOT NULL,
    PRIMARY KEY (domain, path, name)
) {clustered};

CREATE TABLE machines (id BIGINT PRIMARY KEY, name TEXT NOT NULL, workers INTEGER NOT NULL, seen_at BIGINT NOT NULL);

CREATE TABLE settings_from (machine TEXT NOT NULL)
"""


def no_crawl(name: str) -> UsageError:
    return UsageError(f"There is no crawl in {name}. Name another --state, or begin one with: crawl start URL")


def open_database(state: str, create: bool = False) -> Database:
    """`state` is a folder or a PostgreSQL URL. Without `create`, a place with no crawl is left untouched."""
    database = _connect(state, create)
    try:
        if create and "format" not in database.tables():
            with database.transaction():
                _create_tables(database)
        _check_format(database)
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
    product_columns = ", ".join(f"{name} {database.types['sorted_text']}" for name in PRODUCT_FIELDS)
    for statement in _SCHEMA.format(product_columns=product_columns, **database.types).split(";"):
        database.query(statement)
    database.query("INSERT INTO format VALUES (?)", FORMAT)


def _check_format(database: Database) -> None:
    if "format" not in database.tables():
        raise no_crawl(database.name)
    version = database.query("SELECT max(version) FROM format")[0][0]
    if not isinstance(version, int) or version < 1:
        advice = "Restore it, or use another --state"
        raise StateError(f"The state in {database.name} is damaged (it names no format). {advice}.")
    if version != FORMAT:
        raise StateError(
            f"{database.name} has state format {version}, from a newer crawl; this one reads {FORMAT}. Upgrade crawl."
        )
