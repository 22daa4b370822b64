-- updated is null until the row is written a second time.
-- done if: SELECT updated FROM duan_totals LIMIT 0
ALTER TABLE duan_totals ADD COLUMN updated SMALLINT;

DROP TABLE IF EXISTS duan_counts_lock;

-- done if: SELECT scanners FROM duan_campaigns LIMIT 0
ALTER TABLE duan_campaigns ADD COLUMN scanners BIGINT NOT NULL DEFAULT 0;

-- The links that people have clicked more than once: see counts_top.go.
CREATE TABLE IF NOT EXISTS duan_leaders (
    id       VARBINARY(512) NOT NULL PRIMARY KEY,
    owner    BIGINT NOT NULL,
    campaign BIGINT NOT NULL,
    place    BIGINT NOT NULL,
    KEY leaders_place (place, id),
    KEY leaders_owner (owner, place, id),
    KEY leaders_campaign (campaign, place, id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
