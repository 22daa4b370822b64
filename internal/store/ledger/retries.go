package ledger

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"duan/internal/store"
)

// Retry is some orders that are to be credited again, in case a click has arrived late. Its
// record's name starts with when it is due.
type Retry struct {
	name string
	// Step counts the waits so far.
	Step int   `json:"step"`
	Keys []Key `json:"keys"`
}

func dueFrom(t time.Time) string { return fmt.Sprintf("%012x", t.UnixMilli()) }

// Schedule queues a retry.
func (tx *Tx) Schedule(retry Retry, due time.Time) error {
	return put(tx, store.KindConversionRetry, dueFrom(due)+" "+rand.Text(), retry)
}

// Take removes retries from the queue. It returns, as they now are, those that another node has not taken.
func (tx *Tx) Take(retries []Retry) ([]Retry, error) {
	names := make([]string, len(retries))
	for i, retry := range retries {
		names[i] = retry.name
	}
	records, err := tx.get(store.KindConversionRetry, names)
	if err != nil {
		return nil, err
	}
	records = slices.DeleteFunc(records, func(r store.Record) bool { return r.Version == 0 })
	tx.changes.Delete = append(tx.changes.Delete, records...)
	return decodeRetries(records)
}

func decodeRetries(records []store.Record) (retries []Retry, err error) {
	for _, r := range records {
		retry, err := store.Decode[Retry](r)
		if err != nil {
			return nil, err
		}
		retry.name = r.Name
		retries = append(retries, retry)
	}
	return retries, nil
}

// Due returns the first retries that are due, with about limit orders at most.
func (l *Ledger) Due(ctx context.Context, now time.Time, limit int) ([]Retry, error) {
	var due []Retry
	orders := 0
	ranges := []nameRange{{before: dueFrom(now)}}
	err := scan(ctx, l.store, store.KindConversionRetry, ranges, func(records []store.Record) (bool, error) {
		retries, err := decodeRetries(records)
		for _, retry := range retries {
			if orders < limit {
				due = append(due, retry)
				orders += len(retry.Keys)
			}
		}
		return orders < limit, err
	})
	return due, err
}

// Unschedule takes orders out of the queue, whose records hold their ids.
func (l *Ledger) Unschedule(ctx context.Context, unwanted func(Key) bool) error {
	all := []nameRange{{before: "~"}}
	return scan(ctx, l.store, store.KindConversionRetry, all, func(records []store.Record) (bool, error) {
		retries, err := decodeRetries(records)
		retries = slices.DeleteFunc(retries, func(r Retry) bool { return !slices.ContainsFunc(r.Keys, unwanted) })
		if err != nil || len(retries) == 0 {
			return true, err
		}
		return true, l.Change(ctx, func(tx *Tx) error {
			taken, err := tx.Take(retries)
			if err != nil {
				return err
			}
			for _, retry := range taken {
				retry.Keys = slices.DeleteFunc(retry.Keys, unwanted)
				// A name that starts as the old one does is due at the same time.
				if err := put(tx, store.KindConversionRetry, retry.name[:12]+" "+rand.Text(), retry); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
