package server

import (
	"context"
	"errors"
	"time"

	"duan/internal/service/labels"
	"duan/internal/store"
	"duan/internal/store/backfill"
)

// backfills finish, in this order, what migrations leave to the background.
var backfills = []backfill.Backfill{labels.Backfill, labels.LossBackfill}

// formatPollEvery is how often a node asks whether it may still serve the store.
const formatPollEvery = time.Second

// keepFormat shuts older nodes out, runs the backfills, and watches for a newer
// node that shuts this one out.
func (n *node) keepFormat(ctx context.Context) error {
	if err := store.RequireFormat(ctx, n.store, store.LeastFormat); err != nil {
		return err
	}
	n.every(10*time.Second, "finishing the upgrade", backfill.NewRunner(n.store, backfills, n.log, n.now).Run)
	n.whileShared(formatPollEvery, "checking the store's format", n.retireIfOutdated)
	return nil
}

// retireIfOutdated stops all use of a store that has come to need a newer version.
// With the store closed and the cache empty, visits and calls get 503, and clicks
// wait in the journal.
func (n *node) retireIfOutdated(ctx context.Context) error {
	if n.outdated.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, cutOffAfter)
	defer cancel()
	err := store.CheckServable(ctx, n.store)
	if !errors.Is(err, store.ErrTooNew) {
		return err
	}
	// While the store is open, a visit would put its link back in the cache.
	closing := n.store.Close()
	forgetting := n.cache.Refresh(ctx, nil)
	n.outdated.Store(true)
	n.log.Error("this node answers 503 from now on", "error", err)
	return errors.Join(closing, forgetting)
}
