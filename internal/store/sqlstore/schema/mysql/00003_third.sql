-- updated is null until the row is written a second time.
-- done if: SELECT updated FROM duan_totals LIMIT 0
ALTER TABLE duan_totals ADD COLUMN updated SMALLINT;

DROP TABLE IF EXISTS duan_counts_lock;

-- done if: SELECT scanners FROM duan_campaigns LIMIT 0
ALTER TABLE duan_campaigns ADD COLUMN scanners BIGINT NOT NULL DEFAULT 0;
