package labels

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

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
	recorded *otter.Cache[label, bool]
}

// Track wraps s. Call Stop once it is done with.
func Track(s store.Store) *Tracker {
	return &Tracker{Store: s, recorded: otter.Must(&otter.Options[label, bool]{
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

// Update implements store.Links.
func (t *Tracker) Update(ctx context.Context, row *store.Row) error {
	old, err := t.Get(ctx, row.ID)
	if errors.Is(err, store.ErrNotFound) {
		return store.ErrConflict
	}
	if err != nil {
		return err
	}
	return t.revise(ctx, []store.Revision{{Old: old, New: row}}, func() error { return t.Store.Update(ctx, row) })
}

// UpdateMany implements store.Links.
func (t *Tracker) UpdateMany(ctx context.Context, revisions []store.Revision) (stored []bool, err error) {
	err = t.revise(ctx, revisions, func() (err error) {
		stored, err = t.Store.UpdateMany(ctx, revisions)
		return err
	})
	return stored, err
}

// revise notes lost tags before a write, in case of a crash, and again after it, in case
// a sweep in between found them still in use.
func (t *Tracker) revise(ctx context.Context, revisions []store.Revision, write func() error) error {
	rows := make([]*store.Row, len(revisions))
	for i, r := range revisions {
		rows[i] = r.New
	}
	if err := t.record(ctx, rows); err != nil {
		return err
	}
	lost := lossesOf(revisions)
	if err := add(ctx, t.Store, lost); err != nil {
		return err
	}
	if err := write(); err != nil {
		return err
	}
	return add(ctx, t.Store, lost)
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
