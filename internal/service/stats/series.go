package stats

import (
	"slices"
	"time"

	"duan/internal/store"
)

// pointOf returns the start of the point of the series that q counts towards.
// A merged day counts towards the local day of the same date.
func (c *calendar) pointOf(q store.Quarter) time.Time {
	t := q.Time().In(c.zone)
	year, month, day := t.Date()
	if q < c.merged {
		year, month, day = c.days.date(q)
	}
	switch c.interval {
	case Hour:
		return c.startOfHour(t)
	case Week:
		return c.startOfDay(year, month, day-sinceMonday(time.Date(year, month, day, 0, 0, 0, 0, time.UTC)))
	case Month:
		return c.startOfDay(year, month, 1)
	default:
		return c.startOfDay(year, month, day)
	}
}

// sinceMonday returns 0 for a Monday, and 6 for a Sunday.
func sinceMonday(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }

// next returns the first quarter after q that can start another point. It leaps
// over days and months, so that a series costs no more than its points.
func (c *calendar) next(q store.Quarter) store.Quarter {
	if c.interval == Hour {
		return q + 1
	} else if q < c.merged {
		return c.days.end(q)
	}
	year, month, day := q.Time().In(c.zone).Date()
	if c.interval == Month {
		month, day = month+1, 0
	}
	return max(q+1, store.QuarterOf(c.startOfDay(year, month, day+1)))
}

// isLocalDay reports whether the merged day that starts at q is a day of the calendar's zone.
func (c *calendar) isLocalDay(q store.Quarter) bool {
	year, month, day := c.days.date(q)
	return c.startOfDay(year, month, day).Equal(q.Time()) &&
		c.startOfDay(year, month, day+1).Equal(c.days.end(q).Time())
}

// series is a point for every interval of a calendar.
type series struct {
	points []Point
	// firsts has each point's first quarter.
	firsts []store.Quarter
}

// at returns the point that a quarter within the calendar counts towards.
func (s series) at(q store.Quarter) *Point {
	later, _ := slices.BinarySearch(s.firsts, q+1)
	return &s.points[max(0, later-1)]
}

// series returns the calendar's points, with no clicks yet.
func (c *calendar) series() (series, error) {
	var s series
	for q := c.From; q < c.To; q = c.next(q) {
		start := c.pointOf(q)
		if len(s.points) == 0 || start.After(s.points[len(s.points)-1].Time) {
			if len(s.points) == maxPoints {
				return series{}, errTooManyPoints.New(maxPoints).In("interval")
			}
			s.points = append(s.points, Point{Time: start})
			s.firsts = append(s.firsts, q)
		}
		if q < c.merged && c.roundedTo == "" && (c.interval == Hour || !c.isLocalDay(q)) {
			c.noteRounding(q)
		}
	}
	return s, nil
}
