package webhooks

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"duan/internal/store"
	"duan/internal/store/lease"
	"duan/internal/store/outbox"
	"duan/internal/store/sequence"
)

const (
	// The backoff after a failure starts at firstBackoff, and doubles up to longestBackoff.
	firstBackoff   = 5 * time.Second
	longestBackoff = 30 * time.Minute
	// longestRetryAfter leaves room for a retry before events are given up.
	longestRetryAfter = patience / 2
	// recentDeliveries is how many a webhook shows.
	recentDeliveries = 20
)

// Delivery is one batch of events, and how its last try went.
type Delivery struct {
	ID          string      `json:"id" doc:"The header webhook-id, which a repeat keeps."`
	Type        outbox.Type `json:"type"`
	Items       int         `json:"items"`
	Time        time.Time   `json:"time" doc:"Of the last try."`
	Tries       int         `json:"tries"`
	Delivered   bool        `json:"delivered" doc:"The receiver answered with a status from 200 to 299, and a chat with no error."`
	Status      int         `json:"status,omitempty" doc:"The receiver's, if it answered."`
	Error       string      `json:"error,omitempty" doc:"Why the try failed."`
	Private     bool        `json:"private,omitempty" doc:"It failed because its address is private, and the webhook may not reach it."`
	ChatRefused bool        `json:"chatRefused,omitempty" doc:"The body of a chat's answer refused it, and error says why."`
	Millis      int64       `json:"milliseconds" doc:"How long the try took."`

	// size is the bytes of its items, and retryAfter the wait that the receiver asked for.
	size       int
	retryAfter time.Duration
}

// isTooLarge reports whether the receiver refused a delivery that can be split.
func (d Delivery) isTooLarge() bool {
	return d.Status == http.StatusRequestEntityTooLarge && d.Items > 1
}

// stretch is the positions of a queue from From up to To.
type stretch struct {
	From sequence.Position `json:"from"`
	To   sequence.Position `json:"to"`
}

// sent is a delivery, and where its events are.
type sent struct {
	Delivery
	stretch
}

// failure is the tries in a row that have failed for one type of event.
type failure struct {
	Tries   int       `json:"tries"`
	Since   time.Time `json:"since"`
	NextTry time.Time `json:"nextTry"`
}

// progress is how far a webhook has got. Its record is named by the webhook's id.
type progress struct {
	CreatedAt time.Time `json:"created"`
	// Positions is where the undelivered events start. It is nil if the record is absent.
	Positions map[outbox.Type]sequence.Position `json:"positions"`
	// Lease is that of the node which delivers.
	lease.Lease
	// Paused holds all deliveries until they are resumed.
	Paused bool `json:"paused,omitempty"`
	// MaxBytes, if set, is a lower limit on deliveries, since the receiver has answered 413.
	MaxBytes int `json:"maxBytes,omitempty"`
	// Failing is by type, since a receiver may refuse one and take the others.
	Failing map[outbox.Type]failure `json:"failing,omitempty"`
	Dropped int64                   `json:"dropped,omitempty"`
	// Resting is when a chat may have the next message of each type.
	Resting map[outbox.Type]time.Time `json:"resting,omitempty"`
	// Recent is newest first.
	Recent []sent `json:"recent,omitempty"`
}

// startProgress puts a new webhook at the end of its queues.
func (s *Service) startProgress(ctx context.Context, h *hook) (err error) {
	p := progress{CreatedAt: h.CreatedAt, Positions: make(map[outbox.Type]sequence.Position)}
	for t, q := range s.queuesOf(h) {
		if p.Positions[t], err = q.End(ctx); err != nil {
			return err
		}
	}
	record, err := store.Encode(store.KindDelivery, h.ID, p)
	if err != nil {
		return err
	}
	return s.records.PutRecord(ctx, record)
}

func (s *Service) loadProgress(ctx context.Context, h *hook) (progress, error) {
	return store.LoadOrZero[progress](ctx, s.records, store.KindDelivery, h.ID)
}

