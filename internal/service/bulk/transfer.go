// Package bulk moves links in and out in files: it shortens a sheet's URLs,
// imports other shorteners' exports, and writes duan's own. It works through a
// Backend, so that the commands and the dashboard share it. It holds only a few
// batches in memory, however long the file.
package bulk

import (
	"context"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

// Backend is the service, over the API or within the server.
type Backend interface {
	Describe(ctx context.Context) (link.Service, error)
	// Create and Import answer each row separately and in order.
	Create(ctx context.Context, requests []link.Request) ([]Made, error)
	Import(ctx context.Context, records []link.Record) ([]link.Imported, error)
}

// Made is what became of one request.
type Made struct {
	ShortURL string
	Status   link.Status
	Reused   bool
	Err      error
}

// Remark is something that a user must be told of one row.
type Remark struct {
	// Row counts from 1: a sheet's rows, or the links of a dump or a JSON file.
	Row  int    `json:"row"`
	Code string `json:"code,omitempty"`
	Text string `json:"text"`
	// Failed is set if the row made no link.
	Failed bool `json:"failed"`
}

// Watcher is told how a job is going. Either field may be nil.
type Watcher struct {
	// Progress is given the number of rows done so far.
	Progress func(done int)
	Remark   func(Remark)
}

func (w Watcher) progress(done int) {
	if w.Progress != nil {
		w.Progress(done)
	}
}

func (w Watcher) remark(r Remark) {
	if w.Remark != nil {
		w.Remark(r)
	}
}

const (
	// batchBytes keeps a batch of long URLs well within what the API takes.
	batchBytes = 2 << 20
	// patience is how long a service that is away is waited for.
	patience = time.Minute
)

// persist repeats a call that is safe to repeat. It waits out rate limits for as
// long as it takes, and an outage for a while.
func persist[T any](ctx context.Context, call func() (T, error)) (T, error) {
	for giveUp := time.Now().Add(patience); ; {
		result, err := call()
		if fault.Is(err, fault.RateLimited) {
			giveUp = time.Now().Add(fault.Explain(err).RetryAfter() + patience)
		} else if !fault.Is(err, fault.Unavailable) || ctx.Err() != nil || time.Now().After(giveUp) {
			return result, err
		}
		select {
		case <-time.After(max(fault.Explain(err).RetryAfter(), 100*time.Millisecond)):
		case <-ctx.Done():
			return result, ctx.Err()
		}
	}
}

// cause returns what a row's error says, without its wrapping.
func cause(err error) string { return fault.Explain(err).Error() }
