package storetest

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strconv"

	"duan/internal/store"
	"duan/internal/store/tally"
)

var (
	day0   = store.QuarterOf(epoch).Day()
	day1   = day0 + store.QuartersPerDay
	day2   = day1 + store.QuartersPerDay
	always = store.Span{From: 0, To: 10 * day0}
)

func newSender() string { return "sender-" + strconv.FormatInt(serial.Add(1), 10) }

func newSubject() (store.ID, store.Subject) {
	id := newRow().ID
	return id, store.LinkSubject(id)
}

// count returns a count whose clicks all came from one source.
func count(subject store.Subject, quarter store.Quarter, clicks, bots int64) store.Count {
	c := store.Count{Subject: subject, Quarter: quarter}
	c.Total = tally.Total{Clicks: clicks, Bots: bots}
	if clicks > 0 {
		c.Shares = []tally.Share{{Dimension: tally.Source, Name: "example.com", Clicks: clicks}}
	}
	if _, isLink := subject.Link(); isLink {
		c.Owner, c.Channel = 1, "mail"
	}
	return c
}

// ship adds counts as the first shipment of a new sender.
func (t fixture) ship(counts ...store.Count) {
	t.Helper()
	t.must(t.store.AddCounts(t.Context(), store.Shipment{Sender: newSender(), Number: 1, Counts: counts}))
}

func byPlace(a, b store.Count) int {
	return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Quarter, b.Quarter))
}

// readCounts returns counts in order, with the parts of each added together.
func readCounts(ctx context.Context, s store.Counts, subjects []store.Subject, span store.Span) ([]store.Count, error) {
	var parts, whole []store.Count
	err := s.ReadCounts(ctx, subjects, span, func(c store.Count) { parts = append(parts, c) })
	slices.SortFunc(parts, byPlace)
	for _, part := range parts {
		part.First, part.Last = 0, 0 // timeChecks has these
		if len(part.Shares) == 0 {
			part.Shares = nil
		}
		if last := len(whole) - 1; last >= 0 && byPlace(whole[last], part) == 0 {
			whole[last].Tally = tally.Sum(whole[last].Tally, part.Tally)
		} else {
			whole = append(whole, part)
		}
	}
	return whole, err
}

func (t fixture) wantCounts(subjects []store.Subject, span store.Span, want ...store.Count) {
	t.Helper()
	got, err := readCounts(t.Context(), t.store, subjects, span)
	t.must(err)
	if len(got) != len(want) {
		t.Fatalf("ReadCounts(%+v) gave %d counts, want %d", span, len(got), len(want))
	}
	for i, w := range slices.SortedFunc(slices.Values(want), byPlace) {
		if !reflect.DeepEqual(got[i], w) {
			t.Fatalf("ReadCounts(%+v), count %d:\n got %+v\nwant %+v", span, i, got[i], w)
		}
	}
}

func undated(totals []tally.Total) []tally.Total {
	for i := range totals {
		totals[i].First, totals[i].Last = 0, 0
	}
	return totals
}

func (t fixture) wantTotals(ids []store.ID, want ...tally.Total) {
	t.Helper()
	got, err := t.store.Totals(t.Context(), ids)
	t.must(err)
	if !slices.Equal(undated(got), want) {
		t.Fatalf("Totals = %v, want %v", got, want)
	}
}

func (t fixture) wantTop(q store.TopQuery, want ...store.Ranked) {
	t.Helper()
	for _, q.AllRanked = range []bool{false, true} {
		t.wantTopAsAsked(q, want)
	}
}

func (t fixture) wantTopAsAsked(q store.TopQuery, want []store.Ranked) {
	t.Helper()
	got, err := t.store.Top(t.Context(), q)
	t.must(err)
	if !slices.Equal(got, want) {
		t.Fatalf("Top(%+v):\n got %#v\nwant %#v", q, got, want)
	}
}

func (t fixture) subjects(limit int) []store.Subject {
	t.Helper()
	return pageThrough(t, limit, func(last store.Subject) ([]store.Subject, error) {
		return t.store.Subjects(t.Context(), last, limit)
	})
}
