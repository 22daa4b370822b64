package links

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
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
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/sqlstore"
)

const testWindow = time.Hour

var (
	admin         = accounts.Actor{ID: accounts.AdminID, Role: accounts.Admin, Scope: accounts.Full}
	errLostAnswer = errors.New("the connection broke after the commit")
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// faultyStore is a real store that counts calls, and loses answers as one across
// a network can.
type faultyStore struct {
	store.Store
	// linkCalls counts the reads and inserts of links.
	linkCalls atomic.Int64
	// toLose is how many of the next commits report an error.
	toLose atomic.Int64
}

func (*faultyStore) Exclusive() bool { return false }

func (f *faultyStore) Insert(ctx context.Context, rows []*store.Row) ([]bool, error) {
	f.linkCalls.Add(1)
	stored, err := f.Store.Insert(ctx, rows)
	if f.toLose.Add(-1) >= 0 {
		return nil, errLostAnswer
	}
	return stored, err
}

func (f *faultyStore) Get(ctx context.Context, id store.ID) (*store.Row, error) {
	f.linkCalls.Add(1)
	return f.Store.Get(ctx, id)
}

func (f *faultyStore) ByDigests(ctx context.Context, digests []store.Digest) ([]*store.Row, error) {
	f.linkCalls.Add(1)
	return f.Store.ByDigests(ctx, digests)
}

// fixture is a Service with faults and a clock that the test controls.
type fixture struct {
	*Service
	t       *testing.T
	faults  *faultyStore
	elapsed atomic.Int64
}

func newFixture(t *testing.T, reuse Reuse, kind codes.Kind) *fixture {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	f := &fixture{t: t, faults: &faultyStore{Store: db}}
	config := Config{
		Rules: Rules{Schemes: link.Schemes{"https"}, Redirect: 302, Reuse: reuse},
		Store: f.faults, Log: slog.New(slog.DiscardHandler),
		Now: func() time.Time { return time.Unix(1_800_000_000, f.elapsed.Load()) },
	}
	config.Site, err = link.NewSite("https://go.example")
	must(t, err)
	config.Feed, config.Bans, config.Hasher = changelog.NewFeed(), banlist.NewBans(db), password.NewHasher()
	config.Limits, config.Audit = ratelimit.NewLimits(ratelimit.Rates{}, [32]byte{}, nil, config.Now), audit.NewLog(db, config.Log, config.Now)
	t.Cleanup(config.Limits.Close)
	config.Accounts, err = accounts.Open(t.Context(), accounts.Config{Records: db, Feed: config.Feed, Audit: config.Audit, Now: config.Now})
	must(t, err)

	options := codes.Options{Codes: kind, CodeLength: 7, CodeOrder: codes.Plain, CodeAlphabet: "base62", Hash: "murmur3", SegmentSize: 100}
	leaser, err := codes.NewStoreLeaser(t.Context(), db, options.OwnStripe())
	must(t, err)
	config.Codes, err = codes.New(options, codes.Parts{Records: db, Leaser: leaser, Now: config.Now})
	must(t, err)
	t.Cleanup(func() { must(t, config.Codes.Close(context.WithoutCancel(t.Context()))) })

	keys := codes.NewKeys(config.Secret)
	config.Cache = cache.NewLinks(1<<20, func(ctx context.Context, ref link.Ref) (*store.Row, error) {
		return f.faults.Get(ctx, keys.ID(ref))
	})
	t.Cleanup(config.Cache.Close)
	must(t, config.Feed.Follow(t.Context(), changelog.Links, config.Cache.Refresh))
	memos := cache.NewReuse(1<<20, testWindow, config.Now)
	config.Memos = memos
	t.Cleanup(memos.Close)

	f.Service, err = New(t.Context(), config)
	must(t, err)
	t.Cleanup(f.Close)
	return f
}

func (f *fixture) pass(d time.Duration) { f.elapsed.Add(int64(d)) }

func (f *fixture) shorten(longURL string) Result {
	f.t.Helper()
	result, err := f.CreateOne(f.t.Context(), admin, link.Request{LongURL: longURL})
	must(f.t, err)
	return result
}

func (f *fixture) wantReused(want Result) {
	f.t.Helper()
	if got := f.shorten(want.Link.LongURL); !got.Reused || got.Link.Code != want.Link.Code {
		f.t.Fatalf("got %s (reused: %t), want %s again", got.Link.Code, got.Reused, want.Link.Code)
	}
}

// admin is the variable admin as a key gives it, which also knows the teams.
func (f *fixture) admin() accounts.Actor {
	actor := f.accounts.Reader(accounts.AdminID)
	actor.Name, actor.Role, actor.Scope = "admin", accounts.Admin, accounts.Full
	return actor
}

func (f *fixture) addTeam(name string) {
	f.t.Helper()
	_, err := f.accounts.AddTeam(f.t.Context(), admin, accounts.NewTeam{Name: name})
	must(f.t, err)
}

// addUser adds a member who is an editor in some teams.
func (f *fixture) addUser(name string, teams ...string) accounts.Actor {
	f.t.Helper()
	user, err := f.accounts.AddUser(f.t.Context(), admin, accounts.NewUser{Name: name})
	must(f.t, err)
	for _, team := range teams {
		_, err := f.accounts.SetMember(f.t.Context(), f.admin(), team, name, accounts.MemberEdit{Role: accounts.Editor})
		must(f.t, err)
	}
	actor := f.accounts.Reader(user.ID)
	actor.Name, actor.Scope = name, accounts.Full
	return actor
}

func (f *fixture) create(actor accounts.Actor, request link.Request) link.View {
	f.t.Helper()
	result, err := f.CreateOne(f.t.Context(), actor, request)
	must(f.t, err)
	return result.Link
}
