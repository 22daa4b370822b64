package sqlstore

import (
	"context"
	"database/sql"
	"strings"
)

// sqliteScans runs the reads that can take long. It parses a look-up of many keys only once, since
// that takes about as long as running it. Other queries come in too many forms to be kept.
type sqliteScans struct {
	*sql.DB
	kept prepared
}

func newSQLiteScans(pool *sql.DB) *sqliteScans {
	return &sqliteScans{DB: pool, kept: prepared{prepare: pool.PrepareContext}}
}

var fullKeyList = marks(maxRows)

func (s *sqliteScans) QueryContext(ctx context.Context, query string, a ...any) (*sql.Rows, error) {
	const otherArguments = 4
	if len(a) > maxRows+otherArguments || !strings.Contains(query, fullKeyList) {
		return s.DB.QueryContext(ctx, query, a...)
	}
	stmt, err := s.kept.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(ctx, a...)
}
