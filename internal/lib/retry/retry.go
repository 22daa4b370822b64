// Package retry waits, and tries work again.
package retry

import (
	"context"
	"time"
)

// Sleep waits for a time. It returns the context's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Policy is told of each failure, with how many there have been. It says whether to try again,
// and how long to wait first.
type Policy func(err error, failures int) (wait time.Duration, again bool)

// Do runs work until it succeeds, the policy gives up, or the context ends.
func Do(ctx context.Context, policy Policy, work func() error) error {
	for failures := 1; ; failures++ {
		err := work()
		if err == nil {
			return nil
		}
		wait, again := policy(err, failures)
		if !again {
			return err
		}
		if err := Sleep(ctx, wait); err != nil {
			return err
		}
	}
}
