package bulk

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding"

	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

var (
	today   = time.Date(2029, 6, 1, 12, 0, 0, 0, time.UTC)
	service = link.Service{BaseURL: "https://s.example/go", BasePath: "/go", Schemes: link.Schemes{"http", "https"}, Reuse: "always"}
)

// recorder is a Backend that keeps what it is sent. Like the API's client, it
// fails a whole batch that cannot be written as JSON.
type recorder struct {
	mu       sync.Mutex
	requests []link.Request
	records  []link.Record
	// refusals answer the first calls of Create.
	refusals []error
}

func (*recorder) Describe(context.Context) (link.Service, error) { return service, nil }

func (*recorder) Lookup(context.Context, string) (link.View, error) {
	return link.View{}, fault.Received{Reason: fault.Forbidden}.Err()
}

func (*recorder) LookupClicks(_ context.Context, shortURLs []string) ([]link.Clicks, error) {
	return make([]link.Clicks, len(shortURLs)), nil
}

func (r *recorder) Create(_ context.Context, requests []link.Request) (made []Made, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.refusals) > 0 {
		err, r.refusals = r.refusals[0], r.refusals[1:]
		return nil, err
	}
	for _, request := range requests {
		_, err := link.CleanURL(request.LongURL, service.Schemes)
		if err == nil {
			r.requests = append(r.requests, request)
		}
		made = append(made, Made{ShortURL: fmt.Sprint("S", len(r.requests)), Status: link.StatusActive, Err: err})
		made[len(made)-1].Campaign = request.Campaign
	}
	return made, sendable(requests)
}

func (r *recorder) Import(_ context.Context, records []link.Record) ([]link.Imported, error) {
	r.records = append(r.records, records...)
	return make([]link.Imported, len(records)), sendable(records)
}

func sendable[T any](batch []T) error {
	if _, err := json.Marshal(batch); err != nil || len(batch) > link.MaxBatch {
		return fault.Received{Reason: fault.Malformed, Detail: fmt.Sprintf("a batch of %d cannot be sent: %v", len(batch), err)}.Err()
	}
	return nil
}

func fileOf(name, text string) sheet.File {
	return sheet.File{ReaderAt: strings.NewReader(text), Name: name, Size: int64(len(text))}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func encoded(t testing.TB, e encoding.Encoding, text string) string {
	t.Helper()
	text, err := e.NewEncoder().String(text)
	must(t, err)
	return text
}

// job is what a run sent, wrote and said.
type job struct {
	recorder
	out  strings.Builder
	said strings.Builder
	// notes are those on a whole import.
	notes string
}

func (j *job) watcher() Watcher {
	return Watcher{Remark: func(r Remark) { fmt.Fprintf(&j.said, "row %d: %s\n", r.Row, r.Text()) }}
}

// links has a line for each request, with the fields that a sheet can set.
func (j *job) links() string {
	var lines []string
	for _, r := range j.requests {
		fields := []string{r.LongURL, r.Alias, r.Channel, r.Title, strings.Join(r.Tags, "+")}
		if !r.ExpiresAt.IsZero() {
			fields = append(fields, r.ExpiresAt.UTC().Format(time.DateTime))
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(fields, " ")), " "))
	}
	return strings.Join(lines, "\n")
}

// bulk puts the refusal of a whole file among what was said.
func bulk(t testing.TB, file sheet.File, o ShortenOptions) *job {
	t.Helper()
	j := new(job)
	plan, err := NewPlan(t.Context(), j, file, o, today)
	if err != nil {
		j.said.WriteString(err.Error())
		return j
	}
	defer plan.Close()
	j.said.WriteString(strings.Join(fault.InEnglish(plan.Notes), "\n"))
	_, err = plan.Run(t.Context(), &j.out, j.watcher())
	must(t, err)
	return j
}

func load(t testing.TB, text string, ignore ...string) *job {
	t.Helper()
	j := new(job)
	source, err := NewImport(t.Context(), j, fileOf("links", text), ImportOptions{Ignore: ignore}, today)
	if err != nil {
		j.said.WriteString(err.Error())
		return j
	}
	defer source.Close()
	j.notes = strings.Join(fault.InEnglish(source.Notes), "\n")
	_, err = source.Run(t.Context(), j.watcher())
	must(t, err)
	return j
}

func (j *job) wantSaid(t testing.TB, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(j.said.String(), part) {
			t.Errorf("the messages lack %q:\n%s", part, &j.said)
		}
	}
}

func (j *job) wantLinks(t testing.TB, lines ...string) {
	t.Helper()
	if got, want := j.links(), strings.Join(lines, "\n"); got != want {
		t.Errorf("the links are\n%s\nwant\n%s\nwith the messages\n%s", got, want, &j.said)
	}
}
