package stats_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/node/visitor"
	"duan/internal/service/stats"
	"duan/internal/store"
	"duan/internal/store/sqlstore"
	"duan/internal/store/storecopy"
	"duan/internal/store/tally"
)

// choices are the values that the visits of a mixed world have in each dimension.
var choices = [tally.Dimensions][]string{
	tally.Source:  {"direct", "WeChat"},
	tally.Country: {"CN", "SG"},
	tally.Device:  {"mobile", "desktop"},
	tally.Browser: {"Chrome", "WeChat"},
	tally.System:  {"iOS", "Android"},
	tally.Rule:    {"", "B"},
	tally.Region:  {"", "Guangdong"},
}

// newMixedWorld returns the people's visits to a campaign, which have been through replays and merging.
func newMixedWorld(t *testing.T, random *rand.Rand) (w *world, people []visit) {
	w = newWorld(t, at("2026-10-07T12:00:00Z"))
	rows := w.create(admin,
		link.Request{LongURL: "https://example.com/", Campaign: "spring", Channel: "sms"},
		link.Request{LongURL: "https://example.com/", Campaign: "spring"})
	for i := range 1500 {
		v := visit{at: w.Now().Add(-time.Duration(random.IntN(60)) * day / time.Duration(pick(random, 1, 100))), row: pick(random, rows...)}
		for d, values := range choices {
			if len(values) > 0 {
				v.Values[d] = pick(random, values...)
			}
		}
		if random.IntN(6) == 0 {
			v.CountsAs = tally.Bot{Kind: tally.Scanner, Sign: tally.Sweep}
		} else {
			v.Values[tally.Channel] = v.row.Channel
			people = append(people, v)
		}
		w.click(v.at, v.row, v.Visitor)
		if i%400 == 0 {
			w.restartBadly(random)
		}
	}
	_ = w.recorder.Close(t.Context()) // What the flaky store refuses stays in the journal.
	w.start(w.Store)
	w.settle()
	must(t, w.MergeOld(t.Context()))
	return w, people
}

func TestEveryCombinationOfFiltersAgreesWithAPlainListAlsoInACopy(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 6))
	w, people := newMixedWorld(t, random)
	copied := w.Service
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "copy.db"))
	must(t, err)
	defer db.Close()
	must(t, storecopy.Copy(t.Context(), w.Store, db, func(storecopy.Stage, int) {}))
	copied.Store = db

	dimensions := stats.Filterable()
	for chosen := range 1 << len(dimensions) {
		period := stats.Period{From: "70d", Zone: "Asia/Shanghai"}
		like := pick(random, people...)
		matching := slices.Clone(people)
		for i, d := range dimensions {
			if chosen>>i&1 == 1 {
				period.Only[d] = like.Values.Shown(d)
				matching = slices.DeleteFunc(matching, func(v visit) bool { return v.Values[d] != like.Values[d] })
			}
		}
		for _, service := range []*stats.Service{&w.Service, &copied} {
			report, err := service.OfGroup(t.Context(), admin, link.Filter{Campaign: "spring"}, period)
			must(t, err)
			wantReportOf(t, period.Only, report, matching)
			report, err = service.OfLink(t.Context(), admin, like.row.Ref, period)
			must(t, err)
			wantReportOf(t, period.Only, report, slices.DeleteFunc(slices.Clone(matching), func(v visit) bool { return v.row != like.row }))
		}
	}
}

func wantReportOf(t *testing.T, filter stats.Filter, r stats.Report, people []visit) {
	t.Helper()
	var inSeries int64
	for _, point := range r.Series {
		inSeries += point.Clicks
	}
	if r.Clicks != int64(len(people)) || inSeries != r.Clicks || r.Untold != 0 {
		t.Fatalf("%q: %d clicks, %d in the series and %d untold, want %d", filter, r.Clicks, inSeries, r.Untold, len(people))
	}
	for _, b := range r.Breakdowns() {
		got, want := make(map[string]int64), make(map[string]int64)
		for _, share := range b.Shares {
			got[share.Name] = share.Clicks
		}
		for _, v := range people {
			want[v.Values.Shown(b.Dimension)]++
		}
		if !maps.Equal(got, want) {
			t.Fatalf("%q: %s are %v, want %v", filter, b.Name, got, want)
		}
	}
	var hours [7][24]int64
	for _, v := range people {
		if local := v.at.In(r.From.Location()); !v.at.Before(at("2026-09-01T00:00:00Z")) {
			hours[cmp.Or(int(local.Weekday()), 7)-1][local.Hour()]++
		}
	}
	if r.WeekHours != hours {
		t.Fatalf("%q: the week's hours are %v, want %v", filter, r.WeekHours, hours)
	}
}

func TestOlderCountsSayWhatTheyCannotTell(t *testing.T) {
	w := newWorld(t, at("2026-10-07T12:00:00Z"))
	row := w.create(admin, link.Request{LongURL: "https://example.com/"})[0]
	older := store.Count{Subject: store.LinkSubject(row.ID), Quarter: store.QuarterOf(w.Now()), Owner: row.Owner}
	older.Tally = tally.Tally{Total: tally.Total{Clicks: 5, Bots: 2}, Shares: []tally.Share{{Dimension: tally.Country, Name: "NZ", Clicks: 5}}}
	must(t, w.Store.AddCounts(t.Context(), store.Shipment{Sender: "format 2", Number: 1, Counts: []store.Count{older}}))
	w.click(w.Now(), row, person("direct"))
	w.click(w.Now(), row, visitor.Visitor{CountsAs: tally.Bot{Kind: tally.Scanner, Sign: tally.FromDataCentre}})
	w.settle()

	whole, err := w.OfLink(t.Context(), admin, row.Ref, stats.Period{})
	must(t, err)
	const want = "NZ 6; unknown 6; unknown 2; scanner 1; data-centre 1; "
	got := ""
	for _, share := range slices.Concat(whole.Shares[tally.Country], whole.Shares[tally.Region], whole.BotKinds, whole.ScannerReasons) {
		got += fmt.Sprintf("%s %d; ", share.Name, share.Clicks)
	}
	if got != want {
		t.Errorf("the report has %s, want %s", got, want)
	}
	narrowed, err := w.OfLink(t.Context(), admin, row.Ref, stats.Period{Only: stats.Filter{tally.Country: "nz"}})
	if narrowed.Clicks != 1 || narrowed.Untold != 5 || narrowed.Visitors != nil || err != nil {
		t.Errorf("narrowed, it has %d clicks and %d untold (%v)", narrowed.Clicks, narrowed.Untold, err)
	}
}

func TestAFilterThatNoClickCouldPassIsRefused(t *testing.T) {
	for query, refused := range map[string]bool{
		"country=China": true, "country=CN,US": true, "device=phone": true, "country=CN&country=US": true,
		"country=cn&device=Mobile": false, "country=unknown": false,
	} {
		values, err := url.ParseQuery(query)
		must(t, err)
		if _, err := stats.ReadFilter(values); (err != nil) != refused {
			t.Errorf("%s gives %v", query, err)
		}
	}
}
