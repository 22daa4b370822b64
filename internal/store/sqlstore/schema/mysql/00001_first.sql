-- The SQLite schema says what the columns mean. Every column is binary, since
-- the usual collations make abc equal ABC. Changes of schema cannot be rolled
-- back here, so each statement can be run again.

CREATE TABLE IF NOT EXISTS links (
    id          VARBINARY(512) NOT NULL PRIMARY KEY,
    code        VARBINARY(512) NOT NULL,
    owner       BIGINT NOT NULL,
    created     BIGINT NOT NULL,
    channel     VARBINARY(256),
    destination BIGINT,
    request     BIGINT,
    fold        VARBINARY(1024),
    used        BIGINT NOT NULL,
    version     BIGINT NOT NULL,
    options     BLOB,
    url         BLOB NOT NULL,
    INDEX links_created (created, id),
    INDEX links_owner (owner, created, id),
    INDEX links_channel (channel, created, id),
    UNIQUE INDEX links_digest (destination, request),
    UNIQUE INDEX links_fold (fold)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS tags (
    tag     VARBINARY(256) NOT NULL,
    created BIGINT NOT NULL,
    id      VARBINARY(512) NOT NULL,
    PRIMARY KEY (tag, created, id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS claims (
    token VARBINARY(16) NOT NULL PRIMARY KEY,
    id    VARBINARY(512) NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS counts (
    subject VARBINARY(513) NOT NULL,
    quarter BIGINT NOT NULL,
    day     BIGINT NOT NULL,
    loose   TINYINT NOT NULL,
    owner   BIGINT NOT NULL,
    channel VARBINARY(256),
    clicks  BIGINT NOT NULL,
    bots    BIGINT NOT NULL,
    shares  MEDIUMBLOB,
    PRIMARY KEY (subject, quarter),
    INDEX counts_day (loose, day)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS totals (
    id     VARBINARY(512) NOT NULL PRIMARY KEY,
    clicks BIGINT NOT NULL,
    bots   BIGINT NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS records (
    kind    VARBINARY(32) NOT NULL,
    name    VARBINARY(512) NOT NULL,
    version BIGINT NOT NULL,
    body    MEDIUMBLOB,
    PRIMARY KEY (kind, name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS counts_lock (id INTEGER NOT NULL PRIMARY KEY) ENGINE = InnoDB;
INSERT IGNORE INTO counts_lock VALUES (1);
