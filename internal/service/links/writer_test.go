package links

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"duan/internal/link"
	"duan/internal/node/codes"
	"duan/internal/store"
)

func TestCommitWhoseAnswerWasLostMakesEachLinkOnce(t *testing.T) {
	for _, reuse := range []Reuse{ReuseAlways, ReuseNever} {
		f := newFixture(t, reuse, codes.KindCounter)
		f.faults.toLose.Store(1)
		results, err := f.Create(t.Context(), admin, []link.Request{
			{LongURL: "https://example.com/a"},
			{LongURL: "https://example.com/b", Alias: "sale", IdempotencyKey: "order 1"},
		})
		must(t, err)
		for i, want := range []string{"0000000", "sale"} {
			if r := results[i]; r.Err != nil || r.Reused || r.Link.Code != want {
				t.Errorf("%s: got %+v, want the new link %s", reuse, r, want)
			}
		}
		if rows, err := f.faults.List(t.Context(), store.Query{Limit: 10}); err != nil || len(rows) != 2 {
			t.Errorf("%s: the store has %d links, want 2; %v", reuse, len(rows), err)
		}
	}
}

// slowLinks takes a second over each commit, and refuses the rows that have no id.
type slowLinks struct {
	store.Links
	err     error
	commits []int
}

func (s *slowLinks) Insert(_ context.Context, rows []*store.Row) ([]bool, error) {
	time.Sleep(time.Second)
	s.commits = append(s.commits, len(rows))
	stored := make([]bool, len(rows))
	for i, row := range rows {
		stored[i] = row.ID != ""
	}
	return stored, s.err
}

func TestRowsThatWaitShareACommitAndAreAnsweredSeparately(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		links := &slowLinks{}
		w := startCommitter(links, func() bool { return true })
		defer w.stop()
		var callers sync.WaitGroup
		for _, ids := range [][]store.ID{{"a"}, {"b", ""}, {""}, {"", "c"}} {
			callers.Go(func() {
				var rows []*store.Row
				var want []bool
				for _, id := range ids {
					rows, want = append(rows, &store.Row{ID: id}), append(want, id != "")
				}
				if stored, err := w.insert(t.Context(), rows); err != nil || !slices.Equal(stored, outcomesOf(want)) {
					t.Errorf("inserting %q gave %v, %v", ids, stored, err)
				}
			})
			synctest.Wait()
		}
		callers.Wait()
		if !slices.Equal(links.commits, []int{1, 5}) {
			t.Errorf("the commits had %v rows, want 1 and 5", links.commits)
		}
	})
}

func TestCommitThatKeepsFailingAcknowledgesNothing(t *testing.T) {
	for _, retry := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			links := &slowLinks{err: errLostAnswer}
			w := startCommitter(links, func() bool { return !retry })
			defer w.stop()
			stored, err := w.insert(t.Context(), []*store.Row{{ID: "a"}})
			if !errors.Is(err, errLostAnswer) || stored != nil || len(links.commits) > 1 != retry {
				t.Errorf("with retry %t, got %v, %v after %d tries", retry, stored, err, len(links.commits))
			}
		})
	}
}
