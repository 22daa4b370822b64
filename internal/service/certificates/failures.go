package certificates

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"duan/internal/store"
)

// The pause after a failed order doubles, which keeps within the limits of Let's Encrypt.
const (
	firstPause   = 2 * time.Minute
	longestPause = time.Hour
)

// failure is the last failed order for a host, since its last success.
type failure struct {
	Error string    `json:"error"`
	At    time.Time `json:"at"`
	Retry time.Time `json:"retry"`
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
	if err == nil && last.At.After(f.started) && f.now().Before(last.Retry) {
		return errPausing
	}
	return err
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
		return f.note(ctx, host, fmt.Sprintf("%.1000v", data["error"]))
	}
	return nil
}

func (f failures) note(ctx context.Context, host, cause string) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil // the node is stopping
	}
	f.log.Warn("no certificate was given, and it will be tried again", "host", host, "error", cause)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	_, err := store.Modify(ctx, f.records, store.KindCertificate, failureName(host), func(last *failure) error {
		pause := min(max(2*last.Retry.Sub(last.At), firstPause), longestPause)
		now := f.now().UTC()
		*last = failure{Error: cause, At: now, Retry: now.Add(pause)}
		return nil
	})
	return err
}
