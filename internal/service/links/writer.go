package links

import (
	"context"
	"errors"
	"runtime"
	"time"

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

// writer commits whatever rows are waiting as one transaction, on no timer: the
// rows that arrive during one commit make up the next.
type writer struct {
	links store.Links
	// retry is for stores across a network, where a commit's answer can be lost.
	retry    bool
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

func startWriter(links store.Links, retry bool) *writer {
	w := &writer{links: links, retry: retry, queue: make(chan *group, 1024), stopping: make(chan struct{}), stopped: make(chan struct{})}
	go w.run()
	return w
}

// insert is store.Links.Insert, sharing its commit with other callers. Once the
// rows are queued it waits for their outcome, whatever becomes of ctx.
func (w *writer) insert(ctx context.Context, rows []*store.Row) ([]bool, error) {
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

func (w *writer) run() {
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
		stored, err := w.commit(rows)
		for _, g := range groups {
			if g.err = err; err == nil {
				g.stored, stored = stored[:len(g.rows)], stored[len(g.rows):]
			}
			close(g.done)
		}
	}
}

func (w *writer) commit(rows []*store.Row) ([]bool, error) {
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	for {
		stored, err := w.links.Insert(ctx, rows)
		if err == nil || !w.retry {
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

func (w *writer) stop() {
	close(w.stopping)
	<-w.stopped
}
