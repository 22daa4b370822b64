package stats

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"duan/internal/lib/wallclock"
	"duan/internal/store"
)

const daysRecord = "stats days"

// era is the time from one change of the zone to the next.
type era struct {
	// From starts a day of the era before. So this one's first day can be short.
	From store.Quarter `json:"from"`
	Zone string        `json:"zone"`

	location *time.Location
}

// days divides time into the days that visitors are counted by and old clicks are merged
// into. A merged day cannot be cut again, so the store keeps each zone that it has had.
// All nodes go by that record, whatever their own setting.
type days struct {
	// Eras is in order, and the first is from 0.
	Eras []era `json:"eras"`
	// Chosen is set once someone has named a zone, even if that was UTC.
	Chosen bool `json:"chosen,omitempty"`
}

// resolve makes a record ready for use. A store without one has UTC days.
func (d *days) resolve() (err error) {
	if len(d.Eras) == 0 {
		d.Eras = []era{{Zone: "UTC"}}
	}
	for i := range d.Eras {
		d.Eras[i].location, err = loadZone(d.Eras[i].Zone)
		if err != nil {
			return fmt.Errorf("the store's zone for statistics: %w", err)
		}
	}
	return nil
}

func loadDays(ctx context.Context, records store.Records) (days, error) {
	d, err := store.LoadOrZero[days](ctx, records, store.KindSystem, daysRecord)
	if err != nil {
		return days{}, err
	}
	err = d.resolve()
	return d, err
}

func (d days) latest() era { return d.Eras[len(d.Eras)-1] }

func (d days) eraOf(q store.Quarter) era {
	i := len(d.Eras) - 1
	for i > 0 && d.Eras[i].From > q {
		i--
	}
	return d.Eras[i]
}

// date returns the date of q's day.
func (d days) date(q store.Quarter) (year int, month time.Month, day int) {
	return q.Time().In(d.eraOf(q).location).Date()
}

// start returns the first quarter of q's day.
func (d days) start(q store.Quarter) store.Quarter {
	year, month, day := d.date(q)
	return d.eraOf(q).startOf(year, month, day)
}

// end returns the first quarter after q's day.
func (d days) end(q store.Quarter) store.Quarter {
	end := max(q+1, store.QuarterOf(wallclock.EndOfDay(q.Time(), d.eraOf(q).location)))
	for _, e := range d.Eras {
		if e.From > q {
			return min(end, e.From)
		}
	}
	return end
}

func (e era) startOf(year int, month time.Month, day int) store.Quarter {
	return max(e.From, store.QuarterOf(wallclock.StartOfDay(year, month, day, e.location)))
}

// startOf returns the first quarter of the first day that has a date, or a later one.
func (d days) startOf(year int, month time.Month, day int) store.Quarter {
	for i, next := range d.Eras[1:] {
		if start := d.Eras[i].startOf(year, month, day); start < next.From {
			return start
		}
	}
	return d.latest().startOf(year, month, day)
}

// mergedBefore returns where the quarters of an hour begin.
func (d days) mergedBefore(now time.Time) store.Quarter {
	return d.start(store.QuarterOf(now) - exactDays*store.QuartersPerDay)
}

// isChosen also holds for a zone that was named before the record said so.
func (d days) isChosen() bool { return d.Chosen || len(d.Eras) > 1 || d.latest().Zone != "UTC" }

// setZone starts an era with the first click that has not been merged into a day yet.
func (d *days) setZone(ctx context.Context, counts store.Counts, zone string, now time.Time) error {
	// Other nodes may be merging, unless no node has said how yet.
	mayBeMerging := len(d.Eras) > 0
	if err := d.resolve(); err != nil {
		return err
	}
	d.Chosen = true
	if d.latest().Zone == zone {
		return nil
	}
	from, err := d.endOfMerged(ctx, counts, now, mayBeMerging)
	if err != nil {
		return err
	}
	d.Eras = slices.DeleteFunc(d.Eras, func(e era) bool { return e.From >= from })
	if len(d.Eras) == 0 || d.latest().Zone != zone {
		d.Eras = append(d.Eras, era{From: from, Zone: zone})
	}
	return d.resolve()
}

// endOfMerged returns where the last day ends whose clicks have been merged, or 0. If other
// nodes may be merging at this moment, it takes every old day with clicks for merged.
func (d days) endOfMerged(ctx context.Context, s store.Counts, now time.Time, mayBeMerging bool) (store.Quarter, error) {
	hasQuarters := make(map[store.Quarter]bool)
	everything := []store.Subject{store.GroupSubject(0, "")}
	err := s.ReadCounts(ctx, everything, store.Span{To: d.mergedBefore(now)}, func(c store.Count) {
		day := d.start(c.Quarter)
		hasQuarters[day] = hasQuarters[day] || c.Quarter != day
	})
	if err != nil {
		return 0, err
	}
	for _, day := range slices.Backward(slices.Sorted(maps.Keys(hasQuarters))) {
		if mayBeMerging || !hasQuarters[day] {
			return d.end(day), nil
		}
	}
	return 0, nil
}
