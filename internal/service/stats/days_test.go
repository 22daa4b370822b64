package stats_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"duan/internal/service/stats"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// clickHourly has one person click at half past each hour of some days.
func (w *world) clickHourly(row *store.Row, from string, days int) {
	for hour := range 24 * days {
		w.click(at(from).Add(time.Duration(hour)*time.Hour+30*time.Minute), row, person("t.co"))
	}
	w.settle()
}

// wantDays compares a report with text such as "24/1 8/-; rounded to UTC", which has each
// day's clicks and visitors.
func (w *world) wantDays(row *store.Row, from, to, zone, want string) stats.Report {
	w.t.Helper()
	r, err := w.OfLink(w.t.Context(), admin, row.Ref, stats.Period{From: from, To: to, Zone: zone})
	must(w.t, err)
	var points []string
	for _, p := range r.Series {
		visitors := "-"
		if p.Visitors != nil {
			visitors = fmt.Sprint(*p.Visitors)
		}
		points = append(points, fmt.Sprintf("%d/%s", p.Clicks, visitors))
	}
	got := strings.Join(points, " ")
	if !r.Exact {
		got += "; rounded to " + r.RoundedTo
	}
	if got != want {
		w.t.Errorf("%s to %s in %s is %q, want %q", from, to, zone, got, want)
	}
	return r
}

func TestMergedDaysKeepTheirZoneWhenTheSettingChanges(t *testing.T) {
	for zone, want := range map[string]string{
		// June 3 starts where June 2 ended in UTC.
		"Asia/Shanghai":    "24/1 24/1 16/1 24/1 24/1 8/1; rounded to UTC",
		"America/New_York": "24/1 28/2 24/1 24/1 20/1 0/0; rounded to UTC",
	} {
		w, row := oneLink(t)
		w.clickHourly(row, "2026-06-01T00:00:00Z", 2)
		must(t, w.MergeOld(t.Context())) // as format 1 did, with no record of a zone
		w.setZone(zone)
		w.clickHourly(row, "2026-06-03T00:00:00Z", 3)
		for range 2 {
			w.wantDays(row, "2026-06-01", "2026-06-06", zone, want)
			w.wantDays(row, "2026-06-04", "2026-06-04", zone, "24/1")
			w.wantDays(row, "2026-06-01", "2026-06-02", "UTC", map[string]string{
				"Asia/Shanghai": "24/1 24/1", "America/New_York": "24/1 28/2; rounded to America/New_York",
			}[zone])
			must(t, w.MergeOld(t.Context()))
			// Nodes that disagree start in turn.
			w.setZone("Asia/Kolkata")
			w.setZone(zone)
		}
	}
}

func TestOldClicksThatFormatOneHadYetToMergeGoIntoTheZonesDays(t *testing.T) {
	w, row := oneLink(t)
	w.clickHourly(row, "2026-06-01T00:00:00Z", 1)
	w.setZone("Asia/Shanghai")
	must(t, w.MergeOld(t.Context()))
	w.wantDays(row, "2026-06-01", "2026-06-02", "Asia/Shanghai", "16/1 8/1")
	if counts, _ := w.stored(row); counts != 2 {
		t.Errorf("%d counts are stored for 2 days", counts)
	}
}

func TestClicksOfFormatOneHaveNoFigureForVisitors(t *testing.T) {
	w, row := oneLink(t)
	old := store.Count{Subject: store.LinkSubject(row.ID), Quarter: store.QuarterOf(at("2026-11-01T09:00:00Z"))}
	old.Total = tally.Total{Clicks: 5}
	must(t, w.Store.AddCounts(t.Context(), store.Shipment{Sender: "old", Number: 1, Counts: []store.Count{old}}))
	w.clickHourly(row, "2026-11-01T12:00:00Z", 1)
	for _, c := range []struct{ from, days, rows string }{
		{"2026-11-01", "17/- 12/1", "rules,default,29\nregions,unknown,29\ntotal,fallbacks,0\nvisitors,2026-11-02T00:00:00Z,1\n"},
		{"2026-11-02", "12/1", "rules,default,12\nregions,unknown,12\ntotal,fallbacks,0\ntotal,visitors,1\nvisitors,2026-11-02T00:00:00Z,1\n"},
	} {
		r := w.wantDays(row, c.from, "2026-11-02", "UTC", c.days)
		var out strings.Builder
		must(t, r.WriteCSV(&out))
		if !strings.HasSuffix(out.String(), c.rows) {
			t.Errorf("from %s, the CSV should end in\n%s\nand is\n%s", c.from, c.rows, &out)
		}
	}
}
