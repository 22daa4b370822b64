package links

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/store"
)

// pickyLinks takes a second over each commit, and fails any that has a bad row.
type pickyLinks struct{ store.Links }

func isBad(row *store.Row) bool { return strings.HasPrefix(string(row.ID), "bad") }

func (pickyLinks) Insert(_ context.Context, rows []*store.Row) ([]bool, error) {
	time.Sleep(time.Second)
	if slices.ContainsFunc(rows, isBad) {
		return nil, fault.Permanent(errors.New("a constraint is broken"))
	}
	return slices.Repeat([]bool{true}, len(rows)), nil
}

func TestARowThatTheStoreRefusesFailsAloneAndHoldsUpNoOtherCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := startCommitter(pickyLinks{}, func() bool { return false })
		defer w.stop()
		var callers sync.WaitGroup
		call := func(within time.Duration, ids ...store.ID) {
			var rows []*store.Row
			for _, id := range ids {
				rows = append(rows, &store.Row{ID: id})
			}
			callers.Go(func() {
				start := time.Now()
				outcomes, err := w.insert(t.Context(), rows)
				if took := time.Since(start); err != nil || took > within {
					t.Errorf("inserting %q took %v, and gave %v", ids, took, err)
				}
				for i, o := range outcomes {
					if bad := isBad(rows[i]); o.Stored == bad || fault.Is(o.Err, fault.Internal) != bad {
						t.Errorf("%s came to %+v", ids[i], o)
					}
				}
			})
			synctest.Wait()
		}
		call(time.Second, "first")
		// These three share the second commit.
		call(9*time.Second, "a", "bad-1", "b", "bad-2")
		call(3*time.Second, "beside them")
		call(3*time.Second, "bad-3")
		time.Sleep(3 * time.Second)
		call(time.Second, "during the search")
		callers.Wait()
	})
}
