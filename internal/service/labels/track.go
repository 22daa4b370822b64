package labels

import (
	"context"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"duan/internal/lib/bounded"
	"duan/internal/node/changelog"
	"duan/internal/store"
)

const (
	// A node remembers this many labels as recorded.
	maxRemembered = 20_000
	// rememberFor lets a node notice that a restore has taken a record away.
	rememberFor = 10 * time.Minute
)

// Tracker is a store that records the labels of the links that are written to it.
type Tracker struct {
	store.Store
	feed     *changelog.Feed
	recorded bounded.Cache[label, bool]
}

// Track wraps s. Have feed call Refresh for changelog.Labels. Call Stop once it is done with.
func Track(s store.Store, feed *changelog.Feed) *Tracker {
	return &Tracker{Store: s, feed: feed, recorded: otter.Must(&otter.Options[label, bool]{
		MaximumSize:      maxRemembered,
		ExpiryCalculator: otter.ExpiryWriting[label, bool](rememberFor),
	})}
}

// Stop ends the tracker's background work, and leaves the store open.
func (t *Tracker) Stop() { t.recorded.StopAllGoroutines() }

// Insert implements store.Links.
func (t *Tracker) Insert(ctx context.Context, rows []*store.Row) ([]bool, error) {
	if err := t.record(ctx, rows); err != nil {
		return nil, err
	}
	return t.Store.Insert(ctx, rows)
}

// UpdateMany implements store.Links. It notes lost tags before the write, in case of a crash,
// and again after it, in case a sweep in between found them still in use.
func (t *Tracker) UpdateMany(ctx context.Context, revisions []store.Revision) ([]bool, error) {
	rows := make([]*store.Row, len(revisions))
	for i, r := range revisions {
		rows[i] = r.New
	}
	if err := t.record(ctx, rows); err != nil {
		return nil, err
	}
	lost := lossesOf(revisions)
	if err := add(ctx, t.Store, lost); err != nil {
		return nil, err
	}
	stored, err := t.Store.UpdateMany(ctx, revisions)
	if err != nil {
		return nil, err
	}
	return stored, add(ctx, t.Store, lost)
}

func (t *Tracker) record(ctx context.Context, rows []*store.Row) error {
	fresh := slices.DeleteFunc(labelsOf(rows), func(l label) bool {
		_, known := t.recorded.GetIfPresent(l)
		return known
	})
	if err := save(ctx, t.Store, fresh); err != nil {
		return err
	}
	for _, l := range fresh {
		t.recorded.Set(l, true)
	}
	return nil
}
