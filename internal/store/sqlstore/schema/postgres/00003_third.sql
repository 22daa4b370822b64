-- updated is null until the row is written a second time.
ALTER TABLE duan_totals ADD COLUMN updated SMALLINT;

DROP TABLE duan_counts_lock;

ALTER TABLE duan_campaigns ADD COLUMN scanners BIGINT NOT NULL DEFAULT 0;

-- The links that people have clicked more than once: see counts_top.go.
CREATE TABLE duan_leaders (
    id       BYTEA NOT NULL PRIMARY KEY,
    owner    BIGINT NOT NULL,
    campaign BIGINT NOT NULL,
    place    BIGINT NOT NULL
);
CREATE INDEX duan_leaders_place ON duan_leaders (place, id);
CREATE INDEX duan_leaders_owner ON duan_leaders (owner, place, id);
CREATE INDEX duan_leaders_campaign ON duan_leaders (campaign, place, id);
