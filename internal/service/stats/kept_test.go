package stats

import (
	"path/filepath"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/click"
	"duan/internal/store/clicklog"
	"duan/internal/store/sqlstore"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a service on SQLite, whose one block has a click on its one link.
type fixture struct {
	*KeptClicks
	row   *store.Row
	block clicklog.Entry
}

var noon = time.Unix(1_800_000_000, 0)

func newFixture(t *testing.T, createdAt time.Time) fixture {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	row := &store.Row{ID: "\x02sale", Link: link.Link{Ref: link.Ref{Code: "sale"}, LongURL: "https://example.com/", Owner: 1}}
	row.CreatedAt = createdAt
	_, err = db.Insert(t.Context(), []*store.Row{row})
	must(t, err)

	now := func() time.Time { return noon }
	log := clicklog.New(db, now)
	block := clicklog.Block{Tag: "first"}
	block.Add(click.Click{Link: row.ID, Second: noon.Unix(), Owner: row.Owner})
	must(t, log.Add(t.Context(), &block, time.Hour))
	stored, err := log.Last(t.Context())
	must(t, err)
	site, err := link.NewSite("https://go.example")
	must(t, err)
	return fixture{KeptClicks: NewKeptClicks(KeptConfig{Store: db, Log: log, Keep: time.Hour, Site: site, Now: now}), row: row, block: stored}
}

func TestClicksShowWhenTheirLinkIsDatedAfterThem(t *testing.T) {
	f := newFixture(t, noon.Add(8*time.Hour))
	clicks, err := f.Between(t.Context(), f.block, 0, 1, func(*click.Click) bool { return true }, func(*store.Row) bool { return true })
	if len(clicks) != 1 || err != nil {
		t.Errorf("a webhook gets %v (%v)", clicks, err)
	}
	ofLink := &keptFilter{link: f.row, within: clicklog.Seconds{Last: noon.Unix()}}
	start, err := f.resume(t.Context(), ofLink, "")
	if start.Position != 0 || err != nil {
		t.Errorf("the link's feed starts at %d (%v)", start.Position, err)
	}
}
