// Package once makes a form that is sent twice act once, on any node. The first
// sending claims a record in the store, and leaves its result there for the
// others. A result may hold a secret, so it is encrypted under the form's token.
package once

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/store"
)

const (
	// ActTimeout bounds an act. A claim that has no result by then never gets one.
	ActTimeout = 25 * time.Second
	// maxResults is how many results Trim leaves.
	maxResults   = 100_000
	writeTimeout = 5 * time.Second
	pollPeriod   = 50 * time.Millisecond
)

// Results is what came of the forms that were sent lately. It is safe for
// concurrent use.
type Results struct {
	records store.Records
	now     func() time.Time
	limit   int
}

// NewResults returns the results in a store.
func NewResults(records store.Records, now func() time.Time) *Results {
	return &Results{records: records, now: now, limit: maxResults}
}

// claim is the body of a record.
type claim struct {
	Started time.Time `json:"started"`
	Expires time.Time `json:"expires"`
	// Result is encrypted JSON. It is empty while the act is under way.
	Result []byte `json:"result,omitempty"`
}

// Do calls act, unless that has been done for key within keep. It then returns
// the first result, waiting for it if need be, and reports a repeat. An act that
// fails is forgotten, so that it can be tried again.
//
// A browser drops its first request when the second is sent, so the context that
// act gets does not end with ctx.
func Do[T any](
	ctx context.Context, r *Results, key Key, keep time.Duration, act func(context.Context) (T, error),
) (result T, repeat bool, err error) {
	// Most forms are sent once, so the first try takes the record to be absent.
	var version int64
	for {
		err := r.put(ctx, key, version, claim{Started: r.now(), Expires: r.now().Add(keep)})
		if err == nil {
			break
		}
		if !errors.Is(err, store.ErrConflict) {
			return result, false, err
		}
		var sealed []byte
		sealed, version, err = r.await(ctx, key)
		if err != nil {
			return result, false, err
		}
		if sealed != nil {
			result, err = decode[T](key, sealed)
			return result, true, err
		}
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ActTimeout)
	defer cancel()
	result, err = act(ctx)
	if err != nil {
		r.release(ctx, key)
		return result, false, err
	}
	plain, err := json.Marshal(result)
	if err != nil {
		return result, false, fault.Permanent(err)
	}
	// The act stands even if this fails. A repeat then learns that its result is unknown.
	_ = r.put(ctx, key, version+1, claim{Expires: r.now().Add(keep), Result: key.seal(plain)})
	return result, false, nil
}

// Recall returns the result that Do has kept for key, if there is one. It waits
// for an act that is under way.
func Recall[T any](ctx context.Context, r *Results, key Key) (result T, found bool, err error) {
	sealed, _, err := r.await(ctx, key)
	if err != nil || sealed == nil {
		return result, false, err
	}
	result, err = decode[T](key, sealed)
	return result, err == nil, err
}

func decode[T any](key Key, sealed []byte) (T, error) {
	var result T
	plain, err := key.open(sealed)
	if err == nil {
		err = json.Unmarshal(plain, &result)
	}
	if err != nil {
		return result, fault.Permanent(fmt.Errorf("reading the result of a form: %w", err))
	}
	return result, nil
}

// put finishes even if ctx ends, or a claim could be stored that nobody acts on.
func (r *Results) put(ctx context.Context, key Key, version int64, c claim) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	record, err := store.Encode(store.KindForm, key.name, c)
	if err != nil {
		return err
	}
	record.Version = version
	return r.records.PutRecord(ctx, record)
}

// release drops a claim. If the store fails, the claim is left to expire.
func (r *Results) release(ctx context.Context, key Key) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	_ = r.records.DeleteRecords(ctx, store.KindForm, key.name)
}

// await returns key's result once no act is under way. If there is none, it
// returns the version that a new claim must replace.
func (r *Results) await(ctx context.Context, key Key) (sealed []byte, version int64, err error) {
	for {
		record, err := r.records.GetRecord(ctx, store.KindForm, key.name)
		if errors.Is(err, store.ErrNotFound) {
			return nil, 0, nil
		}
		if err != nil {
			return nil, 0, err
		}
		c, err := store.Decode[claim](record)
		switch {
		case err != nil:
			return nil, 0, err
		case !r.now().Before(c.Expires):
			return nil, record.Version, nil
		case len(c.Result) > 0:
			return c.Result, record.Version, nil
		case r.now().Sub(c.Started) > ActTimeout:
			return nil, 0, errResultUnknown.New()
		}
		select {
		case <-time.After(pollPeriod):
		case <-ctx.Done():
			return nil, 0, errResultUnknown.New()
		}
	}
}

// Trim removes the results that have expired. If too many are left, it removes
// those that would expire first.
func (r *Results) Trim(ctx context.Context) error {
	var expiries []time.Time
	err := r.removeExpired(ctx, r.now(), func(expires time.Time) { expiries = append(expiries, expires) })
	if err != nil || len(expiries) <= r.limit {
		return err
	}
	slices.SortFunc(expiries, time.Time.Compare)
	return r.removeExpired(ctx, expiries[len(expiries)-r.limit-1], func(time.Time) {})
}

// removeExpired removes the records that expire by a time, and passes the expiry
// of each other one to kept.
func (r *Results) removeExpired(ctx context.Context, by time.Time, kept func(time.Time)) error {
	return store.Prune(ctx, r.records, store.KindForm, func(record store.Record) bool {
		c, err := store.Decode[claim](record)
		if err != nil || !c.Expires.After(by) {
			return true
		}
		kept(c.Expires)
		return false
	})
}
