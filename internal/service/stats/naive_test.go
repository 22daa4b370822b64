package stats_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/node/visitor"
	"duan/internal/service/accounts"
	"duan/internal/service/stats"
	"duan/internal/store"
	"duan/internal/store/tally"
)

const day = 24 * time.Hour

// Havana and Santiago change their clocks at midnight, and Lord Howe by half an
// hour. Chatham changes at a quarter to the hour.
var zones = []string{
	"UTC", "Europe/London", "America/New_York", "Asia/Kolkata", "Asia/Kathmandu", "Australia/Lord_Howe", "Pacific/Chatham",
	"America/St_Johns", "America/Havana", "America/Santiago", "Pacific/Kiritimati", "Pacific/Pago_Pago",
}

// seasons are moments whose last 35 days hold those changes. The last is beyond
// the zone database's tables, where only rules are left.
var seasons = []string{"2026-04-08T09:07:00Z", "2026-10-07T23:59:00Z", "2026-11-04T00:00:00Z", "2041-01-03T13:40:00Z"}

// statsZones has the store's zone for each season.
var statsZones = []string{"America/Santiago", "Australia/Lord_Howe", "UTC", "Asia/Kathmandu"}

type visit struct {
	visitor.Visitor
	at  time.Time
	row *store.Row
}

// history is a world together with a plain list of its visits.
type history struct {
	*world
	statsZone *time.Location
	midnights map[string]time.Time
	random    *rand.Rand
	owners    []accounts.Actor
	rows      []*store.Row
	visits    []visit
}

func newHistory(t *testing.T, now time.Time, statsZone string) *history {
	random := rand.New(rand.NewPCG(1, uint64(now.Unix())))
	h := &history{world: newWorld(t, now), random: random, midnights: make(map[string]time.Time)}
	h.setZone(statsZone)
	var err error
	h.statsZone, err = time.LoadLocation(statsZone)
	must(t, err)
	h.owners = []accounts.Actor{admin, {ID: 7, Role: accounts.Member, Scope: accounts.Full}}
	for i := range 16 {
		h.rows = append(h.rows, h.create(h.owners[i%2], link.Request{
			LongURL: fmt.Sprint("https://example.com/", i%3), Channel: pick(random, "", "mail", "sms"),
			Settings: link.Settings{Title: fmt.Sprint(i), Tags: pick(random, nil, []string{"a"}, []string{"a", "b"})},
		})...)
	}
	for i := range 3000 {
		age := time.Duration(random.Int64N(int64(pick(random, 5*day, 40*day, 100*day))))
		v := visit{at: now.Add(-age).Truncate(pick(random, time.Second, 15*time.Minute)), row: pick(random, h.rows...)}
		v.Visitor = visitor.Visitor{Bot: random.IntN(5) == 0, Values: tally.Values{
			tally.Source: pick(random, "direct", "t.co", "WeChat"), tally.Country: pick(random, "IN", "NP", "unknown"),
			tally.Device: pick(random, "mobile", "desktop"), tally.Browser: pick(random, "Chrome", "WeChat"), tally.System: pick(random, "iOS", "unknown"),
		}}
		if v.Bot {
			v.CountsAs.Kind = tally.Robot
		}
		v.Identity[0] = byte(random.IntN(20))
		h.visits = append(h.visits, v)
		h.click(v.at, v.row, v.Visitor)
		if i%600 == 0 || random.IntN(600) == 0 {
			h.restartBadly(random)
		}
		if i == 2000 {
			must(t, h.MergeOld(t.Context()))
		}
	}
	_ = h.recorder.Close(t.Context()) // What the flaky store refuses stays in the journal.
	h.start(h.Store)
	h.settle()
	return h
}

// question is a query, about one link if row is set.
type question struct {
	stats.Period
	link.Filter
	actor accounts.Actor
	row   *store.Row
	zone  *time.Location
	// from and to are what the Period means, where it says.
	from, to time.Time
}

// midnight finds the start of a local date by walking up to it.
func midnight(date string, zone *time.Location) time.Time {
	t := at(date + "T00:00:00Z").Add(-day)
	for t.In(zone).Format(time.DateOnly) < date {
		t = t.Add(15 * time.Minute)
	}
	return t
}

func (h *history) drawQuestion() (q question) {
	random := h.random
	q.Zone, q.Interval, q.actor = pick(random, zones...), pick(random, stats.Hour, stats.Day, stats.Day, stats.Week, stats.Month), pick(random, h.owners...)
	q.Zone = pick(random, q.Zone, q.Zone, h.statsZone.String())
	var err error
	q.zone, err = time.LoadLocation(q.Zone)
	must(h.t, err)
	if random.IntN(4) == 0 {
		q.row, q.actor = pick(random, h.rows...), admin
	} else {
		q.Tag, q.Channel = pick(random, "", "", "a", "b"), pick(random, "", "", "mail", "sms")
		q.LongURL = pick(random, "", "", "", "https://example.com/1")
	}
	back := 1 + random.IntN(pick(random, 35, 35, 39, 110))
	first := h.Now().Add(-time.Duration(back) * day).In(q.zone)
	last := first.Add(time.Duration(random.IntN(back+1)) * day)
	switch random.IntN(5) {
	case 0: // the defaults
	case 1:
		q.From = fmt.Sprint(back, "d")
		q.from = midnight(at(h.Now().In(q.zone).Format(time.DateOnly)+"T00:00:00Z").AddDate(0, 0, 1-back).Format(time.DateOnly), q.zone)
	case 2:
		q.from, q.to = first.Add(-time.Duration(1+random.IntN(80_000))*time.Second), last
		q.From, q.To = q.from.Format(time.RFC3339), q.to.Format(time.RFC3339)
	default:
		q.From, q.To = first.Format(time.DateOnly), last.Format(time.DateOnly)
		q.from, q.to = midnight(q.From, q.zone), midnight(at(q.To+"T00:00:00Z").Add(day).Format(time.DateOnly), q.zone)
	}
	return q
}

