package backfill

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"duan/internal/store"
	"duan/internal/store/sqlstore"
)

const links = 2*linksPerStep + 7

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site is a store of links, and a backfill that counts how often it sees each.
type site struct {
	t     *testing.T
	store store.Store
	now   time.Time
	seen  map[store.ID]int
	// beforeStep, if set, can fail a step.
	beforeStep func() error
}

func newSite(t *testing.T) *site {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	s := &site{t: t, store: db, now: time.Unix(1_800_000_000, 0), seen: make(map[store.ID]int)}
	rows := make([]*store.Row, links)
	for i := range rows {
		// The ids are not UTF-8, and many links share a time.
		rows[i] = &store.Row{ID: store.ID(fmt.Sprint("\x02\xff", i))}
		rows[i].CreatedAt = s.now.Add(time.Duration(i/300) * time.Second)
	}
	_, err = db.Insert(t.Context(), rows)
	must(t, err)
	return s
}

func (s *site) newNode() *Runner {
	count := OverLinks(func(_ context.Context, _ store.Store, rows []*store.Row) error {
		if s.beforeStep != nil {
			if err := s.beforeStep(); err != nil {
				return err
			}
		}
		for _, row := range rows {
			s.seen[row.ID]++
		}
		return nil
	})
	return NewRunner(s.store, []Backfill{{"count", count}}, slog.New(slog.DiscardHandler), func() time.Time { return s.now })
}

func (s *site) want(seen int, wantDone bool) {
	s.t.Helper()
	done, err := Done(s.t.Context(), s.store, "count")
	must(s.t, err)
	if len(s.seen) != seen || done != wantDone {
		s.t.Fatalf("%d links were seen, and done is %v; want %d and %v", len(s.seen), done, seen, wantDone)
	}
	for id, times := range s.seen {
		if times != 1 {
			s.t.Fatalf("%q was seen %d times", id, times)
		}
	}
}

func TestABackfillSeesEachLinkAndNeverRunsAgain(t *testing.T) {
	s := newSite(t)
	s.want(0, false)
	must(t, s.newNode().Run(t.Context()))
	s.want(links, true)
	s.now = s.now.Add(2 * leaseTime)
	must(t, s.newNode().Run(t.Context()))
	s.want(links, true)
}

func TestAnotherNodeResumesABackfillOnceItsLeaseHasRunOut(t *testing.T) {
	s := newSite(t)
	crash := errors.New("crash")
	s.beforeStep = func() error {
		if len(s.seen) > 0 {
			return crash
		}
		return nil
	}
	if err := s.newNode().Run(t.Context()); !errors.Is(err, crash) {
		t.Fatalf("the first node ended with %v", err)
	}
	s.beforeStep = nil
	other := s.newNode()
	must(t, other.Run(t.Context()))
	s.want(linksPerStep, false)

	s.now = s.now.Add(leaseTime)
	must(t, other.Run(t.Context()))
	s.want(links, true)
}

func TestANodeThatStalledDoesNotUndoAnothersProgress(t *testing.T) {
	s := newSite(t)
	s.beforeStep = func() error {
		s.beforeStep = nil
		s.now = s.now.Add(leaseTime)
		must(t, s.newNode().Run(t.Context()))
		s.want(links, true)
		clear(s.seen)
		return nil
	}
	must(t, s.newNode().Run(t.Context()))
	s.want(linksPerStep, true)
}
