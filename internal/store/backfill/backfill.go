// Package backfill does the part of a migration that grows with the store. It runs
// in the background, a short step at a time and on one node at a time, and goes on
// from its last step after a stop or a crash.
package backfill

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"duan/internal/lib/retry"
	"duan/internal/store"
	"duan/internal/store/lease"
)

const (
	stepTimeout = 20 * time.Second
	// leaseTime is how long other nodes leave a backfill to the one that is at it.
	leaseTime = 3 * stepTimeout
)

// Backfill is one piece of such work.
type Backfill struct {
	// Name is stored, and so never changes.
	Name string
	Step Step
}

// Step does a short part of the work, from a cursor that is empty at first. It
// returns the next cursor, or nil when all is done. It must be safe to repeat,
// even on two nodes at once, and while the store is in use.
type Step func(ctx context.Context, s store.Store, cursor []byte) (next []byte, err error)

// progress is a backfill's record.
type progress struct {
	Cursor []byte `json:"cursor,omitempty"`
	Done   bool   `json:"done,omitempty"`
	lease.Lease
}

func recordName(backfill string) string { return "backfill " + backfill }

// Done reports whether a backfill has finished. Until then, whatever reads its
// results must also find the data that it has not reached.
func Done(ctx context.Context, s store.Records, name string) (bool, error) {
	p, err := store.LoadOrZero[progress](ctx, s, store.KindSystem, recordName(name))
	return p.Done, err
}

// Runner runs backfills for one node. One goroutine uses it at a time.
type Runner struct {
	store store.Store
	log   *slog.Logger
	now   func() time.Time
	id    string
	// pending is the backfills that are not known to be done.
	pending []Backfill
}

// NewRunner returns a runner that takes the backfills in the order given.
func NewRunner(s store.Store, backfills []Backfill, log *slog.Logger, now func() time.Time) *Runner {
	return &Runner{store: s, log: log, now: now, id: rand.Text(), pending: backfills}
}

// Run works until all is done, a step fails, or another node is found at work.
// Call it again from time to time: once all is done, that costs nothing.
func (r *Runner) Run(ctx context.Context) error {
	for len(r.pending) > 0 {
		done, err := r.finish(ctx, r.pending[0])
		if err != nil {
			return fmt.Errorf("the backfill %q: %w", r.pending[0].Name, err)
		}
		if !done {
			return nil
		}
		r.pending = r.pending[1:]
	}
	return nil
}

func (r *Runner) finish(ctx context.Context, b Backfill) (done bool, err error) {
	p, err := r.update(ctx, b, func(*progress) {})
	for err == nil && !p.Done && p.Holder == r.id {
		started := time.Now()
		hadWork := len(p.Cursor) > 0
		p, err = r.step(ctx, b, p.Cursor)
		if err != nil {
			return false, err
		}
		if p.Done {
			if hadWork { // A new store has nothing to fill, and its operator nothing to learn.
				r.log.Info("a backfill is done", "name", b.Name)
			}
			break
		}
		// Resting for as long as the step took leaves the store to requests.
		err = retry.Sleep(ctx, time.Since(started))
	}
	return p.Done, err
}

func (r *Runner) step(ctx context.Context, b Backfill, cursor []byte) (progress, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	next, err := b.Step(ctx, r.store, cursor)
	if err != nil {
		return progress{}, err
	}
	return r.update(ctx, b, func(p *progress) {
		p.Cursor = next
		p.Done = next == nil
	})
}

// update takes or renews the lease and applies change, unless the backfill is done
// or another node has the lease. It returns the record as it then stands.
func (r *Runner) update(ctx context.Context, b Backfill, change func(*progress)) (progress, error) {
	return store.Modify(ctx, r.store, store.KindSystem, recordName(b.Name), func(p *progress) error {
		if p.Done || !p.Take(r.id, r.now(), leaseTime) {
			return store.ErrUnchanged
		}
		change(p)
		return nil
	})
}

const linksPerStep = 500

type linkCursor struct {
	Created time.Time `json:"created"`
	ID      []byte    `json:"id"`
}

// OverLinks returns a Step that passes every link to visit, some at a time and
// newest first. It does not reach links that are made after it has begun.
func OverLinks(visit func(ctx context.Context, s store.Store, rows []*store.Row) error) Step {
	return func(ctx context.Context, s store.Store, cursor []byte) ([]byte, error) {
		var at linkCursor
		if len(cursor) > 0 {
			if err := json.Unmarshal(cursor, &at); err != nil {
				return nil, err
			}
		}
		after := store.Position{CreatedAt: at.Created, ID: store.ID(at.ID)}
		rows, err := s.List(ctx, store.Query{After: after, Limit: linksPerStep})
		if err != nil || len(rows) == 0 {
			return nil, err
		}
		last := rows[len(rows)-1].Position()
		if err := visit(ctx, s, rows); err != nil {
			return nil, err
		}
		return json.Marshal(linkCursor{Created: last.CreatedAt, ID: []byte(last.ID)})
	}
}
