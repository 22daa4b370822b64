package storetest

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"duan/internal/store"
	"duan/internal/store/tally"
)

var mergeChecks = []check{
	{"MovesOldQuartersToTheirDay", mergeMovesOldQuarters},
	{"DaysCanStartAtAnyQuarter", daysCanStartAtAnyQuarter},
	{"LateCountsJoinTheirDay", lateCountsJoinTheirDay},
	{"NoSumChangesWhileManyRun", noSumChangesWhileMerging},
	{"NoSumChangesIfCutShort", noSumChangesIfCutShort},
	{"CountsAddedMeanwhileAreKept", countsAddedMeanwhileAreKept},
}

func mergeMovesOldQuarters(t fixture) {
	id, subject := newSubject()
	group := store.GroupSubject(1, "mail")
	abroad := count(subject, day1-1, 4, 0)
	abroad.Shares = []tally.Share{{Dimension: tally.Source, Name: "example.org", Clicks: 4}}
	recent := []store.Count{count(subject, day2, 32, 0), count(subject, day2+1, 64, 0)}
	t.ship(count(subject, day0, 1, 1), count(subject, day0+1, 2, 1), abroad, count(group, day0+5, 3, 0),
		count(subject, day1+7, 8, 0), count(subject, day2-1, 16, 1))
	t.ship(recent...)

	first := count(subject, day0, 3, 2)
	first.Tally = tally.Sum(first.Tally, abroad.Tally)
	want := append(recent, first, count(subject, day1, 24, 1), count(group, day0, 3, 0))
	for range 2 {
		t.must(t.store.MergeDays(t.Context(), day2, store.Quarter.Day))
		t.wantCounts([]store.Subject{subject, group}, always, want...)
		t.wantTotals([]store.ID{id}, tally.Total{Clicks: 127, Bots: 3})
		t.wantTop(store.TopQuery{Span: store.Span{From: day1, To: day1 + 1}, Owner: 1, Channel: "mail", Limit: 5}, ranked(id, 24, 1))
	}
}

func daysCanStartAtAnyQuarter(t fixture) {
	const ahead = 22 // India's five and a half hours
	dayOf := func(q store.Quarter) store.Quarter { return (q + ahead).Day() - ahead }
	id, subject := newSubject()
	start, end := day1-ahead, day2-ahead
	t.ship(count(subject, start-1, 1, 0), count(subject, start, 2, 0), count(subject, day1, 4, 0),
		count(subject, end-1, 8, 0), count(subject, end, 16, 0), count(subject, end+1, 32, 0))
	want := []store.Count{
		count(subject, day0-ahead, 1, 0), count(subject, start, 14, 0),
		count(subject, end, 16, 0), count(subject, end+1, 32, 0),
	}
	t.must(t.store.MergeDays(t.Context(), end, dayOf))
	t.wantCounts([]store.Subject{subject}, always, want...)
	t.must(t.store.MergeDays(t.Context(), day1, store.Quarter.Day))
	t.wantCounts([]store.Subject{subject}, always, want...)
	t.wantTop(store.TopQuery{Span: store.Span{From: start, To: start + 1}, Limit: 5}, ranked(id, 14, 0))
}

func lateCountsJoinTheirDay(t fixture) {
	_, subject := newSubject()
	shipment := store.Shipment{Sender: newSender(), Counts: []store.Count{count(subject, day0+3, 1, 0)}}
	// The repeat of the first shipment comes after its counts have moved.
	for _, shipment.Number = range []int64{1, 1, 2} {
		t.must(t.store.AddCounts(t.Context(), shipment))
		t.must(t.store.MergeDays(t.Context(), day1, store.Quarter.Day))
		t.wantCounts([]store.Subject{subject}, always, count(subject, day0, shipment.Number, 0))
	}
}

// backlog is links that have one click and one bot in each quarter of day0.
type backlog struct {
	ids      []store.ID
	subjects []store.Subject
	merged   []store.Count
}

const wholeDay = int64(store.QuartersPerDay)

func (t fixture) shipBacklog() backlog {
	t.Helper()
	var b backlog
	var counts []store.Count
	for range 30 {
		id, subject := newSubject()
		b.ids, b.subjects = append(b.ids, id), append(b.subjects, subject)
		b.merged = append(b.merged, count(subject, day0, wholeDay, wholeDay))
		for q := day0; q < day1; q++ {
			counts = append(counts, count(subject, q, 1, 1))
		}
	}
	t.ship(counts...)
	return b
}

// checkSums returns an error unless each way of reading gives the whole day.
func (b backlog) checkSums(ctx context.Context, s store.Counts) error {
	totals, err := s.Totals(ctx, b.ids)
	if err != nil {
		return err
	}
	counts, err := readCounts(ctx, s, b.subjects, always)
	if err != nil {
		return err
	}
	summed := make([]tally.Total, len(b.subjects))
	for _, c := range counts {
		sum := &summed[slices.Index(b.subjects, c.Subject)]
		sum.Clicks, sum.Bots = sum.Clicks+c.Clicks, sum.Bots+c.Bots
	}
	want := slices.Repeat([]tally.Total{{Clicks: wholeDay, Bots: wholeDay}}, len(b.ids))
	if !slices.Equal(undated(totals), want) || !slices.Equal(summed, want) {
		return fmt.Errorf("want %v for each link; Totals gave %v and ReadCounts %v", want[0], totals, summed)
	}
	return nil
}

func noSumChangesWhileMerging(t fixture) {
	const readers, mergers = 2, 3
	b := t.shipBacklog()
	var finished atomic.Int64
	t.race(func(i int) error {
		if i < mergers {
			defer finished.Add(1)
			return t.store.MergeDays(t.Context(), day1, store.Quarter.Day)
		}
		for i < mergers+readers && finished.Load() < mergers {
			if err := b.checkSums(t.Context(), t.store); err != nil {
				return err
			}
		}
		return nil
	})
	t.wantCounts(b.subjects, always, b.merged...)
}

// Each attempt gets twice as long as the last, so that on any engine some of
// them end part of the way through.
func noSumChangesIfCutShort(t fixture) {
	b := t.shipBacklog()
	for allowed := 200 * time.Microsecond; ; allowed *= 2 {
		ctx, cancel := context.WithTimeout(t.Context(), allowed)
		err := t.store.MergeDays(ctx, day1, store.Quarter.Day)
		cancel()
		t.must(b.checkSums(t.Context(), t.store))
		if err == nil {
			break
		}
		if allowed > time.Minute {
			t.Fatal(err)
		}
	}
	t.wantCounts(b.subjects, always, b.merged...)
}

func countsAddedMeanwhileAreKept(t fixture) {
	const rounds = 4
	_, subject := newSubject()
	t.race(func(i int) error {
		sender := newSender()
		for n := range store.Quarter(rounds) {
			var err error
			if i%4 == 0 {
				err = t.store.MergeDays(t.Context(), day1, store.Quarter.Day)
			} else {
				counts := []store.Count{count(subject, day0+n, 1, 0)}
				err = t.store.AddCounts(t.Context(), store.Shipment{Sender: sender, Number: int64(n + 1), Counts: counts})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	t.must(t.store.MergeDays(t.Context(), day1, store.Quarter.Day))
	t.wantCounts([]store.Subject{subject}, always, count(subject, day0, rounds*racers*3/4, 0))
}
