// Package lease gives some work to one node at a time. A lease is part of the work's own record,
// and runs out by itself, so a node that dies holds the others up only briefly. Clocks can
// differ, so the work must do no harm if two nodes are ever at it together.
package lease

import (
	"context"
	"sync"
	"time"

	"duan/internal/lib/retry"
)

// Lease says who has the work, and until when. Its JSON is stored.
type Lease struct {
	Holder string    `json:"holder,omitempty"`
	Until  time.Time `json:"until,omitzero"`
}

// IsOpenTo reports whether a holder has the lease, or could take it.
func (l *Lease) IsOpenTo(holder string, now time.Time) bool {
	return l.Holder == holder || !now.Before(l.Until)
}

// Take takes or renews the lease for a length of time, and reports whether it could.
// A length of 0 gives it up.
func (l *Lease) Take(holder string, now time.Time, length time.Duration) bool {
	if !l.IsOpenTo(holder, now) {
		return false
	}
	*l = Lease{Holder: holder}
	if length > 0 {
		l.Until = now.Add(length).UTC()
	}
	return true
}

// KeepRenewing calls renew after each period, until stop is called. If that fails, the lease runs out.
func KeepRenewing(ctx context.Context, period time.Duration, renew func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for retry.Sleep(ctx, period) == nil {
			_ = renew(ctx)
		}
	})
	return func() {
		cancel()
		renewing.Wait()
	}
}
