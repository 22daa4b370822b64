package stats_test

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/cache"
	"duan/internal/node/changelog"
	"duan/internal/node/clicks"
	"duan/internal/node/codes"
	"duan/internal/node/ratelimit"
	"duan/internal/node/visitor"
	"duan/internal/service/accounts"
	"duan/internal/service/links"
	"duan/internal/service/query"
	"duan/internal/service/stats"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/sqlstore"
	"duan/internal/store/tally"
)

var admin = accounts.Actor{ID: accounts.AdminID, Role: accounts.Admin, Scope: accounts.Full}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is the real store, journal and statistics, with a clock that tests set.
type world struct {
	stats.Service
	t        testing.TB
	folder   string
	clock    atomic.Int64
	recorder *clicks.Recorder
	keys     *visitor.Keys
}

func newWorld(t testing.TB, now time.Time) *world {
	w := &world{t: t, folder: t.TempDir()}
	w.setClock(now)
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(w.folder, "duan.db"))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	w.Store, w.Now = db, func() time.Time { return time.Unix(w.clock.Load(), 0) }
	w.Links, w.Accounts = newServices(t, db, w.Now)
	w.Query, err = query.New(query.Config{Links: w.Links, Store: db, Accounts: w.Accounts, Now: time.Now})
	must(t, err)
	// These are not renewed, so all past days share one key.
	w.keys = visitor.NewKeys(db, w.Now)
	must(t, w.keys.Renew(t.Context(), time.UTC))
	w.start(db)
	t.Cleanup(func() { must(t, w.recorder.Close(context.WithoutCancel(t.Context()))) })
	return w
}

func newServices(t testing.TB, db store.Store, now func() time.Time) (*links.Service, *accounts.Accounts) {
	ctx := t.Context()
	secret, err := codes.LoadSecret(ctx, db)
	must(t, err)
	options := codes.Options{Codes: codes.KindCounter, CodeLength: 7, CodeOrder: codes.Scrambled, CodeAlphabet: "base62", SegmentSize: 1e6}
	leaser, err := codes.NewStoreLeaser(ctx, db, options.OwnStripe())
	must(t, err)
	codes, err := codes.New(options, codes.Parts{Secret: secret, Records: db, Leaser: leaser, Now: now})
	must(t, err)
	t.Cleanup(func() { _ = codes.Close(ctx) }) // Unused codes need not be handed back.
	site, err := link.NewSite("https://sho.example")
	must(t, err)
	log, feed, bans := slog.New(slog.DiscardHandler), changelog.NewFeed(), banlist.NewBans(db)
	must(t, feed.Follow(ctx, changelog.Bans, bans.Refresh))
	limits, events := ratelimit.NewLimits(ratelimit.Rates{}, secret.Derive("limits"), nil, now), audit.NewLog(db, log, now)
	t.Cleanup(limits.Close)
	accounts, err := accounts.Open(ctx, accounts.Config{Records: db, Feed: feed, Audit: events, Now: now})
	must(t, err)
	memos := cache.NewReuse(1<<20, time.Hour, now)
	t.Cleanup(memos.Close)
	cached := cache.NewLinks(1<<20, func(context.Context, link.Ref) (*store.Row, error) { return nil, store.ErrNotFound })
	t.Cleanup(cached.Close)
	links, err := links.New(ctx, links.Config{
		Rules: links.Rules{Schemes: link.Schemes{"https"}, Redirect: 302, Reuse: links.ReuseAlways},
		Store: db, Secret: secret, Codes: codes, Cache: cached, Memos: memos,
		Site: site, Accounts: accounts, Log: log, Now: now,
		Feed: feed, Bans: bans, Limits: limits, Audit: events,
	})
	must(t, err)
	t.Cleanup(links.Close)
	return links, accounts
}

func (w *world) setClock(now time.Time) { w.clock.Store(now.Unix()) }

func (w *world) setZone(name string) {
	_, err := stats.OpenZone(w.t.Context(), w.Store, name, nil, w.Now)
	must(w.t, err)
}

func (w *world) journal() string { return filepath.Join(w.folder, "journal") }

func (w *world) start(counts clicks.Store) {
	var err error
	w.recorder, err = clicks.Start(clicks.Config{
		Folder: w.journal(), JournalSize: 1 << 30, Counts: counts, Keys: w.keys,
		Log: slog.New(slog.DiscardHandler), Now: w.Now,
	})
	must(w.t, err)
}

// settle brings every click into the store.
func (w *world) settle() {
	must(w.t, w.recorder.Close(w.t.Context()))
	w.start(w.Store)
}

// restartBadly stops, whatever the store says, and starts again on a flaky one.
// What the stop left in the journal is shipped twice, as from a restored folder.
func (w *world) restartBadly(random *rand.Rand) {
	if err := w.recorder.Close(w.t.Context()); err != nil {
		saved := w.t.TempDir()
		must(w.t, os.CopyFS(saved, os.DirFS(w.journal())))
		w.start(w.Store)
		must(w.t, w.recorder.Close(w.t.Context()))
		must(w.t, os.RemoveAll(w.journal()))
		must(w.t, os.CopyFS(w.journal(), os.DirFS(saved)))
	}
	w.start(flaky{w.Store, rand.New(rand.NewPCG(random.Uint64(), 0))})
}

// flaky refuses some shipments, and loses its answer to others.
type flaky struct {
	clicks.Store
	random *rand.Rand
}

func (f flaky) AddCounts(ctx context.Context, s store.Shipment) error {
	switch f.random.IntN(6) {
	case 0:
		return errors.New("refused")
	case 1:
		return errors.Join(f.Store.AddCounts(ctx, s), errors.New("the answer was lost"))
	}
	return f.Store.AddCounts(ctx, s)
}

func (w *world) create(owner accounts.Actor, requests ...link.Request) (rows []*store.Row) {
	for batch := range slices.Chunk(requests, link.MaxBatch) {
		results, err := w.Links.Create(w.t.Context(), owner, batch)
		must(w.t, err)
		for _, result := range results {
			must(w.t, result.Err)
			row, err := w.Links.Find(w.t.Context(), owner, link.Ref{Code: result.Link.Code})
			must(w.t, err)
			rows = append(rows, row)
		}
	}
	return rows
}

// click records a visit at another time than the clock's.
func (w *world) click(at time.Time, row *store.Row, v visitor.Visitor) {
	now := w.clock.Swap(at.Unix())
	w.recorder.Record(row, &v)
	w.clock.Store(now)
}

func person(source string) visitor.Visitor {
	return visitor.Visitor{Values: tally.Values{source, "NZ", "mobile", "Safari", "iOS"}}
}

func at(text string) time.Time {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return t
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }
