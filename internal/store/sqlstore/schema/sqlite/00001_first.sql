CREATE TABLE links (
    id          BLOB    NOT NULL PRIMARY KEY,
    code        TEXT    NOT NULL,
    owner       INTEGER NOT NULL,
    created     INTEGER NOT NULL, -- microseconds since 1970
    channel     BLOB,
    destination INTEGER,          -- the two halves of the digest
    request     INTEGER,
    fold        BLOB,
    used        INTEGER NOT NULL,
    version     INTEGER NOT NULL,
    options     BLOB,             -- JSON
    url         TEXT    NOT NULL
) WITHOUT ROWID;
-- Every index of a table without row ids ends with the primary key.
CREATE INDEX links_created ON links (created);
CREATE INDEX links_owner ON links (owner, created);
CREATE INDEX links_channel ON links (channel, created) WHERE channel IS NOT NULL;
CREATE UNIQUE INDEX links_fold ON links (fold) WHERE fold IS NOT NULL;

-- The index of links by digest, and its newest entries: see sqlite_digests.go.
CREATE TABLE digests (
    hint INTEGER NOT NULL,
    id   BLOB    NOT NULL,
    PRIMARY KEY (hint, id)
) WITHOUT ROWID;

CREATE TABLE digest_log (
    count   INTEGER PRIMARY KEY, -- of all entries, up to the end of these
    entries BLOB    NOT NULL
);

CREATE TABLE tags (
    tag     BLOB    NOT NULL,
    created INTEGER NOT NULL,
    id      BLOB    NOT NULL,
    PRIMARY KEY (tag, created, id)
) WITHOUT ROWID;

CREATE TABLE claims (
    token BLOB NOT NULL PRIMARY KEY,
    id    BLOB NOT NULL
) WITHOUT ROWID;

-- Row ids keep the counts that are being added to together at the table's end.
CREATE TABLE counts (
    subject BLOB    NOT NULL,
    quarter INTEGER NOT NULL,
    day     INTEGER NOT NULL, -- the first quarter of the day
    loose   INTEGER NOT NULL, -- 1 if quarter is not day
    owner   INTEGER NOT NULL,
    channel BLOB,
    clicks  INTEGER NOT NULL,
    bots    INTEGER NOT NULL,
    shares  BLOB,
    PRIMARY KEY (subject, quarter)
);
CREATE INDEX counts_day ON counts (loose, day);

CREATE TABLE totals (
    id     BLOB    NOT NULL PRIMARY KEY,
    clicks INTEGER NOT NULL,
    bots   INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE records (
    kind    TEXT    NOT NULL,
    name    BLOB    NOT NULL,
    version INTEGER NOT NULL,
    body    BLOB,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
