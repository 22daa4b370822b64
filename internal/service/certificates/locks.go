package certificates

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"duan/internal/lib/retry"
	"duan/internal/store"
	"duan/internal/store/lease"
)

// A lock is a lease that its holder renews, so that a node which dies holds up the others only briefly.
const (
	leaseLength = 30 * time.Second
	renewEvery  = 5 * time.Second
	pollEvery   = 500 * time.Millisecond
)

var errLocked = errors.New("someone else holds the lock")

// locks is a certmagic.Locker across all nodes.
type locks struct {
	records store.Records
	now     func() time.Time

	mu sync.Mutex
	// held has, for each of this node's locks, what releases it.
	held map[string]func() error
}

func newLocks(records store.Records, now func() time.Time) *locks {
	return &locks{records: records, now: now, held: make(map[string]func() error)}
}

// hold takes, renews or, with a length of 0, ends a lease.
func (l *locks) hold(ctx context.Context, name, holder string, length time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	_, err := store.Modify(ctx, l.records, store.KindCertificate, "lock/"+name, func(current *lease.Lease) error {
		if !current.Take(holder, l.now(), length) {
			return errLocked
		}
		return nil
	})
	return err
}

func (l *locks) Lock(ctx context.Context, name string) error {
	holder := rand.Text()
	whileLocked := func(err error, _ int) (time.Duration, bool) { return pollEvery, errors.Is(err, errLocked) }
	err := retry.Do(ctx, whileLocked, func() error { return l.hold(ctx, name, holder, leaseLength) })
	if err == nil {
		l.keep(name, holder)
	}
	return err
}

// keep renews a lease until it is released. At worst it runs out, and a certificate is ordered twice.
func (l *locks) keep(name, holder string) {
	stop := lease.KeepRenewing(context.Background(), renewEvery, func(ctx context.Context) error {
		return l.hold(ctx, name, holder, leaseLength)
	})
	l.mu.Lock()
	earlier := l.held[name]
	l.held[name] = func() error {
		stop()
		return l.hold(context.Background(), name, holder, 0)
	}
	l.mu.Unlock()
	if earlier != nil {
		_ = earlier() // its lease had run out
	}
}

func (l *locks) Unlock(_ context.Context, name string) error {
	l.mu.Lock()
	release := l.held[name]
	delete(l.held, name)
	l.mu.Unlock()
	if release == nil {
		return nil
	}
	return release()
}

// close releases the locks of renewals that a stop cuts short.
func (l *locks) close() {
	l.mu.Lock()
	held := l.held
	l.held = make(map[string]func() error)
	l.mu.Unlock()
	for _, release := range held {
		_ = release() // otherwise the lease runs out
	}
}
