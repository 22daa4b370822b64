package links

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/store"
)

const (
	// A commit takes no more groups once it has this many rows.
	maxCommitRows = 4000
	// commitTimeout is long enough for a replica set to elect a new primary.
	commitTimeout = 12 * time.Second
	retryPause    = 100 * time.Millisecond
)

var errStopped = errors.New("the server is stopping")

// committer commits whatever rows are waiting as one transaction, on no timer: the
// rows that arrive during one commit make up the next.
type committer struct {
	links store.Links
	// isLocal is false for a store across a network. A commit's answer can be lost there,
	// so it is tried again.
	isLocal  func() bool
	queue    chan *group
	stopping chan struct{}
	stopped  chan struct{}
}

// group is one caller's rows. The outcome is set before done is closed.
type group struct {
	rows   []*store.Row
	stored []bool
	err    error
	done   chan struct{}
}

func startCommitter(links store.Links, isLocal func() bool) *committer {
	w := &committer{
		links:    links,
		isLocal:  isLocal,
		queue:    make(chan *group, 1024),
		stopping: make(chan struct{}),
		stopped:  make(chan struct{}),
	}
	go w.run()
	return w
}

// Insertion is what became of one row. With neither field set, it clashed with another.
type Insertion struct {
	Stored bool
	Err    error
}

// insert stores rows in a commit that it shares with other callers. Once the rows
// are queued it waits for their outcome, whatever becomes of ctx. A row that the
// store will never take fails alone.
func (w *committer) insert(ctx context.Context, rows []*store.Row) ([]Insertion, error) {
	stored, err := w.enqueue(ctx, rows)
	if fault.Is(err, fault.Internal) {
		// The search runs in the caller's goroutine, so that it holds up no other.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
		defer cancel()
		return w.isolate(ctx, rows), nil
	}
	if err != nil {
		return nil, err
	}
	return outcomesOf(stored), nil
}

// isolate commits rows apart from other callers', and halves them until each one
// that fails for good is alone.
func (w *committer) isolate(ctx context.Context, rows []*store.Row) []Insertion {
	stored, err := w.commit(ctx, rows)
	if err == nil {
		return outcomesOf(stored)
	}
	if len(rows) == 1 || !fault.Is(err, fault.Internal) {
		return slices.Repeat([]Insertion{{Err: err}}, len(rows))
	}
	half := len(rows) / 2
	return append(w.isolate(ctx, rows[:half]), w.isolate(ctx, rows[half:])...)
}

func outcomesOf(stored []bool) []Insertion {
	outcomes := make([]Insertion, len(stored))
	for i := range stored {
		outcomes[i].Stored = stored[i]
	}
	return outcomes
}

// enqueue queues rows for the next commit, and returns what that came to.
func (w *committer) enqueue(ctx context.Context, rows []*store.Row) ([]bool, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	g := &group{rows: rows, done: make(chan struct{})}
	select {
	case w.queue <- g:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case <-g.done:
		return g.stored, g.err
	case <-w.stopped:
	}
	select {
	case <-g.done: // the last commit held these rows
		return g.stored, g.err
	default:
		return nil, errStopped
	}
}

func (w *committer) run() {
	defer close(w.stopped)
	for {
		var first *group
		select {
		case first = <-w.queue:
		case <-w.stopping:
			return
		}
		// Requests that are ready to run get to join this commit.
		runtime.Gosched()
		groups, rows := []*group{first}, append([]*store.Row(nil), first.rows...)
		for len(rows) < maxCommitRows && len(w.queue) > 0 {
			g := <-w.queue
			groups, rows = append(groups, g), append(rows, g.rows...)
		}
		stored, err := w.commit(context.Background(), rows)
		for _, g := range groups {
			if g.err = err; err == nil {
				g.stored, stored = stored[:len(g.rows)], stored[len(g.rows):]
			}
			close(g.done)
		}
	}
}

func (w *committer) commit(ctx context.Context, rows []*store.Row) ([]bool, error) {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	for {
		stored, err := w.links.Insert(ctx, rows)
		if err == nil || w.isLocal() || fault.Is(err, fault.Internal) {
			return stored, err
		}
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
			return nil, err
		case <-w.stopping:
			return nil, err
		}
	}
}

func (w *committer) stop() {
	close(w.stopping)
	<-w.stopped
}
