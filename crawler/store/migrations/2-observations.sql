ALTER TABLE products ADD COLUMN shop_product_id TEXT;
ALTER TABLE products ADD COLUMN shop_variant_id TEXT;
ALTER TABLE products ADD COLUMN tax TEXT;
ALTER TABLE products ADD COLUMN doubt TEXT;
ALTER TABLE pages ADD COLUMN observations {bytes};
ALTER TABLE pages ADD COLUMN listing BIGINT;
CREATE TABLE observed (
    run INTEGER NOT NULL, group_id BIGINT NOT NULL, observation BIGINT NOT NULL, url_id BIGINT NOT NULL,
    fetched_at BIGINT NOT NULL, kind TEXT NOT NULL, unsure INTEGER NOT NULL,
    PRIMARY KEY (run, group_id, observation, url_id)
) {clustered};
CREATE TABLE group_keys (
    run INTEGER NOT NULL, key BIGINT NOT NULL, group_id BIGINT NOT NULL, PRIMARY KEY (run, key)
) {clustered};
-- The rows of a format 1 run have no group, and were seen on their own address.
ALTER TABLE catalogue ADD COLUMN group_id BIGINT;
ALTER TABLE catalogue ADD COLUMN seen_on BIGINT;
ALTER TABLE catalogue ADD COLUMN overruled_price TEXT;
ALTER TABLE catalogue ADD COLUMN missing_variants INTEGER NOT NULL DEFAULT 0;
ALTER TABLE catalogue ADD COLUMN from_feed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX catalogue_by_group ON catalogue (run, group_id) WHERE group_id IS NOT NULL;
-- A format 1 run has no reading_code until it is continued.
ALTER TABLE runs ADD COLUMN reading_code BIGINT;
ALTER TABLE runs ADD COLUMN markets TEXT NOT NULL DEFAULT '[]';
ALTER TABLE runs ADD COLUMN feeds TEXT NOT NULL DEFAULT '{{}}';
ALTER TABLE runs ADD COLUMN findings TEXT NOT NULL DEFAULT '[]';
-- Format 1 did not mark a sitemap's address as a guess, and one that fails would now count as a gap.
UPDATE pages SET guessed = 1 WHERE role = 'sitemap' AND coalesce(status, 404) = 404 AND (
    (SELECT url FROM urls WHERE urls.id = url_id) LIKE '%/sitemap.xml'
    OR EXISTS (SELECT 1 FROM pages AS hop WHERE hop.run = pages.run AND hop.redirect_to = pages.url_id)
);
