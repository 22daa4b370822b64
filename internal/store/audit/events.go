// Package audit keeps what admins look back on: the log of administrative acts,
// and any other list of events that is capped and expires.
package audit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/store"
)

// MaxPage is the most events in a page.
const MaxPage = 1000

// Stamp identifies an event. Ids sort by time.
type Stamp struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
}

var idForm = regexp.MustCompile(`^[0-9a-f]{22}$`)

func idAt(t time.Time) string { return fmt.Sprintf("%014x", t.UnixMicro()) }

// Events is a list of one kind of event.
type Events[T any] struct {
	records store.Records
	kind    store.Kind
	keep    int
	expiry  time.Duration
	now     func() time.Time
}

// NewEvents returns the list of one kind in a store. It keeps the last keep
// events, each for as long as expiry.
func NewEvents[T any](records store.Records, kind store.Kind, keep int, expiry time.Duration, now func() time.Time) *Events[T] {
	return &Events[T]{records: records, kind: kind, keep: keep, expiry: expiry, now: now}
}

// Stamp returns the id and time for a new event.
func (e *Events[T]) Stamp() Stamp {
	var noise [4]byte
	_, _ = rand.Read(noise[:]) // never fails
	now := e.now().UTC()
	return Stamp{ID: fmt.Sprintf("%s%x", idAt(now), noise), Time: now}
}

// Add stores an event under the id of its stamp.
func (e *Events[T]) Add(ctx context.Context, id string, event T) error {
	record, err := store.Encode(e.kind, id, event)
	if err != nil {
		return err
	}
	return e.records.AddRecords(ctx, []store.Record{record})
}

// Modify changes the event under an id, which is zero if there is none yet.
func (e *Events[T]) Modify(ctx context.Context, id string, change func(*T) error) error {
	_, err := store.Modify(ctx, e.records, e.kind, id, change)
	return err
}

// Each passes every event to visit, newest first.
func (e *Events[T]) Each(ctx context.Context, visit func(T) error) error {
	return store.Pages(ctx, e.records, store.RecordQuery{Kind: e.kind, Reverse: true}, func(page []store.Record) error {
		for _, r := range page {
			event, err := store.Decode[T](r)
			if err != nil {
				return err
			}
			if err := visit(event); err != nil {
				return err
			}
		}
		return nil
	})
}

// Remove deletes an event.
func (e *Events[T]) Remove(ctx context.Context, id string) error {
	return e.records.DeleteRecords(ctx, e.kind, id)
}

// Get returns one event.
func (e *Events[T]) Get(ctx context.Context, id string) (event T, err error) {
	if err = store.ErrNotFound; idForm.MatchString(id) {
		event, err = store.Load[T](ctx, e.records, e.kind, id)
	}
	if errors.Is(err, store.ErrNotFound) {
		err = errNoSuchEvent.New(string(e.kind), id)
	}
	return event, err
}

// Page returns events, newest first, and the cursor of the next page.
func (e *Events[T]) Page(ctx context.Context, cursor string, limit int) (page []T, next string, err error) {
	if limit < 1 || limit > MaxPage {
		return nil, "", fault.BadLimit(MaxPage)
	} else if cursor != "" && !idForm.MatchString(cursor) {
		return nil, "", fault.BadCursor()
	}
	records, err := e.records.ListRecords(ctx, store.RecordQuery{Kind: e.kind, After: cursor, Reverse: true, Limit: limit + 1})
	if err != nil {
		return nil, "", err
	}
	if len(records) > limit {
		records, next = records[:limit], records[limit-1].Name
	}
	page = make([]T, len(records))
	for i, r := range records {
		if page[i], err = store.Decode[T](r); err != nil {
			return nil, "", err
		}
	}
	return page, next, nil
}

// Trim removes the events that are too old or too many.
func (e *Events[T]) Trim(ctx context.Context) error {
	return e.trimEach(ctx, func(store.Record) string { return "" })
}

// trimEach is Trim for events in groups, each of which keeps as many as the whole list would.
func (e *Events[T]) trimEach(ctx context.Context, groupOf func(store.Record) string) error {
	oldest := idAt(e.now().Add(-e.expiry))
	kept := make(map[string]int)
	return store.Prune(ctx, e.records, e.kind, func(r store.Record) bool {
		group := groupOf(r)
		kept[group]++
		return kept[group] > e.keep || r.Name < oldest
	})
}
