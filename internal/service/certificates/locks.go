package certificates

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"duan/internal/store"
)

// A lock is a lease that its holder renews, so that a node which dies holds up the others only briefly.
const (
	leaseLength = 30 * time.Second
	renewEvery  = 5 * time.Second
	pollEvery   = 500 * time.Millisecond
)

type lease struct {
	Holder string    `json:"holder"`
	Until  time.Time `json:"until"`
}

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
	_, err := store.Modify(ctx, l.records, store.KindCertificate, "lock/"+name, func(current *lease) error {
		if current.Holder != holder && l.now().Before(current.Until) {
			return errLocked
		}
		*current = lease{Holder: holder}
		if length > 0 {
			current.Until = l.now().Add(length).UTC()
		}
		return nil
	})
	return err
}

func (l *locks) Lock(ctx context.Context, name string) error {
	holder := rand.Text()
	for {
		err := l.hold(ctx, name, holder, leaseLength)
		if err == nil {
			l.keep(name, holder)
		}
		if !errors.Is(err, errLocked) {
			return err
		}
		select {
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// keep renews a lease until it is released.
func (l *locks) keep(name, holder string) {
	stop := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-time.After(renewEvery):
				// At worst the lease runs out, and a certificate is ordered twice.
				_ = l.hold(context.Background(), name, holder, leaseLength)
			case <-stop:
				return
			}
		}
	})
	l.mu.Lock()
	earlier := l.held[name]
	l.held[name] = func() error {
		close(stop)
		renewing.Wait()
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
