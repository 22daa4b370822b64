package sequence

import (
	"path/filepath"
	"sync"
	"testing"
	"time"

	"duan/internal/store"
	"duan/internal/store/sqlstore"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

// newLog returns an empty log, and its clock.
func newLog(t *testing.T) (*Log[struct{}], *time.Time) {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { must(t, db.Close()) })
	now := time.Unix(1_800_000_000, 0)
	return New[struct{}](db, store.KindLinkCreated, func() time.Time { return now }), &now
}

// itemsFrom joins the items of the entries that end after a position.
func itemsFrom(t *testing.T, l *Log[struct{}], from Position) (all string) {
	must(t, l.Walk(t.Context(), from, func(e Entry[struct{}]) (bool, error) {
		items, err := e.Items()
		all += string(items)
		return true, err
	}))
	return all
}

func TestWritersAtOnceLeaveNoGapAndLoseNothing(t *testing.T) {
	l, _ := newLog(t)
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range 5 {
				must(t, l.Append(t.Context(), 3, []byte("abc")))
			}
		})
	}
	writers.Wait()
	if end, err := l.End(t.Context()); end != 120 || err != nil || len(itemsFrom(t, l, 0)) != 120 {
		t.Errorf("the log ends at %d (%v), with %q", end, err, itemsFrom(t, l, 0))
	}
}

func TestAReaderStartsFromAPositionOrATime(t *testing.T) {
	l, now := newLog(t)
	began := *now
	for _, items := range []string{"ab", "cd", "ef"} {
		*now = now.Add(time.Second)
		must(t, l.Append(t.Context(), 2, []byte(items)))
	}
	if got := itemsFrom(t, l, 3); got != "cdef" {
		t.Errorf("from within the second entry, a reader gets %q", got)
	}
	for seconds, want := range []Position{0, 2, 4, 6} {
		if got, err := l.Seek(t.Context(), began.Add(time.Duration(seconds)*time.Second)); got != want || err != nil {
			t.Errorf("after %d s comes position %d (%v), want %d", seconds, got, err, want)
		}
	}
}

func TestTrimmingEverythingKeepsThePlaceOfTheEnd(t *testing.T) {
	l, now := newLog(t)
	must(t, l.Append(t.Context(), 1, []byte("a")))
	must(t, l.Append(t.Context(), 1, []byte("b")))
	*now = now.Add(MinAge)
	must(t, l.Trim(t.Context(), func(Entry[struct{}]) bool { return true }))
	must(t, l.Append(t.Context(), 1, []byte("c")))
	if end, err := l.End(t.Context()); end != 3 || err != nil || itemsFrom(t, l, 0) != "c" {
		t.Errorf("the log ends at %d (%v), with %q", end, err, itemsFrom(t, l, 0))
	}
}
