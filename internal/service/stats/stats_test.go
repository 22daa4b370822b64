package stats_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/stats"
	"duan/internal/store"
	"duan/internal/store/tally"
)

var today = at("2026-11-04T12:00:00Z")

func oneLink(t testing.TB) (*world, *store.Row) {
	w := newWorld(t, today)
	return w, w.create(admin, link.Request{LongURL: "https://example.com/"})[0]
}

// stored returns how many counts a link has, and how many shares are in them.
func (w *world) stored(row *store.Row) (counts, shares int) {
	must(w.t, w.Store.ReadCounts(w.t.Context(), []store.Subject{store.LinkSubject(row.ID)}, store.Span{To: 1 << 40}, func(c store.Count) {
		counts, shares = counts+1, shares+len(c.Shares)
	}))
	return counts, shares
}

func TestPeriodsHaveTheirLengthOnTheWallClock(t *testing.T) {
	w, _ := oneLink(t)
	for _, c := range []struct {
		zone, date, start string
		length            time.Duration
		points            int
	}{
		{"America/New_York", "2026-11-01", "2026-11-01T00:00:00-04:00", 25 * time.Hour, 25},
		{"America/Havana", "2026-11-01", "2026-11-01T00:00:00-04:00", 25 * time.Hour, 25},
		{"America/Havana", "2027-03-14", "2027-03-14T01:00:00-04:00", 23 * time.Hour, 23},
		{"Australia/Lord_Howe", "2026-10-04", "2026-10-04T00:00:00+10:30", 23*time.Hour + 30*time.Minute, 24},
		{"Asia/Kathmandu", "2026-11-01", "2026-11-01T00:00:00+05:45", day, 24},
		{"Australia/Adelaide", "2041-01-01", "2041-01-01T00:00:00+10:30", day, 24},
	} {
		r, err := w.OfGroup(t.Context(), admin, link.Filter{}, stats.Period{From: c.date, To: c.date, Interval: stats.Hour, Zone: c.zone})
		must(t, err)
		if r.From.Format(time.RFC3339) != c.start || r.To.Sub(r.From) != c.length || len(r.Series) != c.points || !r.Exact {
			t.Errorf("%+v: got %+v and %d points", c, r.Covered, len(r.Series))
		}
	}
}

func TestImpossiblePeriodsAreRefused(t *testing.T) {
	w, _ := oneLink(t)
	for _, p := range []stats.Period{
		{From: "yesterday"}, {From: "d"}, {From: "0d"}, {From: "-1d"}, {From: "1969-12-31"}, {To: "7d"}, {To: "2026-02-30"},
		{From: "2026-11-02", To: "2026-11-01"}, {From: "2030-01-01"}, {Zone: "Mars/Olympus"}, {Zone: "Local"}, {Zone: "../zone"},
		{Interval: "year"}, {From: "2020-01-01", Interval: stats.Hour}, {From: "1d", To: "9999-01-01"},
		{From: "2026-01-01", To: "9000-01-01", Interval: stats.Month},
	} {
		_, err := w.OfGroup(t.Context(), admin, link.Filter{}, p)
		if refusal, ok := errors.AsType[*fault.Error](err); !ok || refusal.Reason() != fault.InvalidField {
			t.Errorf("%+v gave %v", p, err)
		}
	}
}

func TestStatisticsNeedTheRightToReadTheLink(t *testing.T) {
	w, row := oneLink(t)
	creator := accounts.Actor{ID: admin.ID, Role: accounts.Admin, Scope: accounts.Create}
	_, ofStranger := w.OfLink(t.Context(), accounts.Actor{ID: 7, Role: accounts.Member, Scope: accounts.Full}, row.Ref, stats.Period{})
	_, ofLink := w.OfLink(t.Context(), creator, row.Ref, stats.Period{})
	_, ofGroup := w.OfGroup(t.Context(), creator, link.Filter{}, stats.Period{})
	_, ofTop := w.Top(t.Context(), creator, link.Filter{}, stats.Period{}, 1)
	if errs := []error{ofStranger, ofLink, ofGroup, ofTop}; slices.Contains(errs, nil) {
		t.Errorf("some were answered: %v", errs)
	}
}

func TestAFloodOfReferrersIsCappedAndStillAddsUp(t *testing.T) {
	w, row := oneLink(t)
	const flood = 50_000
	for i := range flood {
		w.click(today, row, person(fmt.Sprint("spam", i)))
		w.click(today, row, person("t.co"))
	}
	w.settle()
	const combinations = 8 * store.LinkShares
	if _, shares := w.stored(row); shares > combinations+store.LinkShares+5 {
		t.Errorf("%d shares are stored", shares)
	}
	r, err := w.OfLink(t.Context(), admin, row.Ref, stats.Period{})
	must(t, err)
	named := int64(len(r.Shares[tally.Source]) - 2)
	if want := []stats.Share{{Name: "t.co", Clicks: flood}, {Name: "other", Clicks: flood - named}}; r.Clicks != 2*flood || !reflect.DeepEqual(r.Shares[tally.Source][:2], want) {
		t.Errorf("%d clicks from %v, want %v first", r.Clicks, r.Shares[tally.Source], want)
	}
}

func TestOldClicksTakeOneCountADay(t *testing.T) {
	w, row := oneLink(t)
	for i := range 3 * 96 {
		w.click(at("2026-06-01T00:00:00Z").Add(time.Duration(i)*15*time.Minute), row, person("t.co"))
	}
	w.settle()
	must(t, w.MergeOld(t.Context()))
	if counts, _ := w.stored(row); counts != 3 {
		t.Errorf("%d counts are stored for 3 days", counts)
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	report := stats.Report{}
	report.Shares[tally.Source] = []stats.Share{{Name: "=1+1", Clicks: 2}, {Name: "a;@b", Clicks: 1}}
	ranking := stats.Ranking{Links: []stats.Ranked{{Link: link.View{Settings: link.Settings{Title: "+1, \"a\""}, Channel: "-x"}}}}
	var out strings.Builder
	must(t, errors.Join(report.WriteCSV(&out), ranking.WriteCSV(&out)))
	for _, line := range []string{"sources,'=1+1,2\n", "sources,a;'@b,1\n", `,,"'+1, ""a""",'-x,0,0` + "\n"} {
		if !strings.Contains(out.String(), line) {
			t.Errorf("no line %q in\n%s", line, &out)
		}
	}
}
