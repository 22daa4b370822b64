package server

import (
	"context"
	"errors"
	"time"

	"duan/internal/service/labels"
	"duan/internal/service/stats"
	"duan/internal/store"
	"duan/internal/store/backfill"
)

// backfills finish, in this order, what migrations leave to the background.
var backfills = []backfill.Backfill{labels.Backfill, labels.LossBackfill, stats.RankBackfill}

// formatPollEvery is how often a node asks whether it may still serve the store.
const formatPollEvery = time.Second

// keepFormat shuts older nodes out, runs the backfills, and watches for a newer
// node that shuts this one out.
func keepFormat(ctx context.Context, b base) error {
	if err := store.RequireFormat(ctx, b.store, store.Format); err != nil {
		return err
	}
	b.every(10*time.Second, "finishing the upgrade", backfill.NewRunner(b.store, backfills, b.log, b.now).Run)
	b.every(formatPollEvery, "checking the store's format", b.whileShared(func(ctx context.Context) error {
		return retireIfOutdated(ctx, b)
	}))
	return nil
}

// retireIfOutdated stops all use of a store that has come to need a newer version.
// With the store closed and the cache empty, visits and calls get 503, and clicks
// wait in the journal.
func retireIfOutdated(ctx context.Context, b base) error {
	if b.outdated.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, cutOffAfter)
	defer cancel()
	err := store.CheckServable(ctx, b.store)
	if !errors.Is(err, store.ErrTooNew) {
		return err
	}
	// While the store is open, a visit would put its link back in the cache.
	closing := b.store.Close()
	forgetting := b.cache.Refresh(ctx, nil)
	b.outdated.Store(true)
	b.log.Error("this node answers 503 from now on", "error", err)
	return errors.Join(closing, forgetting)
}
