CREATE TABLE repeated_texts (
    id {rowid} PRIMARY KEY, pages BIGINT NOT NULL, first_pages {bytes} NOT NULL, replaced BIGINT NOT NULL,
    promised BIGINT NOT NULL, is_own INTEGER NOT NULL, reason TEXT
);

CREATE TABLE markets (host {sorted_text} PRIMARY KEY, state TEXT NOT NULL) {clustered};
