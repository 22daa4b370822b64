// Package bulk moves links in and out in files: it shortens a sheet's URLs, adds
// their clicks to it, imports other shorteners' exports, and writes duan's own. It
// works through a Backend, so that the commands and the dashboard share it. It holds
// only a few batches in memory, however long the file.
package bulk

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

// Backend is the service, over the API or within the server.
type Backend interface {
	Describe(ctx context.Context) (link.Service, error)
	Lookup(ctx context.Context, shortURL string) (link.View, error)
	// LookupClicks, Create and Import answer each row separately and in order.
	LookupClicks(ctx context.Context, shortURLs []string) ([]link.Clicks, error)
	Create(ctx context.Context, requests []link.Request) ([]Made, error)
	Import(ctx context.Context, records []link.Record) ([]link.Imported, error)
}

// Made is what became of one request.
type Made struct {
	ShortURL string
	Status   link.Status
	Campaign string
	Reused   bool
	Err      error
	// renewed is set if the row held a link of another campaign.
	renewed bool
	// differs is set for a link that was kept, though its settings are not the row's.
	differs bool
}

// Remark is something that a user must be told of one row.
type Remark struct {
	// Row counts from 1: a sheet's rows, or the links of a dump or a JSON file.
	Row  int
	Code string
	// Err is set if the row failed, and otherwise Notes is.
	Err   *fault.Error
	Notes []fault.Note
}

// Failed reports whether the row made no link.
func (r Remark) Failed() bool { return r.Err != nil }

// Text returns the remark in English.
func (r Remark) Text() string {
	if r.Err != nil {
		return r.Err.Error()
	}
	return strings.Join(fault.InEnglish(r.Notes), "; ")
}

// Findings are what the first reading of a file has shown.
type Findings struct {
	// Format says how the file is read, and Notes what else was decided.
	Format fault.Note
	Notes  []fault.Note
	// Columns are those in use, if the file is a table.
	Columns []Column
	// Rows is how many rows hold data.
	Rows int
	// Memory is the bytes that the file needs while it is open, beyond a few batches.
	Memory int64
}

// note adds a note, unless it is the zero one.
func (f *Findings) note(n fault.Note) {
	if !n.IsZero() {
		f.Notes = append(f.Notes, n)
	}
}

// maxRows bounds a file's rows, and so what is written for them.
const maxRows = 20_000_000

// countRow counts a row of the first reading, which stops if ctx is done.
func (f *Findings) countRow(ctx context.Context) error {
	f.Rows++
	if f.Rows > maxRows {
		return errTooManyRows.New(maxRows)
	}
	return ctx.Err()
}

// Watcher is told how a job is going. Any field may be nil.
type Watcher struct {
	// Progress is given the number of rows done so far.
	Progress func(done int)
	Remark   func(Remark)
	// Waiting is told why nothing is moving, at each wait. Unlike the others, it
	// may be called from several goroutines at once.
	Waiting func(fault.Note)
	// Word puts the errors in a result's error column. If nil, they are in English.
	Word Wording
}

// Wording puts an error in the words of whoever will read it.
type Wording func(*fault.Error) string

func (w Watcher) waiting(n fault.Note) {
	if w.Waiting != nil {
		w.Waiting(n)
	}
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
// long as it takes, and an outage for a while. waiting, if not nil, is given the
// reason for each wait.
func persist[T any](ctx context.Context, waiting func(*fault.Error), call func() (T, error)) (T, error) {
	for giveUp := time.Now().Add(patience); ; {
		result, err := call()
		if fault.Is(err, fault.RateLimited) {
			giveUp = time.Now().Add(fault.Explain(err).RetryAfter() + patience)
		} else if !fault.Is(err, fault.Unavailable) || ctx.Err() != nil || time.Now().After(giveUp) {
			return result, err
		}
		if waiting != nil {
			waiting(fault.Explain(err))
		}
		select {
		case <-time.After(max(fault.Explain(err).RetryAfter(), 100*time.Millisecond)):
		case <-ctx.Done():
			return result, ctx.Err()
		}
	}
}

// IsOutage reports whether a note given to Watcher.Waiting tells of an outage, which
// any progress shows to be over. A rate limit still holds up the rest.
func IsOutage(why fault.Note) bool { return why.Name() == noteWaiting.Name() }

// waitNote says why a job waits. For a rate limit it says how long the links that
// are still to be made will take.
func waitNote(why *fault.Error, linksLeft int) fault.Note {
	at := slices.IndexFunc(why.Values(), func(v fault.Value) bool { return v.Name == "rate" })
	if at < 0 {
		return noteWaiting.New(why)
	}
	rate, err := link.ParseRate(why.Values()[at].Text)
	if err != nil || rate.IsZero() {
		return noteWaiting.New(why)
	}
	seconds := max(float64(linksLeft)*rate.Per.Seconds()/float64(rate.Count), why.RetryAfter().Seconds())
	if seconds < 120 {
		return noteRateSeconds.New(rate.String(), int(math.Ceil(seconds)))
	}
	return noteRateMinutes.New(rate.String(), int(math.Ceil(seconds/60)))
}
