-- `moved_to` and `markets` become objects by site, and lineages keep to one site: see store/upgrade.py.
ALTER TABLE runs ADD COLUMN unreached TEXT NOT NULL DEFAULT '{{}}';
ALTER TABLE runs ADD COLUMN shop_folders TEXT NOT NULL DEFAULT '[]';
ALTER TABLE runs ADD COLUMN notices TEXT NOT NULL DEFAULT '[]';
ALTER TABLE runs ADD COLUMN last_error TEXT NOT NULL DEFAULT '';

ALTER TABLE repeated_texts ADD COLUMN host TEXT NOT NULL DEFAULT '';

-- Null for a page that an earlier format stored.
ALTER TABLE pages ADD COLUMN is_retired INTEGER;

CREATE INDEX catalogue_left ON catalogue (run) WHERE carried >= 3;
