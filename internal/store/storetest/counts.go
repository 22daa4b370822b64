package storetest

import (
	"fmt"
	"slices"
	"strings"

	"duan/internal/store"
	"duan/internal/store/tally"
)

var countChecks = []check{
	{"ShipmentsAddUp", shipmentsAddUp},
	{"AnySplitIntoShipmentsGivesTheSameCounts", anySplitGivesTheSameCounts},
	{"ShipmentIsAddedOnce", shipmentIsAddedOnce},
	{"RacingRepeatsAreAddedOnce", racingRepeatsAreAddedOnce},
	{"RacingSendersAllCount", racingSendersAllCount},
	{"SendersAreComparedAsBytes", sendersAreComparedAsBytes},
	{"SpanLeavesOutItsEnd", spanLeavesOutItsEnd},
	{"BreakdownsStayCappedAndWhole", breakdownsStayCapped},
	{"VisitorsMergeAcrossSendersAndIntoDays", visitorsMerge},
	{"LargeShipmentsFit", largeShipmentsFit},
}

var subjectChecks = []check{{"AreComparedAndOrderedAsBytes", subjectsAreBytes}}

func shipmentsAddUp(t fixture) {
	id, subject := newSubject()
	group := store.GroupSubject(7, "微信")
	first, second := count(subject, day0, 1<<40, 1), count(subject, day0, 2, 10)
	second.Shares = append(second.Shares, tally.Share{Dimension: tally.Browser, Name: "\xff\x00", Clicks: 2})
	t.ship(first, count(group, day0, 4, 0))
	t.ship(second, count(subject, day1, 0, 100), count(group, day0, 5, 1))

	both := first
	both.Tally = tally.Sum(first.Tally, second.Tally)
	t.wantCounts([]store.Subject{subject, group}, always, both, count(subject, day1, 0, 100), count(group, day0, 9, 1))
	t.wantCounts([]store.Subject{group}, always, count(group, day0, 9, 1))
	total := tally.Total{Clicks: 1<<40 + 2, Bots: 111}
	t.wantTotals([]store.ID{id, newRow().ID, id}, total, tally.Total{}, total)
}

func shipmentIsAddedOnce(t fixture) {
	id, subject := newSubject()
	sender := newSender()
	for _, step := range []struct{ number, wantLast, wantClicks int64 }{
		{1, 1, 1}, {1, 1, 1}, {9, 9, 2}, {10, 10, 3}, {9, 10, 3}, {5, 10, 3}, {1 << 40, 1 << 40, 4}, {1 << 40, 1 << 40, 4},
	} {
		counts := []store.Count{count(subject, day0, 1, 0)}
		t.must(t.store.AddCounts(t.Context(), store.Shipment{Sender: sender, Number: step.number, Counts: counts}))
		t.wantTotals([]store.ID{id}, tally.Total{Clicks: step.wantClicks})
		if last, err := store.Load[int64](t.Context(), t.store, store.KindSender, sender); err != nil || last != step.wantLast {
			t.Fatalf("after shipment %d the sender's record is %d, %v; want %d", step.number, last, err, step.wantLast)
		}
	}

	// Copying a store carries these records over, and they must still hold.
	copied := newSender()
	t.must(t.store.AddRecords(t.Context(), []store.Record{record(store.KindSender, copied, 0, "3")}))
	t.must(t.store.AddCounts(t.Context(), store.Shipment{Sender: copied, Number: 3, Counts: []store.Count{count(subject, day0, 1, 0)}}))
	t.wantTotals([]store.ID{id}, tally.Total{Clicks: 4})
}

// An attempt that timed out can still be running when its repeat arrives.
func racingRepeatsAreAddedOnce(t fixture) {
	id, subject := newSubject()
	shipment := store.Shipment{Sender: newSender(), Counts: []store.Count{count(subject, day0, 3, 1)}}
	for shipment.Number = 1; shipment.Number <= 2; shipment.Number++ {
		t.race(func(int) error { return t.store.AddCounts(t.Context(), shipment) })
	}
	t.wantTotals([]store.ID{id}, tally.Total{Clicks: 6, Bots: 2})
	t.wantCounts([]store.Subject{subject}, always, count(subject, day0, 6, 2))
}

// Half of the senders name the subjects backwards, which invites a deadlock.
func racingSendersAllCount(t fixture) {
	_, a := newSubject()
	_, b := newSubject()
	t.race(func(i int) error {
		shipment := store.Shipment{Sender: newSender(), Counts: []store.Count{count(a, day0, 1, 0), count(b, day0, 2, 1)}}
		if i%2 == 1 {
			slices.Reverse(shipment.Counts)
		}
		for shipment.Number = 1; shipment.Number <= 3; shipment.Number++ {
			if err := t.store.AddCounts(t.Context(), shipment); err != nil {
				return err
			}
		}
		return nil
	})
	t.wantCounts([]store.Subject{a, b}, always, count(a, day0, 3*racers, 0), count(b, day0, 6*racers, 3*racers))
}

