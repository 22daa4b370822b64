package codes

import (
	"context"
	"sync"
	"time"
)

const leaseTimeout = 10 * time.Second

// segments counts through leased runs of numbers, and leases the next run in
// the background when a tenth of the current one is left.
type segments struct {
	leaser Leaser
	stripe Stripe
	size   uint64

	mu      sync.Mutex
	current segment
	// runStart is where the unbroken run that ends with current began.
	runStart uint64
	// floor is the lowest number that may still be given out.
	floor   uint64
	renewal *renewal
}

// renewal is a lease under way. Its fields are set before done is closed.
type renewal struct {
	done chan struct{}
	segment
	err error
}

func (s *segments) next(ctx context.Context) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.current.next >= s.current.end {
		if err := s.advance(ctx); err != nil {
			return 0, err
		}
	}
	n := s.current.next
	s.current.next += s.stripe.Step
	if left := (s.current.end - s.current.next) / s.stripe.Step; s.size > 1 && left <= s.size/10 && s.renewal == nil {
		s.renew()
	}
	return n, nil
}

func (s *segments) renew() {
	r := &renewal{done: make(chan struct{})}
	s.renewal = r
	go func(floor uint64) {
		defer close(r.done)
		ctx, cancel := context.WithTimeout(context.Background(), leaseTimeout)
		defer cancel()
		r.next, r.err = s.leaser.Lease(ctx, s.size, floor)
		r.end = r.next + s.size*s.stripe.Step
	}(s.floor)
}

// advance waits, without the lock, for the next segment.
func (s *segments) advance(ctx context.Context) error {
	if r := s.renewal; r == nil || r.failed() {
		s.renew()
	}
	r := s.renewal
	s.mu.Unlock()
	select {
	case <-r.done:
	case <-ctx.Done():
	}
	s.mu.Lock()
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.renewal == r && r.err == nil {
		if r.next != s.current.end {
			s.runStart = r.next
		}
		s.current, s.renewal = r.segment, nil
		s.raise(s.floor)
	}
	return r.err
}

func (r *renewal) failed() bool {
	select {
	case <-r.done:
		return r.err != nil
	default:
		return false
	}
}

// skip passes over count numbers.
func (s *segments) skip(count uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.raise(max(s.floor, s.current.next) + count*s.stripe.Step)
}

func (s *segments) raise(floor uint64) {
	s.floor = floor
	if floor > s.current.next {
		s.current.next = min(s.stripe.from(floor), s.current.end)
		s.runStart = s.current.next
	}
}

// close hands back the numbers not given out, and the last unused of those
// that were.
func (s *segments) close(ctx context.Context, unused uint64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	spare := s.current
	spare.next -= min(unused*s.stripe.Step, spare.next-s.runStart)
	if r := s.renewal; r != nil {
		<-r.done
		if r.err == nil && r.next == spare.end {
			spare.end = r.end
		} else if r.err == nil {
			spare = r.segment
		}
	}
	s.current, s.renewal, s.runStart = segment{}, nil, 0
	if spare.next == spare.end {
		return nil
	}
	return s.leaser.Return(ctx, spare.next, spare.end)
}
