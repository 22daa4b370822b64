-- updated is null until the row is written a second time.
ALTER TABLE duan_totals ADD COLUMN updated INTEGER;

ALTER TABLE duan_campaigns ADD COLUMN scanners INTEGER NOT NULL DEFAULT 0;
