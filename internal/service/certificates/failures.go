package certificates

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/mholt/acmez/v3/acme"

	"duan/internal/store"
)

const (
	// The pause after a failed order starts at firstPause, and doubles up to longestPause.
	firstPause   = 2 * time.Minute
	longestPause = time.Hour
	// An order for a domain that does not point here fails two validations. Let's Encrypt allows
	// five in an hour, and suspends a name after a long run of them. So from the second such
	// order on, the pause starts at an hour, and doubles up to a day.
	firstValidationPause   = time.Hour
	longestValidationPause = 24 * time.Hour
	// longestRetryAfter is the longest period of Let's Encrypt's limits.
	longestRetryAfter = 7 * 24 * time.Hour
)

// failure is the last failed order for a host, since its last success.
type failure struct {
	Error string    `json:"error"`
	At    time.Time `json:"at"`
	Retry time.Time `json:"retry"`
	// Invalid counts the orders that have failed their validation.
	Invalid int `json:"invalid,omitempty"`
	// RetryAfter is the time that the authority named, if any. It holds through a restart.
	RetryAfter time.Time `json:"retryAfter,omitzero"`
}

// next returns the failure that follows f.
func (f failure) next(cause error, now time.Time) failure {
	next := failure{Error: fmt.Sprintf("%.1000v", cause), At: now, Invalid: f.Invalid}
	pause := min(max(2*f.Retry.Sub(f.At), firstPause), longestPause)
	problem, _ := errors.AsType[acme.Problem](cause)
	if _, isValidation := problem.Resource.(acme.Authorization); isValidation {
		next.Invalid++
		if next.Invalid > 1 {
			pause = min(firstValidationPause<<min(next.Invalid-2, 10), longestValidationPause)
		}
	}
	if refused, _ := errors.AsType[orderError](cause); refused.retryAfter > 0 {
		asked := min(refused.retryAfter, longestRetryAfter)
		next.RetryAfter = now.Add(asked)
		pause = max(pause, asked)
	}
	next.Retry = now.Add(pause)
	return next
}

func failureName(host string) string { return "failure/" + host }

// failures keeps failed orders in the store, so that every node shows them and pauses after them.
type failures struct {
	records store.Records
	log     *slog.Logger
	now     func() time.Time
	// started is this node's start. It tries at once what failed earlier, as the cause may have been mended.
	started time.Time
}

var errPausing = errors.New("the last order failed, and the next is not due")

func (f failures) load(ctx context.Context, host string) (failure, error) {
	return store.LoadOrZero[failure](ctx, f.records, store.KindCertificate, failureName(host))
}

func (f failures) checkDue(ctx context.Context, host string) error {
	last, err := f.load(ctx, host)
	if err != nil {
		return err
	}
	now := f.now()
	if now.Before(last.RetryAfter) || last.At.After(f.started) && now.Before(last.Retry) {
		return errPausing
	}
	return nil
}

// watch gets the library's events. Those of an order come while the order's lock is held.
func (f failures) watch(ctx context.Context, event string, data map[string]any) error {
	host, _ := data["identifier"].(string)
	switch event {
	case "cert_obtaining":
		return f.checkDue(ctx, host)
	case "cert_obtained":
		f.log.Info("got a certificate", "host", host)
		return f.records.DeleteRecords(ctx, store.KindCertificate, failureName(host))
	case "cert_failed":
		cause, _ := data["error"].(error)
		return f.note(ctx, host, cause)
	}
	return nil
}

func (f failures) note(ctx context.Context, host string, cause error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil // the node is stopping
	}
	f.log.Warn("no certificate was given, and it will be tried again", "host", host, "error", fmt.Sprintf("%.1000v", cause))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	_, err := store.Modify(ctx, f.records, store.KindCertificate, failureName(host), func(last *failure) error {
		*last = last.next(cause, f.now().UTC())
		return nil
	})
	return err
}
