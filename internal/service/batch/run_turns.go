package batch

import (
	"context"
	"sync"

	"duan/internal/link"
)

// maxRunning bounds the pages that a node holds in memory.
const maxRunning = 2

// lane is the pages that wait for each other: a user's edits, or a user's erasures.
type lane struct {
	user    link.Owner
	erasing bool
}

// runTurns shares a node's room for pages among lanes. A lane has one page at a time
// running or waiting for room, so however many it sends, another lane waits for one at most.
type runTurns struct {
	running chan struct{}

	mu sync.Mutex
	// busy has a channel for each lane that has such a page. It is closed when the page ends.
	busy map[lane]chan struct{}
}

func newRunTurns() *runTurns {
	return &runTurns{running: make(chan struct{}, maxRunning), busy: make(map[lane]chan struct{})}
}

// take waits until a lane's page may run.
func (t *runTurns) take(ctx context.Context, l lane) (done func(), err error) {
	for ahead := t.enter(l); ahead != nil; ahead = t.enter(l) {
		select {
		case <-ahead:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	select {
	case t.running <- struct{}{}:
		return func() {
			<-t.running
			t.leave(l)
		}, nil
	case <-ctx.Done():
		t.leave(l)
		return nil, ctx.Err()
	}
}

// enter takes a lane and returns nil, or else returns what to wait for.
func (t *runTurns) enter(l lane) <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	ahead := t.busy[l]
	if ahead == nil {
		t.busy[l] = make(chan struct{})
	}
	return ahead
}

func (t *runTurns) leave(l lane) {
	t.mu.Lock()
	defer t.mu.Unlock()
	close(t.busy[l])
	delete(t.busy, l)
}
