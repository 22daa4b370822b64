package sqlstore

import (
	"context"
	"database/sql"
	"errors"
)

var errLogInUse = errors.New("a long read, such as a backup, still needs the write-ahead log")

// Scrub implements store.SingleNode. SQLite overwrites what it frees, but the earlier
// versions of those pages stay in the write-ahead log until that is emptied.
func (s *SQLite) Scrub(ctx context.Context) (err error) {
	w := s.writer
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// Other writes wait meanwhile, so readers are given only a moment.
	if _, err := w.ExecContext(ctx, "PRAGMA busy_timeout(200)"); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	err = eachRow(ctx, w, "PRAGMA wal_checkpoint(TRUNCATE)", nil, func(rows *sql.Rows) error {
		var busy bool
		var pages, moved int
		if err := rows.Scan(&busy, &pages, &moved); err != nil || !busy {
			return err
		}
		return errLogInUse
	})
	_, restoring := w.ExecContext(ctx, "PRAGMA "+busyTimeout)
	return errors.Join(err, restoring)
}
