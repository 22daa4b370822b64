package storecopy

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"duan/internal/store"
)

// Movable is an exclusive store that can move to another while it is in use. Every write
// must pass through it. This file has the writes, and movable_reads.go the rest.
type Movable struct {
	source store.Store
	// target is nil until the store has moved.
	target atomic.Pointer[store.Store]
	// changes is nil unless a move is under way.
	changes atomic.Pointer[changes]
	// writing is held for reading by each write, and so can pause them all.
	writing sync.RWMutex
	// merging is held by a move or by MergeDays, which can take hours, and endMerge cuts that short.
	merging  sync.Mutex
	endMerge atomic.Pointer[context.CancelFunc]
}

var _ store.Store = (*Movable)(nil)

// NewMovable wraps a store, and closes it when it is closed itself.
func NewMovable(source store.Store) *Movable { return &Movable{source: source} }

func (m *Movable) current() store.Store {
	if target := m.target.Load(); target != nil {
		return *target
	}
	return m.source
}

// Exclusive implements store.Store. It turns false with the move.
func (m *Movable) Exclusive() bool { return m.target.Load() == nil }

// Close implements store.Store. The source stays open after a move, for reads that have begun.
func (m *Movable) Close() error {
	if target := m.target.Load(); target != nil {
		return errors.Join((*target).Close(), m.source.Close())
	}
	return m.source.Close()
}

// write runs a write, and then has it note its keys for any move, even if it failed.
func (m *Movable) write(run func(store.Store) error, note func(*changes)) error {
	m.writing.RLock()
	defer m.writing.RUnlock()
	err := run(m.current())
	if c := m.changes.Load(); c != nil {
		note(c)
	}
	return err
}

func (m *Movable) Insert(ctx context.Context, rows []*store.Row) (stored []bool, err error) {
	err = m.write(func(s store.Store) error {
		stored, err = s.Insert(ctx, rows)
		return err
	}, func(c *changes) {
		for _, r := range rows {
			c.links.add(r.ID)
			if r.Token != "" {
				c.claims.add(r.Token)
			}
			for _, token := range r.OtherTokens {
				c.claims.add(token)
			}
		}
	})
	return stored, err
}

func (m *Movable) Claim(ctx context.Context, claims []store.Claim) error {
	return m.write(func(s store.Store) error { return s.Claim(ctx, claims) }, func(c *changes) {
		for _, claim := range claims {
			c.claims.add(claim.Token)
		}
	})
}

func (m *Movable) UpdateMany(ctx context.Context, revisions []store.Revision) (stored []bool, err error) {
	err = m.write(func(s store.Store) error {
		stored, err = s.UpdateMany(ctx, revisions)
		return err
	}, func(c *changes) {
		for _, r := range revisions {
			c.links.add(r.New.ID)
		}
	})
	return stored, err
}

func (m *Movable) UseVisit(ctx context.Context, id store.ID, limit int64) (used bool, err error) {
	err = m.write(func(s store.Store) error {
		used, err = s.UseVisit(ctx, id, limit)
		return err
	}, func(c *changes) { c.links.add(id) })
	return used, err
}

func (m *Movable) AddCounts(ctx context.Context, shipment store.Shipment) error {
	return m.write(func(s store.Store) error { return s.AddCounts(ctx, shipment) }, func(c *changes) {
		for _, count := range shipment.Counts {
			c.counts.add(countKey{count.Subject, count.Quarter})
		}
		c.records.add(recordKey{store.KindSender, shipment.Sender})
	})
}

// MergeDays does nothing during a move, which changes no answer.
func (m *Movable) MergeDays(ctx context.Context, before store.Quarter, dayOf func(store.Quarter) store.Quarter) error {
	if !m.merging.TryLock() {
		return nil
	}
	defer m.merging.Unlock()
	merging, end := context.WithCancel(ctx)
	defer end()
	m.endMerge.Store(&end)
	if err := m.current().MergeDays(merging, before, dayOf); merging.Err() == nil {
		return err
	}
	return ctx.Err()
}

// stopMerging ends any MergeDays, and takes the lock that keeps the next from starting.
func (m *Movable) stopMerging() {
	for !m.merging.TryLock() {
		if end := m.endMerge.Load(); end != nil {
			(*end)()
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (m *Movable) PutRecord(ctx context.Context, r store.Record) error {
	return m.write(func(s store.Store) error { return s.PutRecord(ctx, r) }, noting(r))
}

func (m *Movable) AddRecords(ctx context.Context, records []store.Record) error {
	return m.write(func(s store.Store) error { return s.AddRecords(ctx, records) }, noting(records...))
}

func (m *Movable) TransactRecords(ctx context.Context, decide func(store.RecordGetter) (store.RecordChanges, error)) error {
	written := []store.Record{store.TransactionLock}
	noteAndDecide := func(get store.RecordGetter) (store.RecordChanges, error) {
		decided, err := decide(get)
		written = append(append(written, decided.Put...), decided.Delete...)
		return decided, err
	}
	transact := func(s store.Store) error { return s.TransactRecords(ctx, noteAndDecide) }
	return m.write(transact, func(c *changes) { noting(written...)(c) })
}

func noting(records ...store.Record) func(*changes) {
	return func(c *changes) {
		for _, r := range records {
			c.records.add(recordKey{r.Kind, r.Name})
		}
	}
}

func (m *Movable) DeleteRecords(ctx context.Context, kind store.Kind, names ...string) error {
	return m.write(func(s store.Store) error { return s.DeleteRecords(ctx, kind, names...) }, func(c *changes) {
		for _, name := range names {
			c.records.add(recordKey{kind, name})
		}
	})
}

var errInUse = errors.New("a store that is in use cannot be the target of a copy")

func (*Movable) SetVersions(context.Context, []*store.Row) error { return errInUse }

func (*Movable) SetRecords(context.Context, []store.Record) error { return errInUse }

func (*Movable) RemoveCounts(context.Context, []store.Count) error { return errInUse }
