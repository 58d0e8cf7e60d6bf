ALTER TABLE products ADD COLUMN shop_product_id TEXT;
ALTER TABLE products ADD COLUMN shop_variant_id TEXT;
ALTER TABLE products ADD COLUMN tax TEXT;
ALTER TABLE products ADD COLUMN doubt TEXT;
ALTER TABLE pages ADD COLUMN observations {bytes};
ALTER TABLE pages ADD COLUMN listing BIGINT;
