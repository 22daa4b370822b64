package sqlstore

import (
	"context"
	"database/sql"
	"errors"

	"duan/internal/store"
)

// MarkCopied is store.MarkCopied for a SQLite file that is not in use. It does not migrate the file.
func MarkCopied(ctx context.Context, file string) error {
	return markCopiedIf(ctx, file, "TRUE")
}

// markIfBackup marks a backup that has been put in a store's place. Stores use a WAL, and
// the backups of every release do not, so this must come before the file is opened as a store.
func markIfBackup(ctx context.Context, file string) error {
	return markCopiedIf(ctx, file, "(SELECT journal_mode FROM pragma_journal_mode) <> 'wal'")
}

// markCopiedIf leaves alone a new file and one of format 1, which have no webhooks and no such table.
func markCopiedIf(ctx context.Context, file, condition string) (err error) {
	db, err := sql.Open("sqlite", fileURI(file)+"?_pragma=busy_timeout(5000)")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	query := "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'duan_records') AND " + condition
	var due bool
	if err := db.QueryRowContext(ctx, query).Scan(&due); err != nil || !due {
		return err
	}
	const insert = "INSERT OR IGNORE INTO duan_records (kind, name, version, body) VALUES (?, ?, 1, ?)"
	_, err = db.ExecContext(ctx, insert, string(store.KindSystem), []byte(store.CopiedRecord), []byte("{}"))
	return err
}
