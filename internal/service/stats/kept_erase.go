package stats

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"
	"time"

	"duan/internal/store"
	"duan/internal/store/clicklog"
)

const (
	// erasureSize is the most links in one record.
	erasureSize = 5000
	// erasureRepeat is when links' clicks are blanked again, for those that were still in a journal.
	erasureRepeat = 2 * time.Minute
)

// erasure is links whose clicks are to be blanked.
type erasure struct {
	Links [][]byte `json:"links"`
	// Again is zero until they have been blanked once.
	Again time.Time `json:"again,omitzero"`
}

// ClickEraser blanks the clicks of erased links. Nobody is shown those from the moment of the
// erasure, so the blocks, which can be many, are rewritten in the background.
type ClickEraser struct {
	store store.Store
	log   *clicklog.Log
	now   func() time.Time
}

// NewClickEraser returns the eraser of a store's clicks.
func NewClickEraser(s store.Store, log *clicklog.Log, now func() time.Time) *ClickEraser {
	return &ClickEraser{store: s, log: log, now: now}
}

// Note is a batch.Eraser. It writes nothing to a store that has never had a single click.
func (e *ClickEraser) Note(ctx context.Context, rows []*store.Row) error {
	if end, err := e.log.End(ctx); err != nil || end == 0 {
		return err
	}
	var records []store.Record
	for some := range slices.Chunk(rows, erasureSize) {
		var todo erasure
		hash := sha256.New()
		for _, row := range some {
			todo.Links = append(todo.Links, []byte(row.ID))
			hash.Write([]byte(row.ID))
		}
		record, err := store.Encode(store.KindClickErasure, hex.EncodeToString(hash.Sum(nil)), todo)
		if err != nil {
			return err
		}
		records = append(records, record)
	}
	return e.store.AddRecords(ctx, records)
}

// Run does the erasures that are waiting. Several nodes may run it at once.
func (e *ClickEraser) Run(ctx context.Context) error {
	query := store.RecordQuery{Kind: store.KindClickErasure, Limit: 1}
	for {
		records, err := e.store.ListRecords(ctx, query)
		if err != nil || len(records) == 0 {
			return err
		}
		if err := e.run(ctx, records[0]); err != nil {
			return err
		}
		query.After = records[0].Name
	}
}

func (e *ClickEraser) run(ctx context.Context, record store.Record) error {
	todo, err := store.Decode[erasure](record)
	if err != nil || e.now().Before(todo.Again) {
		return err
	}
	ids := make([]store.ID, len(todo.Links))
	for i, id := range todo.Links {
		ids[i] = store.ID(id)
	}
	if err := e.blank(ctx, ids); err != nil {
		return err
	}
	if !todo.Again.IsZero() {
		return e.store.DeleteRecords(ctx, record.Kind, record.Name)
	}
	_, err = store.Modify(ctx, e.store, record.Kind, record.Name, func(stored *erasure) error {
		stored.Again = e.now().Add(erasureRepeat)
		return nil
	})
	return err
}

func (e *ClickEraser) blank(ctx context.Context, ids []store.ID) error {
	erased := make(map[store.ID]bool, len(ids))
	for _, id := range ids {
		erased[id] = true
	}
	stretches, err := clickedIn(ctx, e.store, ids, clicklog.Seconds{Last: math.MaxUint32}, e.now())
	if err != nil {
		return err
	}
	for _, stretch := range stretches {
		err := e.log.Backwards(ctx, &stretch, func(block clicklog.Entry) (bool, error) {
			return true, e.log.Erase(ctx, block, erased)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
