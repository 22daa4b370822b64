package webhooks

import (
	"context"
	"time"

	"duan/internal/store"
	"duan/internal/store/lease"
	"duan/internal/store/outbox"
)

const (
	// leaseTime is how long others leave a webhook to the node that delivers to it. A
	// lease that runs out too soon costs only a repeat.
	leaseTime = 5 * time.Second
	// leaseRenewal is how often a node renews a lease that it is using.
	leaseRenewal = time.Second
)

// takeLease leases a webhook to this node, if that may deliver a type now.
func (s *Service) takeLease(ctx context.Context, h *hook, t outbox.Type) (progress, error) {
	return s.changeProgress(ctx, h, func(p *progress) error {
		now := s.now()
		justRenewed := p.Holder == s.name && p.Until.Sub(now) > leaseTime-leaseRenewal
		if justRenewed || !p.mayDeliver(s.name, t, now) {
			return store.ErrUnchanged
		}
		p.Take(s.name, now, leaseTime)
		return nil
	})
}

// keepLease renews this node's lease until stop is called, since a receiver may take
// longer to answer than a lease lasts.
func (s *Service) keepLease(ctx context.Context, h *hook) (stop func()) {
	return lease.KeepRenewing(ctx, leaseRenewal, func(ctx context.Context) error {
		_, err := s.changeProgress(ctx, h, func(p *progress) error {
			if p.Holder != s.name {
				return store.ErrUnchanged
			}
			p.Take(s.name, s.now(), leaseTime)
			return nil
		})
		return err
	})
}