func (q question) covers(row *store.Row) bool {
	if q.row != nil {
		return row == q.row
	}
	return q.actor.Sees(row.Owner) && (q.Tag == "" || slices.Contains(row.Tags, q.Tag)) &&
		cmp.Or(q.Channel, row.Channel) == row.Channel && cmp.Or(q.LongURL, row.LongURL) == row.LongURL
}

// matching returns the visits within what an answer says that it covers.
func (h *history) matching(q question, c stats.Covered) []visit {
	return slices.DeleteFunc(slices.Clone(h.visits), func(v visit) bool {
		return !q.covers(v.row) || v.at.Before(c.From) || !v.at.Before(c.To)
	})
}

// label names the hour, day or month of t as a wall clock shows it.
func (q question) label(t time.Time) string {
	if q.Interval == stats.Week {
		return fmt.Sprint(t.ISOWeek())
	}
	return t.Format(map[stats.Interval]string{stats.Hour: "2006-01-02 15 -0700", stats.Day: time.DateOnly, stats.Month: "2006-01"}[q.Interval])
}

func (h *history) checkRange(t *testing.T, q question, c stats.Covered) {
	recent := !q.from.Before(h.Now().Add(-36 * day))
	if recent && !c.Exact {
		t.Error("a recent period is not exact")
	}
	wholeDays := q.Interval != stats.Hour && len(q.From) <= len(time.DateOnly)
	if wholeDays && q.Zone == h.statsZone.String() && !c.Exact {
		t.Error("days in the store's zone are not exact")
	}
	slack := 15 * time.Minute
	if !c.Exact {
		slack = day + time.Hour
	}
	if !q.from.IsZero() && c.From.Sub(q.from).Abs() >= slack || !q.to.IsZero() && c.To.Sub(q.to).Abs() >= slack {
		t.Errorf("covers %+v, for %v to %v", c, q.from, q.to)
	}
}

func (h *history) checkReport(t *testing.T, q question, r stats.Report) {
	h.checkRange(t, q, r.Covered)
	visits := h.matching(q, r.Covered)
	if all := h.matching(q, stats.Covered{To: h.Now().Add(day)}); q.From == "" && q.Interval != stats.Hour && len(all) != len(visits) {
		t.Errorf("the default period has %d of %d visits", len(visits), len(all))
	}
	people := slices.DeleteFunc(slices.Clone(visits), func(v visit) bool { return v.Bot })
	if r.Clicks != int64(len(people)) || r.Bots != int64(len(visits)-len(people)) {
		t.Errorf("%d clicks and %d bots, want %d and %d", r.Clicks, r.Bots, len(people), len(visits)-len(people))
	}
	if want := h.visitors(people); *r.Visitors != want {
		t.Errorf("%d visitors, want %d", *r.Visitors, want)
	}
	checkTimes(t, r.FirstClickAt, r.LastClickAt, people)
	for _, b := range r.Breakdowns() {
		want := make(map[string]int64)
		for _, v := range people {
			v.Values[tally.Channel] = cmp.Or(v.row.Channel, "none")
			want[cmp.Or(v.Values[b.Dimension], b.Dimension.Breakdown().Absent)]++
		}
		got := make(map[string]int64)
		for _, share := range b.Shares {
			got[share.Name] = share.Clicks
		}
		if !maps.Equal(got, want) || !slices.IsSortedFunc(b.Shares, func(a, b stats.Share) int { return cmp.Compare(b.Clicks, a.Clicks) }) {
			t.Errorf("%s are %v, want %v, largest first", b.Name, b.Shares, want)
		}
	}
	h.checkSeries(t, q, r, people)
}

// dayOf returns the start of t's day in the store's zone.
func (h *history) dayOf(t time.Time) time.Time {
	date := t.In(h.statsZone).Format(time.DateOnly)
	if _, known := h.midnights[date]; !known {
		h.midnights[date] = midnight(date, h.statsZone)
	}
	return h.midnights[date]
}

func (h *history) visitors(people []visit) int64 {
	type personOnADay struct {
		who  visitor.Identity
		date string
	}
	seen := make(map[personOnADay]bool)
	for _, v := range people {
		seen[personOnADay{v.Identity, v.at.In(h.statsZone).Format(time.DateOnly)}] = true
	}
	return int64(len(seen))
}

