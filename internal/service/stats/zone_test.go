package stats_test

import (
	"log/slog"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/stats"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/tally"
)

func (w *world) startNode(givenZone string) *stats.Zone {
	log := audit.NewLog(w.Store, slog.New(slog.DiscardHandler), w.Now)
	zone, err := stats.OpenZone(w.t.Context(), w.Store, givenZone, log, w.Now)
	must(w.t, err)
	return zone
}

func wantZone(t *testing.T, zone *stats.Zone, want string) {
	t.Helper()
	if got, err := zone.Get(t.Context(), admin); got.Zone != want || err != nil {
		t.Errorf("the zone is %q (%v), want %q", got.Zone, err, want)
	}
}

func TestTheFirstAdminsZoneHoldsUntilAnAdminChangesIt(t *testing.T) {
	w := newWorld(t, time.Unix(1_800_000_000, 0))
	zone := w.startNode("")
	member := accounts.Actor{ID: 7, Role: accounts.Member, Scope: accounts.Full}
	if zone.Suggest(t.Context(), member, "Europe/Paris") == nil {
		t.Error("a member set the zone")
	}
	must(t, zone.Suggest(t.Context(), admin, "Pacific/Honolulu"))
	must(t, zone.Suggest(t.Context(), admin, "Asia/Tokyo"))
	other := w.startNode("")
	wantZone(t, other, "Pacific/Honolulu")

	_, err := zone.Set(t.Context(), admin, stats.ZoneSetting{Zone: "Asia/Shanghai"})
	must(t, err)
	wantZone(t, other, "Asia/Shanghai")
}

func TestAGivenZoneIsNotReplacedByABrowsers(t *testing.T) {
	w := newWorld(t, time.Unix(1_800_000_000, 0))
	w.startNode("UTC")
	zone := w.startNode("")
	must(t, zone.Suggest(t.Context(), admin, "Asia/Tokyo"))
	wantZone(t, zone, "UTC")
}

func TestAReportSaysHowManyClicksOfItsPeriodAreLost(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	w := newWorld(t, now)
	lost := store.Count{Subject: store.LostClicks, Quarter: store.QuarterOf(now.AddDate(0, 0, -3))}
	lost.Total = tally.Total{Clicks: 41}
	must(t, w.Store.AddCounts(t.Context(), store.Shipment{Sender: "node", Number: 1, Counts: []store.Count{lost}}))
	for from, want := range map[string]int64{"7d": 41, "24h": 0} {
		report, err := w.OfGroup(t.Context(), admin, link.Filter{}, stats.Period{From: from})
		must(t, err)
		if report.LostClicks != want || report.Exact != (want == 0) || report.Clicks != 0 {
			t.Errorf("from %s: %d clicks, and %+v", from, report.Clicks, report.Covered)
		}
	}
}