func sendersAreComparedAsBytes(t fixture) {
	id, subject := newSubject()
	senders := append([]string{strings.Repeat("s", 63) + "a", strings.Repeat("s", 63) + "b"}, lookalikeText...)
	for _, sender := range senders {
		t.must(t.store.AddCounts(t.Context(), store.Shipment{Sender: sender, Number: 1, Counts: []store.Count{count(subject, day0, 1, 0)}}))
	}
	t.wantTotals([]store.ID{id}, tally.Total{Clicks: int64(len(senders))})
}

func spanLeavesOutItsEnd(t fixture) {
	_, subject := newSubject()
	var counts []store.Count
	for i := range store.Quarter(4) {
		counts = append(counts, count(subject, day0+i, int64(i+1), 0))
	}
	t.ship(counts...)
	t.wantCounts([]store.Subject{subject}, store.Span{From: day0 + 1, To: day0 + 3}, counts[1:3]...)
	t.wantCounts([]store.Subject{subject}, store.Span{From: day0 + 1, To: day0 + 1})
}

func breakdownsStayCapped(t fixture) {
	_, single := newSubject()
	for subject, limit := range map[store.Subject]int{single: store.LinkShares, store.GroupSubject(8, ""): store.GroupShares} {
		for round := range 3 {
			c := count(subject, day0, int64(limit), 0)
			c.Shares = nil
			for i := range limit {
				c.Shares = append(c.Shares, tally.Share{Name: fmt.Sprintf("%d-%03d.example", round, i), Clicks: 1})
			}
			t.ship(c)
		}
		var clicks, shared int64
		most := 0
		t.must(t.store.ReadCounts(t.Context(), []store.Subject{subject}, always, func(part store.Count) {
			clicks, most = clicks+part.Clicks, max(most, len(part.Shares))
			for _, s := range part.Shares {
				shared += s.Clicks
			}
		}))
		if want := int64(3 * limit); clicks != want || shared != want {
			t.Errorf("%q has %d clicks and %d in its breakdown, want %d", subject, clicks, shared, want)
		}
		if most < limit || most > limit+1 {
			t.Errorf("the largest part of %q has %d values, want %d and perhaps %q", subject, most, limit, tally.Other)
		}
	}
}

func visitorsMerge(t fixture) {
	// Days before day0 are this check's own.
	day := day0 - 10*store.QuartersPerDay
	for _, n := range []uint64{3, 300, 30_000} {
		_, subject := newSubject()
		visitedBy := func(quarter store.Quarter, clicks int64, from, to uint64) store.Count {
			var set tally.VisitorSet
			for i := from; i < to; i++ {
				set.Add(i * 0x9e3779b97f4a7c15 >> (64 - tally.HashBits))
			}
			c := count(subject, quarter, clicks, 0)
			c.Visitors = set.Encode()
			return c
		}
		t.ship(visitedBy(day+1, 1, 0, n*2/3), visitedBy(day+2, 1, 0, 1))
		t.ship(visitedBy(day+1, 1, n/3, n))
		t.wantCounts([]store.Subject{subject}, always, visitedBy(day+1, 2, 0, n), visitedBy(day+2, 1, 0, 1))
		t.must(t.store.MergeDays(t.Context(), day+store.QuartersPerDay, store.Quarter.Day))
		t.wantCounts([]store.Subject{subject}, always, visitedBy(day, 3, 0, n))
	}
}

func largeShipmentsFit(t fixture) {
	var (
		ids      []store.ID
		subjects []store.Subject
		counts   []store.Count
		totals   []tally.Total
	)
	for i := range int64(2500) {
		id, subject := newSubject()
		ids, subjects = append(ids, id), append(subjects, subject)
		counts = append(counts, count(subject, day0, i+1, i%3))
		totals = append(totals, counts[i].Total)
	}
	t.ship(counts...)
	t.wantTotals(ids, totals...)
	t.wantCounts(subjects, always, counts...)
}

func subjectsAreBytes(t fixture) {
	long := store.ID("\x02" + noise(510))
	subjects := []store.Subject{store.LinkSubject(long + "a"), store.LinkSubject(long + "b"), store.GroupSubject(0, "")}
	for _, key := range lookalikeBytes {
		subjects = append(subjects, store.LinkSubject(store.ID("\x01"+key)))
	}
	for _, channel := range lookalikeText {
		subjects = append(subjects, store.GroupSubject(1, channel))
	}
	var counts []store.Count
	for i, subject := range subjects {
		counts = append(counts, count(subject, day0, int64(i+1), 0), count(subject, day1, 0, 1))
	}
	t.ship(counts...)
	for i, subject := range subjects {
		t.wantCounts([]store.Subject{subject}, always, counts[2*i:2*i+2]...)
		if id, isLink := subject.Link(); isLink {
			t.wantTotals([]store.ID{id}, tally.Total{Clicks: int64(i + 1), Bots: 1})
		}
	}
	slices.Sort(subjects)
	for _, limit := range []int{1, 7, 1000} {
		if got := t.subjects(limit); !slices.Equal(got, subjects) {
			t.Fatalf("in pages of %d:\n got %.20q\nwant %.20q", limit, got, subjects)
		}
	}
}
