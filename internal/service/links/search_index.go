package links

import (
	"context"
	"log/slog"
	"time"

	"duan/internal/lib/yield"
	"duan/internal/store"
)

// searchIndex is a store that keeps blocks of its links' text in memory. Like the
// Bloom filters of codes, it is only for an exclusive store, whose every write it sees.
//
// A write is noted once it has ended, with an error or not. So a link that the
// reading of a block has missed is noted while that block already exists.
type searchIndex struct {
	store.Store
	blocks  blocks
	stop    context.CancelFunc
	stopped chan struct{}
}

// indexForSearch starts to read a store's links, newest first.
func indexForSearch(s store.Store, log *slog.Logger) *searchIndex {
	ctx, stop := context.WithCancel(context.Background())
	x := &searchIndex{Store: s, stop: stop, stopped: make(chan struct{})}
	go func() {
		defer close(x.stopped)
		if err := x.build(ctx); err != nil && ctx.Err() == nil {
			log.Warn("searches for older links will be slow until the next start", "error", err)
		}
	}()
	return x
}

func (x *searchIndex) build(ctx context.Context) error {
	for {
		began := time.Now()
		end, opened := x.blocks.openOldest()
		if !opened {
			return nil
		}
		query := store.Query{After: end, Limit: blockLinks, Bytes: store.PageBytes}
		rows, err := x.List(ctx, query)
		if err != nil {
			return err
		}
		x.noteAll(rows)
		if len(rows) < query.Limit && !query.Full(store.SizeOf(rows)) {
			x.blocks.closeOldest(store.Position{})
			return nil
		}
		x.blocks.closeOldest(rows[len(rows)-1].Position())
		// Resting for as long leaves most of a core to visits.
		select {
		case <-time.After(time.Since(began)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (x *searchIndex) noteAll(rows []*store.Row) {
	for i, row := range rows {
		if i%64 == 63 {
			yield.IfDue()
		}
		x.blocks.note(row)
	}
}

// Insert implements store.Links.
func (x *searchIndex) Insert(ctx context.Context, rows []*store.Row) ([]bool, error) {
	defer x.noteAll(rows)
	return x.Store.Insert(ctx, rows)
}

// Update implements store.Links.
func (x *searchIndex) Update(ctx context.Context, row *store.Row) error {
	defer x.blocks.note(row)
	return x.Store.Update(ctx, row)
}

// UpdateMany implements store.Links.
func (x *searchIndex) UpdateMany(ctx context.Context, revisions []store.Revision) ([]bool, error) {
	rows := make([]*store.Row, len(revisions))
	for i, r := range revisions {
		rows[i] = r.New
	}
	defer x.noteAll(rows)
	return x.Store.UpdateMany(ctx, revisions)
}

// halt stops the reading, and waits for it.
func (x *searchIndex) halt() {
	x.stop()
	<-x.stopped
}
