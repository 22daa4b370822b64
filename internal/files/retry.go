package files

import (
	"context"
	"math"
	"slices"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/lib/retry"
	"duan/internal/link"
)

// patience is how long a service that is away is waited for.
const patience = time.Minute

// Retry repeats a call that is safe to repeat. It waits out rate limits for as long as it
// takes, and an outage for a while. waiting, if not nil, is given the reason for each wait.
func Retry[T any](ctx context.Context, waiting func(*fault.Error), call func() (T, error)) (result T, err error) {
	giveUp := time.Now().Add(patience)
	policy := func(err error, _ int) (time.Duration, bool) {
		why := fault.Explain(err)
		if fault.Is(err, fault.RateLimited) {
			giveUp = time.Now().Add(why.RetryAfter() + patience)
		} else if !fault.Is(err, fault.Unavailable) || ctx.Err() != nil || time.Now().After(giveUp) {
			return 0, false
		}
		if waiting != nil {
			waiting(why)
		}
		return max(why.RetryAfter(), 100*time.Millisecond), true
	}
	err = retry.Do(ctx, policy, func() (err error) {
		result, err = call()
		return err
	})
	return result, err
}

// IsOutage reports whether a note given to Watcher.Waiting tells of an outage, which
// any progress shows to be over. A rate limit still holds up the rest.
func IsOutage(why fault.Note) bool { return why.Name() == NoteWaiting.Name() }

// WaitNote says why a job waits. For a rate limit it says how long the links that
// are still to be made will take.
func WaitNote(why *fault.Error, linksLeft int) fault.Note {
	at := slices.IndexFunc(why.Values(), func(v fault.Value) bool { return v.Name == "rate" })
	if at < 0 {
		return NoteWaiting.New(why)
	}
	rate, err := link.ParseRate(why.Values()[at].Text)
	if err != nil || rate.IsZero() {
		return NoteWaiting.New(why)
	}
	seconds := max(float64(linksLeft)*rate.Per.Seconds()/float64(rate.Count), why.RetryAfter().Seconds())
	if seconds < 120 {
		return noteRateSeconds.New(rate.String(), int(math.Ceil(seconds)))
	}
	return noteRateMinutes.New(rate.String(), int(math.Ceil(seconds/60)))
}
