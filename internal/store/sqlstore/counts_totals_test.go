package sqlstore_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"duan/internal/store"
	"duan/internal/store/sqlstore"
	"duan/internal/store/tally"
)

func TestATotalOfFormatOneTakesItsTimesFromItsCounts(t *testing.T) {
	ctx := t.Context()
	path := filepath.Join(t.TempDir(), "duan.db")
	s, err := sqlstore.OpenSQLite(ctx, path)
	must(t, err)
	defer s.Close()
	const id = store.ID("\x02old")
	add := func(quarter store.Quarter, total tally.Total) {
		c := store.Count{Subject: store.LinkSubject(id), Quarter: quarter, Owner: 1, Tally: tally.Tally{Total: total}}
		must(t, s.AddCounts(ctx, store.Shipment{Sender: "a", Number: int64(quarter), Counts: []store.Count{c}}))
	}
	want := func(total tally.Total) {
		t.Helper()
		got, err := s.Totals(ctx, []store.ID{id})
		must(t, err)
		if got[0] != total {
			t.Errorf("the total is %+v, want %+v", got[0], total)
		}
	}
	add(1000, tally.Total{Bots: 1})
	add(1001, tally.Total{Clicks: 1})
	add(1002, tally.Total{Clicks: 1})
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer db.Close()
	for _, table := range []string{"duan_counts", "duan_totals"} {
		_, err := db.ExecContext(ctx, "UPDATE "+table+" SET first_click = NULL, click_span = NULL")
		must(t, err)
	}
	want(tally.Total{Clicks: 2, Bots: 1, First: 1001 * 900, Last: 1002 * 900})
	add(2000, tally.Total{Clicks: 1, First: 2000*900 + 5, Last: 2000*900 + 5})
	want(tally.Total{Clicks: 3, Bots: 1, First: 1001 * 900, Last: 2000*900 + 5})
}
