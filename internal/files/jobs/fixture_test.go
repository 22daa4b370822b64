package jobs

import (
	"context"
	"io"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"duan/internal/lib/password"
	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/cache"
	"duan/internal/node/changelog"
	"duan/internal/node/codes"
	"duan/internal/node/ratelimit"
	"duan/internal/service/accounts"
	"duan/internal/service/links"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/sqlstore"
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
	t       *testing.T
	slow    *slowStore
	elapsed atomic.Int64
}

func newFixture(t *testing.T) *fixture {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	f := &fixture{t: t, slow: &slowStore{Store: db}}
	now := func() time.Time { return time.Unix(1_800_000_000, f.elapsed.Load()) }
	log := slog.New(slog.DiscardHandler)
	c := links.Config{
		Rules: links.Rules{Schemes: link.Schemes{"https"}, Redirect: 302, Reuse: links.ReuseAlways},
		Store: f.slow, Log: log, Now: now,
		Feed: changelog.NewFeed(), Bans: banlist.NewBans(db), Hasher: password.NewHasher(),
		Limits: ratelimit.NewLimits(ratelimit.Rates{}, [32]byte{}, nil, now), Audit: audit.NewLog(db, log, now),
	}
	t.Cleanup(c.Limits.Close)
	c.Site, err = link.NewSite("https://go.example")
	must(t, err)
	c.Accounts, err = accounts.Open(t.Context(), accounts.Config{Records: db, Feed: c.Feed, Audit: c.Audit, Now: now})
	must(t, err)
	options := codes.Options{
		Codes: "random", CodeLength: 7, CodeOrder: codes.Plain, CodeAlphabet: "base62", Hash: "murmur3", SegmentSize: 100,
	}
	c.Codes, err = codes.New(options, codes.Parts{Records: db, Now: now})
	must(t, err)
	keys := codes.NewKeys(c.Secret)
	c.Cache = cache.NewLinks(1<<20, func(ctx context.Context, ref link.Ref) (*store.Row, error) {
		return db.Get(ctx, keys.ID(ref))
	})
	t.Cleanup(c.Cache.Close)
	must(t, c.Feed.Follow(t.Context(), changelog.Links, c.Cache.Refresh))
	memos := cache.NewReuse(1<<20, time.Hour, now)
	t.Cleanup(memos.Close)
	c.Memos = memos
	c.Erasers = []links.Eraser{func(ctx context.Context, rows []*store.Row) error { return f.Erase(ctx, rows) }}
	service, err := links.New(t.Context(), c)
	must(t, err)
	t.Cleanup(service.Close)
	f.Manager, err = NewManager(t.TempDir(), db, service, c.Accounts, log, now)
	must(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

// reopen starts another manager on a folder, as a restart does.
func (f *fixture) reopen(folder string) {
	f.t.Helper()
	f.Close()
	reopened, err := NewManager(folder, f.slow, f.links, f.accounts, f.log, f.now)
	must(f.t, err)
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
	must(f.t, f.Run(admin, job.ID, job.Options, nil))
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
