// Package files has what the packages below it share. They move links in and out in files:
// shorten gives a sheet its links, results adds their clicks, importer reads other shorteners'
// exports, and export writes duan's own. They work through a Backend, so that the commands and
// the dashboard share them, and hold only a few batches in memory, however long the file.
package files

import (
	"context"
	"fmt"
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

// Column is a column that is used, and what for.
type Column struct {
	Use string `json:"use"`
	// Letter is its place, and Heading is empty if the file has no header.
	Letter  string `json:"letter"`
	Heading string `json:"heading"`
}

func (c Column) String() string { return "column " + c.Label() }

// Label names the column in no language.
func (c Column) Label() string {
	if c.Heading == "" {
		return c.Letter
	}
	return fmt.Sprintf("%s (%q)", c.Letter, c.Heading)
}

// SiteOf returns the short domains of a service.
func SiteOf(service link.Service) (*link.Site, error) {
	site, err := link.NewSite(service.BaseURL)
	if err != nil {
		return nil, err
	}
	site.AddDomains(service.Domains...)
	return site, nil
}

// Backend is the service, over the API or within the server.
type Backend interface {
	Describe(ctx context.Context) (link.Service, error)
	Lookup(ctx context.Context, shortURL string) (link.View, error)
	// LookupClicks, Create and Import answer each row separately and in order.
	LookupClicks(ctx context.Context, shortURLs []string) ([]link.Clicks, error)
	Create(ctx context.Context, requests []link.Request) ([]Made, error)
	Import(ctx context.Context, records []link.Record) ([]link.Imported, error)
	Sync(ctx context.Context, request link.Sync) (link.SyncResults, error)
	// Export passes the links that match a filter to visit, newest first, until that returns false.
	Export(ctx context.Context, filter link.Filter, visit func(*link.Record) bool) error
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
	// Warning, unless it is zero, must not be overlooked.
	Warning fault.Note
	// Columns are those in use, if the file is a table.
	Columns []Column
	// Rows is how many rows hold data.
	Rows int
	// Memory is the bytes that the file needs while it is open, beyond a few batches.
	Memory int64
}

// Note adds a note, unless it is the zero one.
func (f *Findings) Note(n fault.Note) {
	if !n.IsZero() {
		f.Notes = append(f.Notes, n)
	}
}

// maxRows bounds a file's rows, and so what is written for them.
const maxRows = 20_000_000

// CountRow counts a row of the first reading, which stops if ctx is done.
func (f *Findings) CountRow(ctx context.Context) error {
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

// TellWaiting calls Waiting, if there is one.
func (w Watcher) TellWaiting(n fault.Note) {
	if w.Waiting != nil {
		w.Waiting(n)
	}
}

// TellProgress calls Progress, if there is one.
func (w Watcher) TellProgress(done int) {
	if w.Progress != nil {
		w.Progress(done)
	}
}

// TellRemark calls Remark, if there is one.
func (w Watcher) TellRemark(r Remark) {
	if w.Remark != nil {
		w.Remark(r)
	}
}

// BatchBytes keeps a batch of long URLs well within what the API takes.
const BatchBytes = 2 << 20
