package storetest

import (
	"duan/internal/store"
	"duan/internal/store/tally"
)

var timeChecks = []check{
	{"FirstAndLastClickHoldInAnyOrderAndThroughMerging", firstAndLastClickHold},
	{"ClicksWithoutTimesTakeTheirQuarter", clicksWithoutTimesTakeTheirQuarter},
}

// clickedAt returns a count of two clicks, so many seconds into a quarter.
func clickedAt(subject store.Subject, quarter store.Quarter, first, last int64) store.Count {
	c := count(subject, quarter, 2, 0)
	c.First = quarter.Second() + first
	c.Last = quarter.Second() + last
	return c
}

// wantTimes checks a link's total, and the sum of its counts.
func (t fixture) wantTimes(id store.ID, first, last int64) {
	t.Helper()
	totals, err := t.store.Totals(t.Context(), []store.ID{id})
	t.must(err)
	var summed tally.Total
	subjects := []store.Subject{store.LinkSubject(id)}
	t.must(t.store.ReadCounts(t.Context(), subjects, always, func(c store.Count) { summed.Add(c.Total) }))
	if totals[0] != summed || summed.First != first || summed.Last != last {
		t.Fatalf("the total is %+v and the counts give %+v; want clicks from %d to %d", totals[0], summed, first, last)
	}
}

func firstAndLastClickHold(t fixture) {
	id, subject := newSubject()
	t.ship(count(subject, day0, 0, 1), count(subject, day1+9, 0, 1))
	t.wantTimes(id, 0, 0)
	t.ship(clickedAt(subject, day0+5, 100, 200))
	t.ship(clickedAt(subject, day0+5, 150, 899))
	t.wantTimes(id, (day0+5).Second()+100, (day0+5).Second()+899)
	t.ship(clickedAt(subject, day1+2, 0, 7), clickedAt(subject, day0+3, 0, 1))
	t.ship(clickedAt(subject, day0+4, 1, 2))
	t.wantTimes(id, (day0 + 3).Second(), (day1+2).Second()+7)
	t.must(t.store.MergeDays(t.Context(), day2, store.Quarter.Day))
	t.wantTimes(id, (day0 + 3).Second(), (day1+2).Second()+7)
}

func clicksWithoutTimesTakeTheirQuarter(t fixture) {
	id, subject := newSubject()
	t.ship(count(subject, day0+5, 1, 0))
	t.wantTimes(id, (day0 + 5).Second(), (day0 + 5).Second())
	t.ship(clickedAt(subject, day0+5, 30, 40))
	t.wantTimes(id, (day0 + 5).Second(), (day0+5).Second()+40)
}
