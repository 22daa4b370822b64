package sqlstore

import (
	"context"
	"database/sql"
	"io"
	"os"
)

// sqliteBackup returns a function that writes a consistent copy of a live file.
// Only one runs at a time, since each takes as much disk as the store.
func sqliteBackup(file string) func(context.Context, io.Writer) error {
	turn, copied := make(chan struct{}, 1), file+".backup"
	_ = os.Remove(copied) // left by a crash
	return func(ctx context.Context, out io.Writer) error {
		select {
		case turn <- struct{}{}:
			defer func() { <-turn }()
		case <-ctx.Done():
			return ctx.Err()
		}
		snapshot, err := os.OpenFile(copied, os.O_CREATE|os.O_TRUNC|os.O_RDWR, 0o600)
		if err != nil {
			return err
		}
		defer func() { _, _ = snapshot.Close(), os.Remove(copied) }()
		db, err := sql.Open("sqlite", fileURI(file)+"?mode=ro&_pragma=busy_timeout(5000)&_pragma=synchronous(OFF)")
		if err != nil {
			return err
		}
		defer db.Close()
		// This reads within one transaction, and holds up no writer. The copy goes
		// to disk first, so that a slow client cannot keep the WAL from being reset.
		if _, err := db.ExecContext(ctx, "VACUUM INTO ?", copied); err != nil {
			return err
		}
		_, err = io.Copy(out, snapshot)
		return err
	}
}

// Backup returns a function that writes a copy of the whole store, or nil if the
// engine has a tool of its own for that.
func (s *Store) Backup() func(context.Context, io.Writer) error { return s.backup }
