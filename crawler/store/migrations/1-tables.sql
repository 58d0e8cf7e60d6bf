-- In SQLite a {rowid} key orders the table itself, while a BIGINT key leaves large rows appended in order of arrival.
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

CREATE TABLE products (id BIGINT PRIMARY KEY,
    name {sorted_text}, price {sorted_text}, currency {sorted_text}, regular_price {sorted_text},
    availability {sorted_text}, sku {sorted_text}, gtin {sorted_text}, mpn {sorted_text},
    brand {sorted_text}, variant {sorted_text}, unit_price {sorted_text}, unit {sorted_text},
    category {sorted_text}, image {sorted_text}, rating {sorted_text}, review_count {sorted_text},
    description {sorted_text}, source {sorted_text}, extra TEXT
);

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

CREATE TABLE settings_from (machine TEXT NOT NULL);
