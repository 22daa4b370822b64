-- The SQLite schema says what the columns mean.

CREATE TABLE links (
    owner       BIGINT NOT NULL,
    created     BIGINT NOT NULL,
    used        BIGINT NOT NULL,
    version     BIGINT NOT NULL,
    destination BIGINT,
    request     BIGINT,
    id          BYTEA  PRIMARY KEY,
    code        TEXT   NOT NULL,
    channel     BYTEA,
    fold        BYTEA,
    options     BYTEA,
    url         TEXT   NOT NULL
);
CREATE INDEX links_created ON links (created, id);
CREATE INDEX links_owner ON links (owner, created, id);
CREATE INDEX links_channel ON links (channel, created, id) WHERE channel IS NOT NULL;
CREATE UNIQUE INDEX links_digest ON links (destination, request) WHERE destination IS NOT NULL;
CREATE UNIQUE INDEX links_fold ON links (fold) WHERE fold IS NOT NULL;

CREATE TABLE tags (
    created BIGINT NOT NULL,
    tag     BYTEA  NOT NULL,
    id      BYTEA  NOT NULL,
    PRIMARY KEY (tag, created, id)
);

CREATE TABLE claims (
    token BYTEA PRIMARY KEY,
    id    BYTEA NOT NULL
);

-- Spare room lets a row be added to without touching the indexes.
CREATE TABLE counts (
    quarter BIGINT NOT NULL,
    day     BIGINT NOT NULL,
    loose   BIGINT NOT NULL,
    owner   BIGINT NOT NULL,
    clicks  BIGINT NOT NULL,
    bots    BIGINT NOT NULL,
    subject BYTEA  NOT NULL,
    channel BYTEA,
    shares  BYTEA,
    PRIMARY KEY (subject, quarter)
) WITH (fillfactor = 80);
CREATE INDEX counts_day ON counts (loose, day);

CREATE TABLE totals (
    clicks BIGINT NOT NULL,
    bots   BIGINT NOT NULL,
    id     BYTEA  PRIMARY KEY
) WITH (fillfactor = 90);

CREATE TABLE records (
    kind    TEXT   NOT NULL,
    name    BYTEA  NOT NULL,
    version BIGINT NOT NULL,
    body    BYTEA,
    PRIMARY KEY (kind, name)
);

CREATE TABLE counts_lock (id INTEGER PRIMARY KEY);
INSERT INTO counts_lock VALUES (1);
