package jobs

import (
	"context"
	"sync"

	"duan/internal/link"
)

// What jobs may hold in memory. Readings and runs have a pool each, so that a run
// which waits for its user's rate limit never keeps a file from being read.
const (
	// jobMemory is a job's rows and batches in hand. A workbook adds its indexes.
	jobMemory     = 32 << 20
	readingMemory = 320 << 20
	runningMemory = 512 << 20
)

// pool shares out memory, to one job of each user at a time. Unlike a queue, it
// lets a small job pass a large one that has to wait.
type pool struct {
	mu    sync.Mutex
	free  int64
	users map[link.Owner]bool
	// freed is closed, and replaced, whenever a job leaves.
	freed chan struct{}
}

func newPool(bytes int64) *pool {
	return &pool{free: bytes, users: make(map[link.Owner]bool), freed: make(chan struct{})}
}

// enter waits for room, and calls waiting if it has to. The caller must then leave.
func (p *pool) enter(ctx context.Context, user link.Owner, bytes int64, waiting func()) error {
	for {
		entered, freed := p.tryEnter(user, bytes)
		if entered {
			return nil
		}
		waiting()
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *pool) tryEnter(user link.Owner, bytes int64) (entered bool, freed <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.users[user] || bytes > p.free {
		return false, p.freed
	}
	p.users[user] = true
	p.free -= bytes
	return true, nil
}

func (p *pool) leave(user link.Owner, bytes int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.users, user)
	p.free += bytes
	close(p.freed)
	p.freed = make(chan struct{})
}
