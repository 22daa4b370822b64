// Package sequence keeps a numbered series of items, such as clicks, in a store's
// records. Items are added in entries, and an entry is made by creating the record
// after the last one. So there are no gaps, entries never commit out of order, and
// a reader who remembers a position misses nothing, whichever nodes write.
package sequence

import (
	"context"
	"time"

	"duan/internal/store"
)

// Position is how many items came before an item.
type Position int64

// Log is one series, whose entries have a note of type N. It is safe for concurrent use.
type Log[N any] struct {
	records store.Records
	kind    store.Kind
	now     func() time.Time
	// maxCount is set by PastDamage.
	maxCount int
}

// New returns the series that has a kind of record to itself.
func New[N any](records store.Records, kind store.Kind, now func() time.Time) *Log[N] {
	return &Log[N]{records: records, kind: kind, now: now}
}

// Last returns the newest entry, which is zero if there has been none.
func (l *Log[N]) Last(ctx context.Context) (Entry[N], error) {
	return l.first(ctx, store.RecordQuery{Reverse: true})
}

// Holding returns the entry that holds a position, or else the last one before it,
// or else a zero entry.
func (l *Log[N]) Holding(ctx context.Context, p Position) (Entry[N], error) {
	return l.first(ctx, store.RecordQuery{After: nameOf(p + 1), Reverse: true})
}

func (l *Log[N]) first(ctx context.Context, query store.RecordQuery) (Entry[N], error) {
	query.Limit = 1
	entries, err := l.list(ctx, query)
	if err != nil || len(entries) == 0 {
		return Entry[N]{}, err
	}
	return entries[0], nil
}

func (l *Log[N]) list(ctx context.Context, query store.RecordQuery) ([]Entry[N], error) {
	query.Kind = l.kind
	records, err := l.records.ListRecords(ctx, query)
	if err != nil {
		return nil, err
	}
	return l.decodeAll(ctx, records)
}

// Get returns the entry that starts at each position in turn, or a zero one.
func (l *Log[N]) Get(ctx context.Context, starts ...Position) ([]Entry[N], error) {
	names := make([]string, len(starts))
	for i, p := range starts {
		names[i] = nameOf(p)
	}
	records, err := l.records.GetRecords(ctx, l.kind, names)
	if err != nil {
		return nil, err
	}
	return l.decodeAll(ctx, records)
}

// End returns the position that the next item will have.
func (l *Log[N]) End(ctx context.Context) (Position, error) {
	last, err := l.Last(ctx)
	return last.End(), err
}

// Following returns an empty entry for the place after last.
func (l *Log[N]) Following(last Entry[N]) Entry[N] {
	return Entry[N]{Start: last.End(), head: head[N]{Micros: max(l.now().UnixMicro(), last.Micros)}}
}

// Put stores an entry from Following, or changes one that was read. It returns
// store.ErrConflict if someone else got there first.
func (l *Log[N]) Put(ctx context.Context, e Entry[N]) error {
	record, err := e.encode(l.kind)
	if err != nil {
		return err
	}
	return l.records.PutRecord(ctx, record)
}

// Append adds count items. After an error they may have been added.
func (l *Log[N]) Append(ctx context.Context, count int, items []byte) error {
	return store.Append(ctx, l.records, l.kind, func(last store.Record) (store.Record, error) {
		entries, err := l.decodeAll(ctx, []store.Record{last})
		if err != nil {
			return store.Record{}, err
		}
		e := l.Following(entries[0])
		e.Count = count
		e.SetItems(items)
		return e.encode(l.kind)
	})
}

// pageBytes is about how much Walk reads at once.
const pageBytes = 1 << 20

// Walk passes the entries that end after a position to visit, oldest first, for as
// long as it asks for more.
func (l *Log[N]) Walk(ctx context.Context, from Position, visit func(Entry[N]) (more bool, err error)) error {
	holding, err := l.Holding(ctx, from)
	if err != nil {
		return err
	}
	if holding.End() > from {
		if more, err := visit(holding); err != nil || !more {
			return err
		}
	}
	query := store.RecordQuery{Limit: 1}
	if holding.Count > 0 {
		query.After = nameOf(holding.Start)
	}
	for {
		entries, err := l.list(ctx, query)
		if err != nil {
			return err
		}
		largest := 1
		for _, e := range entries {
			if more, err := visit(e); err != nil || !more {
				return err
			}
			largest = max(largest, len(e.packed))
			query.After = nameOf(e.Start)
		}
		if len(entries) < query.Limit {
			return nil
		}
		query.Limit = min(4*query.Limit, pageBytes/largest+1, 500)
	}
}

// Seek returns the start of the first entry that was added after a time, or else the end.
func (l *Log[N]) Seek(ctx context.Context, after time.Time) (Position, error) {
	oldest, err := l.first(ctx, store.RecordQuery{})
	if err != nil {
		return 0, err
	}
	low := oldest.Start
	high, err := l.End(ctx)
	for low < high && err == nil {
		middle := low + (high-low)/2
		var e Entry[N]
		e, err = l.Holding(ctx, middle)
		if e.AddedAt().After(after) {
			high = e.Start
		} else {
			low = max(e.End(), middle+1)
		}
	}
	return low, err
}
