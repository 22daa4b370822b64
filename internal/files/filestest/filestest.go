// Package filestest has the fake service and the sample files that the tests of files share.
package filestest

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding"

	"duan/internal/files"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// Customers is a small sheet.
const Customers = `phone,url,title,expires
0044123,https://example.com/a?x=1,Spring,2030-01-31
8613800138000,https://example.com/b,Summer,2030-02-03
`

var (
	// Today is the time in every test.
	Today   = time.Date(2029, 6, 1, 12, 0, 0, 0, time.UTC)
	service = link.Service{BaseURL: "https://s.example/go", BasePath: "/go", Schemes: link.Schemes{"http", "https"}, Reuse: "always"}
)

// Recorder is a Backend that keeps what it is sent. Like the API's client, it
// fails a whole batch that cannot be written as JSON.
type Recorder struct {
	mu       sync.Mutex
	Requests []link.Request
	Records  []link.Record
	// Refusals answer the first calls of Create.
	Refusals []error
}

func (*Recorder) Describe(context.Context) (link.Service, error) { return service, nil }

func (*Recorder) Lookup(context.Context, string) (link.View, error) {
	return link.View{}, fault.Received{Reason: fault.Forbidden}.Err()
}

func (*Recorder) LookupClicks(_ context.Context, shortURLs []string) ([]link.Clicks, error) {
	return make([]link.Clicks, len(shortURLs)), nil
}

func (r *Recorder) Create(_ context.Context, requests []link.Request) (made []files.Made, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.Refusals) > 0 {
		err, r.Refusals = r.Refusals[0], r.Refusals[1:]
		return nil, err
	}
	for _, request := range requests {
		_, err := link.CleanURL(request.LongURL, service.Schemes)
		if err == nil {
			r.Requests = append(r.Requests, request)
		}
		made = append(made, files.Made{ShortURL: fmt.Sprint("S", len(r.Requests)), Status: link.StatusActive, Err: err})
	}
	return made, Sendable(requests)
}

func (r *Recorder) Import(_ context.Context, records []link.Record) ([]link.Imported, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Records = append(r.Records, records...)
	return make([]link.Imported, len(records)), Sendable(records)
}

// Sendable fails for a batch that the API would not take.
func Sendable[T any](batch []T) error {
	if _, err := json.Marshal(batch); err != nil || len(batch) > link.MaxBatch {
		return fault.Received{Reason: fault.Malformed, Detail: fmt.Sprintf("a batch of %d cannot be sent: %v", len(batch), err)}.Err()
	}
	return nil
}

// FileOf returns a file that holds text.
func FileOf(name, text string) sheet.File {
	return sheet.File{ReaderAt: strings.NewReader(text), Name: name, Size: int64(len(text))}
}

// Encoded returns text in another encoding.
func Encoded(t testing.TB, e encoding.Encoding, text string) string {
	t.Helper()
	text, err := e.NewEncoder().String(text)
	check(t, err)
	return text
}

// Trial is what a run sent, wrote and said.
type Trial struct {
	Recorder
	Out  strings.Builder
	Said strings.Builder
	// Notes are those on a whole import.
	Notes string
}

func (j *Trial) Watcher() files.Watcher {
	return files.Watcher{Remark: func(r files.Remark) { fmt.Fprintf(&j.Said, "row %d: %s\n", r.Row, r.Text()) }}
}

// links has a line for each request, with the fields that a sheet can set.
func (j *Trial) links() string {
	var lines []string
	for _, r := range j.Requests {
		fields := []string{r.LongURL, r.Alias, r.Channel, r.Title, strings.Join(r.Tags, "+")}
		if !r.ExpiresAt.IsZero() {
			fields = append(fields, r.ExpiresAt.UTC().Format(time.DateTime))
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(fields, " ")), " "))
	}
	return strings.Join(lines, "\n")
}

func (j *Trial) WantSaid(t testing.TB, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(j.Said.String(), part) {
			t.Errorf("the messages lack %q:\n%s", part, &j.Said)
		}
	}
}

func (j *Trial) WantLinks(t testing.TB, lines ...string) {
	t.Helper()
	if got, want := j.links(), strings.Join(lines, "\n"); got != want {
		t.Errorf("the links are\n%s\nwant\n%s\nwith the messages\n%s", got, want, &j.Said)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// OurLink is a short URL of the service under test.
const OurLink = "https://s.example/go/a"

// Sync finds no link, and makes each through Create.
func (r *Recorder) Sync(ctx context.Context, request link.Sync) (link.SyncResults, error) {
	results := link.SyncResults{Links: make([]link.Synced, len(request.Links))}
	for i := 0; i < len(request.Links) && !request.DryRun; i++ {
		made, err := r.Create(ctx, []link.Request{request.Links[i].Request(&request)})
		if err != nil {
			return results, err
		}
		results.Links[i] = link.Synced{ShortURL: made[0].ShortURL, Status: made[0].Status, Err: made[0].Err}
	}
	return results, nil
}

// Export finds no link.
func (*Recorder) Export(context.Context, link.Filter, func(*link.Record) bool) error { return nil }
