package jobs

import (
	"context"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"duan/internal/service/accounts"
	"duan/internal/service/batch"
	"duan/internal/service/links/linkstest"
	"duan/internal/store"
)

var admin = accounts.Actor{ID: accounts.AdminID, Name: "admin", Role: accounts.Admin, Scope: accounts.Full}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// slowStore is a real store whose look-ups can be made to hang.
type slowStore struct {
	store.Store
	// toHold is how many of the next look-ups wait until they are cancelled.
	toHold atomic.Int64
}

func (*slowStore) Exclusive() bool { return false }

func (s *slowStore) ByDigests(ctx context.Context, digests []store.Digest) ([]*store.Row, error) {
	if s.toHold.Add(-1) >= 0 {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return s.Store.ByDigests(ctx, digests)
}

// fixture is a Manager over SQLite, with a clock that the test controls.
type fixture struct {
	*Manager
	batch   *batch.Service
	world   *linkstest.World
	t       *testing.T
	slow    *slowStore
	elapsed atomic.Int64
}

func newFixture(t *testing.T) *fixture {
	db := linkstest.OpenStore(t)
	f := &fixture{t: t, slow: &slowStore{Store: db}}
	now := func() time.Time { return time.Unix(1_800_000_000, f.elapsed.Load()) }
	w := linkstest.New(t, f.slow)
	w.Eraser = func(ctx context.Context, rows []*store.Row) error { return f.Erase(ctx, rows) }
	f.batch, f.world = w.Batch, w
	var err error
	f.Manager, err = NewManager(t.TempDir(), db, w.Links, w.Query, w.Transfer, nil, w.Accounts, w.Log, now)
	must(t, err)
	f.Batch = w.Batch
	t.Cleanup(func() { f.Close() })
	return f
}

// reopen starts another manager on a folder, as a restart does.
func (f *fixture) reopen(folder string) {
	f.t.Helper()
	f.Close()
	reopened, err := NewManager(folder, f.slow, f.links, f.query, f.transfer, nil, f.accounts, f.log, f.now)
	must(f.t, err)
	reopened.Batch = f.batch
	f.Manager = reopened
}

// await returns a job once it is idle, which must be in the given state.
func (f *fixture) await(id string, want State) Job {
	f.t.Helper()
	job, err := f.Await(f.t.Context(), admin, id)
	must(f.t, err)
	if job.State != want {
		f.t.Fatalf("the job is %s (%v, %v), want %s", job.State, job.Err, job.Ending, want)
	}
	return job
}

func (f *fixture) upload(content string, want State) Job {
	f.t.Helper()
	id, err := f.Add(admin, Upload{Kind: Bulk, Name: "sheet.csv", Content: strings.NewReader(content)})
	must(f.t, err)
	return f.await(id, want)
}

func (f *fixture) check(job Job, want State) Job {
	f.t.Helper()
	must(f.t, f.Check(admin, job.ID, job.Options))
	return f.await(job.ID, want)
}

func (f *fixture) run(job Job, want State) Job {
	f.t.Helper()
	must(f.t, f.Run(admin, job.ID, job.Options, Consent{Replace: true}, nil))
	return f.await(job.ID, want)
}

// destinations returns where the links of a job's result lead.
func (f *fixture) destinations(job Job) (longURLs []string) {
	f.t.Helper()
	file, _, err := f.Result(admin, job.ID)
	must(f.t, err)
	defer file.Close()
	text, err := io.ReadAll(file)
	must(f.t, err)
	for _, cell := range strings.FieldsFunc(string(text), func(r rune) bool { return r == ',' || r == '\n' }) {
		if strings.HasPrefix(cell, "https://go.example/") {
			view, err := f.links.Lookup(f.t.Context(), admin, cell)
			must(f.t, err)
			longURLs = append(longURLs, view.LongURL)
		}
	}
	return longURLs
}

func (f *fixture) eventually(what string, holds func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("never saw %s", what)
		}
	}
}
