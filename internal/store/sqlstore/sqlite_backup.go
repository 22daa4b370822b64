package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"os"
)

// backupSuffix names a file that is removed without asking, so it is one that
// nobody would give to a copy of their own.
const backupSuffix = "-scratch-of-a-backup"

// Backup implements store.SingleNode.
func (s *SQLite) Backup(ctx context.Context, out io.Writer) error {
	select {
	case s.backingUp <- struct{}{}:
		defer func() { <-s.backingUp }()
	case <-ctx.Done():
		return ctx.Err()
	}
	copied := s.file + backupSuffix
	snapshot, err := os.OpenFile(copied, os.O_CREATE|os.O_TRUNC|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer func() { _, _ = snapshot.Close(), os.Remove(copied) }()
	db, err := sql.Open("sqlite", fileURI(s.file)+"?mode=ro&_pragma=busy_timeout(5000)&_pragma=synchronous(OFF)")
	if err != nil {
		return err
	}
	defer db.Close()
	// This reads within one transaction, and holds up no writer. The copy goes
	// to disk first, so that a slow client cannot keep the WAL from being reset.
	if _, err := db.ExecContext(ctx, "VACUUM INTO ?", copied); err != nil {
		return err
	}
	if err := wipeSecrets(ctx, copied); err != nil {
		return err
	}
	_, err = io.Copy(out, snapshot)
	return err
}

// wipeSecrets overwrites the records of store.KindSecret in a copy of the store.
func wipeSecrets(ctx context.Context, file string) error {
	const pragmas = "?_pragma=secure_delete(ON)&_pragma=journal_mode(OFF)&_pragma=synchronous(OFF)"
	db, err := sql.Open("sqlite", fileURI(file)+pragmas)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "DELETE FROM duan_secrets")
	return errors.Join(err, db.Close())
}
