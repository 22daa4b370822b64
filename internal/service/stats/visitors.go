package stats

import (
	"duan/internal/store"
	"duan/internal/store/tally"
)

// visitorSums gathers a report's visitors. Each day is counted by itself and the days
// are then added, which keeps the figure exact for as long as no day has many.
type visitorSums struct {
	calendar *calendar
	parts    map[partKey]*dayPart
	// byQuarter spares finding the day and the point of every count.
	byQuarter map[store.Quarter]*dayPart
}

// partKey names the part of a day that lies in one point of the series. A day has two
// if the report is in another zone than the store's days.
type partKey struct {
	day, point store.Quarter
}

type dayPart struct {
	// quarter is any of the part's.
	quarter store.Quarter
	clicks  int64
	tally.VisitorSet
}

func newVisitorSums(c *calendar) visitorSums {
	return visitorSums{calendar: c, parts: make(map[partKey]*dayPart), byQuarter: make(map[store.Quarter]*dayPart)}
}

func (v visitorSums) add(c store.Count) {
	part := v.byQuarter[c.Quarter]
	if part == nil {
		key := partKey{day: v.calendar.days.start(c.Quarter)}
		if v.calendar.interval != Hour {
			key.point = store.QuarterOf(v.calendar.pointOf(c.Quarter))
		}
		if v.parts[key] == nil {
			v.parts[key] = &dayPart{quarter: c.Quarter}
		}
		part = v.parts[key]
		v.byQuarter[c.Quarter] = part
	}
	part.AddTally(c.Tally)
	const busyDay = 2000
	part.clicks += c.Clicks
	if part.clicks > busyDay {
		part.MakeDense()
	}
}

// fill gives the series and the report their visitors, once both have their clicks.
func (v visitorSums) fill(r *Report, s series) {
	if v.calendar.interval != Hour {
		for i := range s.points {
			s.points[i].Visitors = new(int64)
		}
		for _, part := range v.parts {
			point := s.at(part.quarter)
			point.Visitors = plus(point.Visitors, &part.VisitorSet, point.Clicks)
		}
	}
	wholeDays := make(map[store.Quarter]*tally.VisitorSet)
	for key, part := range v.parts {
		if whole := wholeDays[key.day]; whole != nil {
			whole.AddSet(&part.VisitorSet)
		} else {
			wholeDays[key.day] = &part.VisitorSet
		}
	}
	r.Visitors = new(int64)
	for _, whole := range wholeDays {
		r.Visitors = plus(r.Visitors, whole, r.Clicks)
	}
}

// plus adds a set to a figure, which is nil if either is unknown. An estimate is kept from
// exceeding the clicks.
func plus(figure *int64, set *tally.VisitorSet, clicks int64) *int64 {
	if figure == nil {
		return nil
	}
	n, known := set.Count()
	if !known {
		return nil
	}
	return new(min(*figure+n, clicks))
}
