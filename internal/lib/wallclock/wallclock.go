// Package wallclock finds where days begin and end in a time zone, also when a
// change of the clocks skips or repeats a midnight.
package wallclock

import "time"

// step divides the offset of every zone in use.
const step = 15 * time.Minute

// StartOfDay returns the first moment of a date. As in time.Date, the month and the
// day may be outside their usual ranges.
func StartOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	date := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	reached := func(t time.Time) bool {
		_, offset := t.Zone()
		return t.Unix()+int64(offset) >= date.Unix()
	}
	t := time.Date(year, month, day, 0, 0, 0, 0, zone)
	for !reached(t) {
		t = t.Add(step)
	}
	for reached(t.Add(-step)) {
		t = t.Add(-step)
	}
	return t
}

// EndOfDay returns the first moment of the day after t's.
func EndOfDay(t time.Time, zone *time.Location) time.Time {
	year, month, day := t.In(zone).Date()
	return StartOfDay(year, month, day+1, zone)
}