// changeProgress leaves a record absent, as it is once its webhook has been removed.
func (s *Service) changeProgress(ctx context.Context, h *hook, change func(*progress) error) (progress, error) {
	return store.Modify(ctx, s.records, store.KindDelivery, h.ID, func(p *progress) error {
		if p.Positions == nil {
			return store.ErrUnchanged
		}
		return change(p)
	})
}

// mayDeliver reports whether a node may deliver events of a type now.
func (p *progress) mayDeliver(node string, t outbox.Type, now time.Time) bool {
	backingOff := now.Before(p.Failing[t].NextTry) || now.Before(p.Resting[t])
	return p.Positions != nil && !p.Paused && !backingOff && p.IsOpenTo(node, now)
}

// rest holds back the next delivery of a type for a while.
func (p *progress) rest(t outbox.Type, length time.Duration, now time.Time) {
	if length == 0 {
		return
	}
	if p.Resting == nil {
		p.Resting = make(map[outbox.Type]time.Time)
	}
	p.Resting[t] = now.Add(length).UTC()
}

// limit returns the most bytes that a delivery's items may take.
func (p *progress) limit() int { return cmp.Or(p.MaxBytes, maxBytes) }

// failed returns the delivery that the waiting events of a type start with, if it has
// been tried. It is repeated as it was, so that it keeps its id.
func (p *progress) failed(t outbox.Type) (sent, bool) {
	i := slices.IndexFunc(p.Recent, func(d sent) bool {
		return d.Type == t && d.From == p.Positions[t] && d.To > d.From
	})
	if i < 0 {
		return sent{}, false
	}
	return p.Recent[i], true
}

// record notes a try. A scheduled one starts or ends the backoff of its type. One that a
// user asked for starts none, and ends them all if it succeeds.
func (p *progress) record(try sent, scheduled bool, now time.Time) sent {
	try.Tries = 1
	if i := slices.IndexFunc(p.Recent, func(d sent) bool { return d.ID == try.ID }); i >= 0 {
		try.Tries += p.Recent[i].Tries
		p.Recent = slices.Delete(p.Recent, i, i+1)
	}
	p.Recent = append([]sent{try}, p.Recent[:min(len(p.Recent), recentDeliveries-1)]...)
	if try.Delivered {
		p.pass(try.Type, try.stretch)
	}
	switch {
	case scheduled && try.Delivered:
		delete(p.Failing, try.Type)
	case scheduled:
		p.recordFailure(try, now)
	case try.Delivered:
		p.retryNow()
	}
	return try
}

// retryNow forgets what earlier failures have taught.
func (p *progress) retryNow() {
	p.Failing = nil
	p.MaxBytes = 0
}

// recordFailure decides what follows a scheduled try that has failed.
func (p *progress) recordFailure(try sent, now time.Time) {
	switch {
	case try.Status == http.StatusGone:
		p.Paused = true
	case try.isTooLarge():
		p.MaxBytes = try.size / 2
	case try.Status == http.StatusRequestEntityTooLarge && try.size > maxBytes:
		// One outsized event must not hold up the rest for a day.
		p.Dropped += p.pass(try.Type, try.stretch)
	default:
		p.backOff(try.Type, try.retryAfter, now)
	}
}

// backOff counts a failed try of a type, and sets when the next is due.
func (p *progress) backOff(t outbox.Type, retryAfter time.Duration, now time.Time) {
	f := p.Failing[t]
	if f.Tries == 0 {
		f.Since = now
	}
	f.Tries++
	wait := max(backoffAfter(f.Tries), min(retryAfter, longestRetryAfter))
	f.NextTry = now.Add(wait).UTC()
	if p.Failing == nil {
		p.Failing = make(map[outbox.Type]failure)
	}
	p.Failing[t] = f
}

// pass moves on over some events, unless another node has, and returns over how many.
func (p *progress) pass(t outbox.Type, s stretch) int64 {
	at, wanted := p.Positions[t]
	if !wanted || at < s.From || at >= s.To {
		return 0
	}
	p.Positions[t] = s.To
	return int64(s.To - at)
}

// backoffAfter takes off up to a tenth at random, so that retries do not arrive together.
func backoffAfter(failures int) time.Duration {
	backoff := min(firstBackoff<<min(failures-1, 20), longestBackoff)
	return backoff - rand.N(backoff/10)
}
