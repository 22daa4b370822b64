-- updated is null until the row is written a second time.
ALTER TABLE duan_totals ADD COLUMN updated INTEGER;
