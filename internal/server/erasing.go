package server

import (
	"context"
	"time"

	"duan/internal/service/links"
	"duan/internal/store"
)

// erasers lists everything outside links.Service that keeps a link's destination,
// id or description. Whatever starts to keep those needs a line here.
func (n *node) erasers() []links.Eraser {
	erasers := []links.Eraser{n.reports.Erase, n.clickEraser.Note, n.eraseUploads}
	if n.secondLevel != nil {
		erasers = append(erasers, n.secondLevel.Erase)
	}
	return erasers
}

// scrubEvery is how often a scrub is tried again while a long read keeps it from finishing.
const scrubEvery = 5 * time.Second

// eraseUploads looks for n.jobs only when it is called, since that starts after n.links.
func (n *node) eraseUploads(ctx context.Context, rows []*store.Row) error {
	return n.jobs.Erase(ctx, rows)
}

// afterErasing clears this node's disk before an erasure is answered. What it cannot do now,
// the chores of startErasing do, and they report any failure.
func (n *node) afterErasing(ctx context.Context) {
	n.scrubbed.Store(false)
	_ = n.scrub(ctx)
	_ = n.jobs.RemoveErased(ctx)
}

// scrub clears SQLite's files after an erasure, and once after a start, which may follow a crash.
func (n *node) scrub(ctx context.Context) error {
	if !n.store.Exclusive() || n.scrubbed.Swap(true) {
		return nil
	}
	err := n.filters.Scrub(ctx)
	if err != nil {
		n.scrubbed.Store(false)
	}
	return err
}

func (n *node) startErasing(context.Context) error {
	n.every(time.Second, "removing files that hold erased links", n.jobs.RemoveErased)
	n.every(scrubEvery, "clearing erased links from SQLite's files", n.scrub)
	n.every(time.Hour, "trimming the records of edits", n.links.TrimRuns)
	if n.settings.EraseExpiredAfter == 0 {
		return nil
	}
	retention := links.Retention{After: time.Duration(n.settings.EraseExpiredAfter), Reported: n.reports.Reported}
	n.every(time.Second, "erasing expired links", func(ctx context.Context) error {
		return n.links.EraseExpired(ctx, retention)
	})
	return nil
}
