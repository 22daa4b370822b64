// Package linkstest starts the services of links over SQLite, for tests.
package linkstest

import (
	"context"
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
	"duan/internal/service/batch"
	"duan/internal/service/domains"
	"duan/internal/service/labels"
	"duan/internal/service/links"
	"duan/internal/service/query"
	"duan/internal/service/transfer"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/sqlstore"
)

// Admin is the first user, with a key for everything.
var Admin = accounts.Actor{ID: accounts.AdminID, Name: "admin", Role: accounts.Admin, Scope: accounts.Full}

// World is the services and their parts, with a clock that the test controls.
type World struct {
	links.Config
	Links    *links.Service
	Query    *query.Service
	Batch    *batch.Service
	Transfer *transfer.Service
	// Eraser, if set, is called by erasures.
	Eraser batch.Eraser

	t       testing.TB
	elapsed atomic.Int64
}

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// OpenStore returns an empty store.
func OpenStore(t testing.TB) store.Store {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	Must(t, err)
	t.Cleanup(func() { Must(t, db.Close()) })
	return db
}

// New starts the services on db. Each change can alter the Config of the links first.
func New(t testing.TB, db store.Store, changes ...func(*links.Config)) *World {
	w := &World{t: t}
	w.Rules = links.Rules{Schemes: link.Schemes{"https"}, Redirect: 302, Reuse: links.ReuseAlways}
	w.Log = slog.New(slog.DiscardHandler)
	w.Now = func() time.Time { return time.Unix(1_800_000_000, w.elapsed.Load()) }
	w.startAccess(db)
	w.startNode(db)
	tracker := labels.Track(db, w.Feed)
	t.Cleanup(tracker.Stop)
	Must(t, w.Feed.Follow(t.Context(), changelog.Labels, tracker.Refresh))
	w.Store = tracker
	for _, change := range changes {
		change(&w.Config)
	}

	var err error
	w.Links, err = links.New(t.Context(), w.Config)
	Must(t, err)
	t.Cleanup(w.Links.Close)
	w.Query, err = query.New(query.Config{Links: w.Links, Store: db, Accounts: w.Accounts, Site: w.Site, Now: w.Now})
	Must(t, err)
	w.Transfer = transfer.New(transfer.Config{
		Links: w.Links, Query: w.Query, Store: db, Accounts: w.Accounts, Site: w.Site, Bans: w.Bans, Audit: w.Audit,
	})
	w.Batch, err = batch.New(batch.Config{
		Links: w.Links, Query: w.Query, Store: db, Accounts: w.Accounts, Site: w.Site, Bans: w.Bans, Audit: w.Audit,
		Hasher: w.Hasher, Erasers: []batch.Eraser{w.erase}, SweepTags: tracker.Sweep, Log: w.Log, Now: w.Now,
	})
	Must(t, err)
	return w
}

func (w *World) startAccess(db store.Store) {
	t := w.t
	var err error
	w.Site, err = link.NewSite("https://go.example")
	Must(t, err)
	w.Feed, w.Bans, w.Hasher = changelog.NewFeed(), banlist.NewBans(db), password.NewHasher()
	Must(t, w.Feed.Follow(t.Context(), changelog.Bans, w.Bans.Refresh))
	w.Limits = ratelimit.NewLimits(ratelimit.Rates{}, [32]byte{}, nil, w.Now)
	t.Cleanup(w.Limits.Close)
	w.Audit = audit.NewLog(db, w.Log, w.Now)
	w.Accounts, err = accounts.Open(t.Context(), accounts.Config{Records: db, Feed: w.Feed, Audit: w.Audit, Now: w.Now})
	Must(t, err)
	w.Domains = domains.New(domains.Config{Store: db, Feed: w.Feed, Site: w.Site, Accounts: w.Accounts, Audit: w.Audit, Now: w.Now})
	Must(t, w.Feed.Follow(t.Context(), changelog.Domains, w.Domains.RefreshDomains))
}

func (w *World) startNode(db store.Store) {
	t := w.t
	options := codes.Options{
		Codes: codes.KindCounter, CodeLength: 7, CodeOrder: codes.Plain, CodeAlphabet: "base62", SegmentSize: 100,
	}
	leaser, err := codes.NewStoreLeaser(t.Context(), db, options.OwnStripe())
	Must(t, err)
	generator, err := codes.New(options, codes.Parts{Records: db, Leaser: leaser, Now: w.Now})
	Must(t, err)
	t.Cleanup(func() { Must(t, generator.Close(context.WithoutCancel(t.Context()))) })
	w.Codes = generator

	keys := codes.NewKeys(w.Secret)
	w.Cache = cache.NewLinks(1<<20, func(ctx context.Context, ref link.Ref) (*store.Row, error) {
		return db.Get(ctx, keys.ID(ref))
	})
	t.Cleanup(w.Cache.Close)
	Must(t, w.Feed.Follow(t.Context(), changelog.Links, w.Cache.Refresh))
	memos := cache.NewReuse(1<<20, time.Hour, w.Now)
	t.Cleanup(memos.Close)
	w.Memos = memos
}

func (w *World) erase(ctx context.Context, rows []*store.Row) error {
	if w.Eraser == nil {
		return nil
	}
	return w.Eraser(ctx, rows)
}

// Pass moves the clock on.
func (w *World) Pass(d time.Duration) { w.elapsed.Add(int64(d)) }

// Create makes a link.
func (w *World) Create(actor accounts.Actor, request link.Request) link.View {
	w.t.Helper()
	result, err := w.Links.CreateOne(w.t.Context(), actor, request)
	Must(w.t, err)
	return result.Link
}

// Current returns a link as it is now.
func (w *World) Current(v link.View) link.View {
	w.t.Helper()
	now, err := w.Links.Get(w.t.Context(), Admin, v.Ref())
	Must(w.t, err)
	return now
}

// AdminOfTeams is Admin as a key gives it, which also knows the teams.
func (w *World) AdminOfTeams() accounts.Actor {
	actor := w.Accounts.Reader(accounts.AdminID)
	actor.Name, actor.Role, actor.Scope = "admin", accounts.Admin, accounts.Full
	return actor
}

// AddTeam adds a team with no members.
func (w *World) AddTeam(name string) {
	w.t.Helper()
	_, err := w.Accounts.AddTeam(w.t.Context(), Admin, accounts.NewTeam{Name: name})
	Must(w.t, err)
}

// AddUser adds a member who is an editor in some teams.
func (w *World) AddUser(name string, teams ...string) accounts.Actor {
	w.t.Helper()
	user, err := w.Accounts.AddUser(w.t.Context(), Admin, accounts.NewUser{Name: name})
	Must(w.t, err)
	for _, team := range teams {
		_, err := w.Accounts.SetMember(w.t.Context(), w.AdminOfTeams(), team, name, accounts.MemberEdit{Role: accounts.Editor})
		Must(w.t, err)
	}
	actor := w.Accounts.Reader(user.ID)
	actor.Name, actor.Scope = name, accounts.Full
	return actor
}
