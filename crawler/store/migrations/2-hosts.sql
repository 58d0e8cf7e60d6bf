CREATE TABLE repeated_texts (
    id {rowid} PRIMARY KEY, pages BIGINT NOT NULL, first_pages {bytes} NOT NULL, replaced BIGINT NOT NULL,
    promised BIGINT NOT NULL, is_own INTEGER NOT NULL, reason TEXT
);

ALTER TABLE hosts ADD COLUMN market TEXT NOT NULL DEFAULT '';
ALTER TABLE hosts ADD COLUMN switches TEXT NOT NULL DEFAULT '';
