package webhooks

import (
	"context"
	"sync"
	"time"

	"duan/internal/store"
	"duan/internal/store/outbox"
)

const (
	// leaseTime is how long others leave a webhook to the node that delivers to it. A
	// lease that runs out too soon costs only a repeat.
	leaseTime = 5 * time.Second
	// leaseRenewal is how often a node renews a lease that it is using.
	leaseRenewal = time.Second
)

func (p *progress) lease(node string, now time.Time) {
	p.Holder = node
	p.LeaseEnd = now.Add(leaseTime)
}

// takeLease leases a webhook to this node, if that may deliver a type now.
func (s *Service) takeLease(ctx context.Context, h *hook, t outbox.Type) (progress, error) {
	return s.changeProgress(ctx, h, func(p *progress) error {
		now := s.now()
		justRenewed := p.Holder == s.name && p.LeaseEnd.Sub(now) > leaseTime-leaseRenewal
		if justRenewed || !p.mayDeliver(s.name, t, now) {
			return store.ErrUnchanged
		}
		p.lease(s.name, now)
		return nil
	})
}

// keepLease renews this node's lease until stop is called, since a receiver may take
// longer to answer than a lease lasts.
func (s *Service) keepLease(ctx context.Context, h *hook) (stop func()) {
	renew := func(p *progress) error {
		if p.Holder != s.name {
			return store.ErrUnchanged
		}
		p.lease(s.name, s.now())
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-time.After(leaseRenewal):
				_, _ = s.changeProgress(ctx, h, renew) // A failure costs at most a repeat.
			case <-ctx.Done():
				return
			}
		}
	})
	return func() {
		cancel()
		renewing.Wait()
	}
}
