-- A format 1 row gets its family when it is next judged. Its `trap` column stays, unused: dropping it rewrites the table.
ALTER TABLE pages RENAME COLUMN shape TO family;
ALTER TABLE pages ADD COLUMN required INTEGER NOT NULL DEFAULT 0;
ALTER TABLE pages ADD COLUMN guessed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE pages ADD COLUMN vouched INTEGER NOT NULL DEFAULT 1;
ALTER TABLE pages ADD COLUMN in_category TEXT;
ALTER TABLE pages ADD COLUMN news INTEGER;
ALTER TABLE pages ADD COLUMN useful INTEGER NOT NULL DEFAULT 0;
ALTER TABLE pages ADD COLUMN products_fingerprint BIGINT;
CREATE INDEX pages_stopped ON pages (run, family, id) WHERE state = 'skipped' AND cause IN ('trap', 'catalogue');

DROP TABLE shapes;
DROP TABLE sayings;

CREATE TABLE families (
    id {rowid} PRIMARY KEY, kind TEXT NOT NULL, pattern TEXT NOT NULL, size BIGINT NOT NULL, fetched BIGINT NOT NULL,
    with_products BIGINT NOT NULL, new_products BIGINT NOT NULL, mapped_products BIGINT NOT NULL,
    listings BIGINT NOT NULL, with_tiles BIGINT NOT NULL, useful BIGINT NOT NULL, locked BIGINT NOT NULL,
    without_news BIGINT NOT NULL, without_words BIGINT NOT NULL, without_lead BIGINT NOT NULL,
    without_use BIGINT NOT NULL, stopped BIGINT NOT NULL, ranked_at BIGINT NOT NULL,
    is_trap INTEGER NOT NULL, was_trap INTEGER NOT NULL, rank INTEGER
);

CREATE TABLE fingerprints (id {rowid} PRIMARY KEY);
