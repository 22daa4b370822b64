-- The engines share their queries, so SQLite takes the new names too.
ALTER TABLE links RENAME TO duan_links;
ALTER TABLE tags RENAME TO duan_tags;
ALTER TABLE claims RENAME TO duan_claims;
ALTER TABLE counts RENAME TO duan_counts;
ALTER TABLE totals RENAME TO duan_totals;
ALTER TABLE records RENAME TO duan_records;
