// Package budget shares memory out among users, so that all of them together stay
// within a limit, and no one of them can take what the others need.
package budget

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Owner is whose share a reservation comes out of.
type Owner int64

// Budget is safe for concurrent use.
type Budget struct {
	all  *semaphore.Weighted
	each int64

	mu sync.Mutex
	// shares holds only the owners who have or await a reservation.
	shares map[Owner]*share
}

type share struct {
	bytes *semaphore.Weighted
	users int
}

// New returns a budget of total bytes, of which one owner may hold each.
func New(total, each int64) *Budget {
	return &Budget{all: semaphore.NewWeighted(total), each: each, shares: make(map[Owner]*share)}
}

// Reserve waits until the bytes are free, or until ctx ends. More than an owner's
// share counts as all of it. The caller must call release once.
func (b *Budget) Reserve(ctx context.Context, owner Owner, bytes int64) (release func(), err error) {
	bytes = min(bytes, b.each)
	own := b.join(owner)
	// An owner's requests queue for their own share first, so that they do not
	// stand in front of other owners'.
	if err := own.bytes.Acquire(ctx, bytes); err != nil {
		b.leave(owner)
		return nil, err
	}
	if err := b.all.Acquire(ctx, bytes); err != nil {
		own.bytes.Release(bytes)
		b.leave(owner)
		return nil, err
	}
	return func() {
		b.all.Release(bytes)
		own.bytes.Release(bytes)
		b.leave(owner)
	}, nil
}

func (b *Budget) join(owner Owner) *share {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.shares[owner] == nil {
		b.shares[owner] = &share{bytes: semaphore.NewWeighted(b.each)}
	}
	b.shares[owner].users++
	return b.shares[owner]
}

func (b *Budget) leave(owner Owner) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.shares[owner].users--
	if b.shares[owner].users == 0 {
		delete(b.shares, owner)
	}
}
