package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"duan/internal/lib/diskspace"
)

const (
	pageSize = 4096
	// A long WAL lets a checkpoint write a page once for many commits.
	longestWAL  = 16000
	shortestWAL = 64
)

// walLimit keeps the WAL short on a disk that is nearly full. A WAL that took the last of the
// room would leave none for its checkpoint, and no write would succeed again.
type walLimit struct {
	writer    *sql.Conn
	folder    string
	pages     int64
	checkedAt time.Time
}

// fit sets the limit on the connection that writes, outside any transaction.
func (l *walLimit) fit(ctx context.Context) error {
	if time.Since(l.checkedAt) < 100*time.Millisecond {
		return nil
	}
	l.checkedAt = time.Now()
	pages := int64(longestWAL)
	for room := diskspace.Free(l.folder) / pageSize; pages > room/4 && pages > shortestWAL; {
		pages /= 2
	}
	if pages == l.pages {
		return nil
	}
	for _, pragma := range []string{
		fmt.Sprintf("PRAGMA wal_autocheckpoint(%d)", pages),
		fmt.Sprintf("PRAGMA journal_size_limit(%d)", 2*pages*pageSize),
	} {
		if _, err := l.writer.ExecContext(context.WithoutCancel(ctx), pragma); err != nil {
			return err
		}
	}
	l.pages = pages
	return nil
}
