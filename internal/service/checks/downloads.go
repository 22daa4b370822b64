package checks

import (
	"context"
	"time"

	"duan/internal/store"
)

// downloadRecord is the system record that holds when an admin last downloaded a whole backup.
const downloadRecord = "last-backup"

// lastDownload returns when an admin last downloaded a whole backup, or zero.
func lastDownload(ctx context.Context, records store.Records) (time.Time, error) {
	return store.LoadOrZero[time.Time](ctx, records, store.KindSystem, downloadRecord)
}

// NoteDownload is called when an admin has downloaded a whole backup.
func NoteDownload(ctx context.Context, records store.Records, at time.Time) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_, err := store.Modify(ctx, records, store.KindSystem, downloadRecord, func(last *time.Time) error {
		*last = at.UTC()
		return nil
	})
	return err
}
