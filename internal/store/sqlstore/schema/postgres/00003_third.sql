-- updated is null until the row is written a second time.
ALTER TABLE duan_totals ADD COLUMN updated SMALLINT;

DROP TABLE duan_counts_lock;

ALTER TABLE duan_campaigns ADD COLUMN scanners BIGINT NOT NULL DEFAULT 0;
