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

// Zone returns the zone that the store has for statistics.
func Zone(ctx context.Context, records store.Records) (*time.Location, error) {
	d, err := loadDays(ctx, records)
	if err != nil {
		return nil, err
	}
	return d.latest().location, nil
}

// SetZone gives the store a zone for statistics, which holds for every click that has not
// been merged into a day yet. It returns the zone that it replaces, if the store had another.
func SetZone(ctx context.Context, s store.Store, zone string, now time.Time) (replaced string, err error) {
	if _, err := loadZone(zone); err != nil {
		return "", err
	}
	_, err = store.Modify(ctx, s, store.KindSystem, daysRecord, func(d *days) error {
		replaced = ""
		recorded := len(d.Eras) > 0
		if !recorded && zone == "UTC" {
			return d.resolve()
		}
		if err := d.resolve(); err != nil {
			return err
		}
		if d.latest().Zone == zone {
			return store.ErrUnchanged
		}
		if recorded {
			replaced = d.latest().Zone
		}
		from, err := d.endOfMerged(ctx, s, now, recorded)
		if err != nil {
			return err
		}
		d.Eras = slices.DeleteFunc(d.Eras, func(e era) bool { return e.From >= from })
		if len(d.Eras) == 0 || d.latest().Zone != zone {
			d.Eras = append(d.Eras, era{From: from, Zone: zone})
		}
		return nil
	})
	return replaced, err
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