func (h *history) checkSeries(t *testing.T, q question, r stats.Report, people []visit) {
	merged := h.dayOf(h.Now().Add(-36 * day))
	// An exact answer must follow the wall clock even in old days.
	labelOf := func(t time.Time) string {
		switch {
		case r.Exact || !t.Before(merged):
			return q.label(t.In(q.zone))
		case q.Interval == stats.Hour:
			return q.label(h.dayOf(t).In(q.zone))
		}
		return q.label(t.In(h.statsZone))
	}
	want := make(map[string][]visit)
	for _, v := range people {
		label := labelOf(v.at)
		want[label] = append(want[label], v)
	}
	var labels, wantLabels []string
	for _, p := range r.Series {
		label := q.label(p.Time)
		if labels = append(labels, label); p.Clicks != int64(len(want[label])) || q.label(p.Time.Add(-time.Second)) == label {
			t.Errorf("the point %v should start its interval, and have %d clicks", p, len(want[label]))
		}
		if hasFigure := p.Visitors != nil; hasFigure == (q.Interval == stats.Hour) {
			t.Errorf("the point %v should have visitors unless it is an hour", p.Time)
		} else if hasFigure && *p.Visitors != h.visitors(want[label]) {
			t.Errorf("the point %v has %d visitors, want %d", p.Time, *p.Visitors, h.visitors(want[label]))
		}
		delete(want, label)
	}
	for moment := r.From; moment.Before(r.To); moment = moment.Add(15 * time.Minute) {
		if q.Interval == stats.Hour {
			wantLabels = append(wantLabels, q.label(moment.In(q.zone)))
		} else {
			wantLabels = append(wantLabels, labelOf(moment))
		}
	}
	if wantLabels = slices.Compact(wantLabels); len(want) > 0 || !slices.Equal(labels, wantLabels) {
		t.Errorf("%d points, want %d; in no point: %v", len(labels), len(wantLabels), want)
	}
}

func (h *history) checkTop(t *testing.T, q question) {
	limit := pick(h.random, 1, 3, 100)
	ranking, err := h.Top(t.Context(), q.actor, q.Filter, q.Period, limit)
	must(t, err)
	h.checkRange(t, q, ranking.Covered)
	people, bots := make(map[*store.Row]int64), make(map[*store.Row]int64)
	for _, v := range h.matching(q, ranking.Covered) {
		if v.Bot {
			bots[v.row]++
		} else {
			people[v.row]++
		}
	}
	want := slices.SortedFunc(maps.Keys(people), func(a, b *store.Row) int {
		return cmp.Or(cmp.Compare(people[b], people[a]), cmp.Compare(a.ID, b.ID))
	})
	if !slices.EqualFunc(ranking.Links, want[:min(limit, len(want))], func(r stats.Ranked, row *store.Row) bool {
		return r.Link.Code == row.Code && r.Clicks == people[row] && r.Bots == bots[row]
	}) {
		t.Errorf("the top %d of %d links are wrong: %+v", limit, len(want), ranking.Links)
	}
}

func (h *history) check(t *testing.T, q question) {
	if q.row == nil {
		r, err := h.OfGroup(t.Context(), q.actor, q.Filter, q.Period)
		must(t, err)
		h.checkReport(t, q, r)
		h.checkTop(t, q)
		return
	}
	r, err := h.OfLink(t.Context(), q.actor, q.row.Ref, q.Period)
	must(t, err)
	h.checkReport(t, q, r)
	view, err := h.Links.Get(t.Context(), q.actor, q.row.Ref)
	must(t, err)
	all := h.matching(q, stats.Covered{To: h.Now().Add(day)})
	if view.Clicks+view.Bots != int64(len(all)) {
		t.Errorf("the link has %d clicks and %d bots, of %d visits", view.Clicks, view.Bots, len(all))
	}
	checkTimes(t, view.FirstClickAt, view.LastClickAt, slices.DeleteFunc(all, func(v visit) bool { return v.Bot }))
}

func checkTimes(t *testing.T, first, last time.Time, people []visit) {
	var wantFirst, wantLast time.Time
	if len(people) > 0 {
		byTime := func(a, b visit) int { return a.at.Compare(b.at) }
		wantFirst, wantLast = slices.MinFunc(people, byTime).at, slices.MaxFunc(people, byTime).at
	}
	if !first.Equal(wantFirst) || !last.Equal(wantLast) {
		t.Errorf("the clicks run from %v to %v, want %v to %v", first, last, wantFirst, wantLast)
	}
}

func TestStatisticsMatchANaiveCount(t *testing.T) {
	for n, season := range seasons {
		t.Run(season, func(t *testing.T) {
			h := newHistory(t, at(season), statsZones[n])
			for i := range 240 {
				// Old days are asked about half merged, and then merged.
				if i == 120 {
					must(t, h.MergeOld(t.Context()))
				}
				q := h.drawQuestion()
				if h.check(t, q); t.Failed() {
					t.Fatalf("question %d was %+v %+v", i, q.Period, q.Filter)
				}
			}
		})
	}
}
