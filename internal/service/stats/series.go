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
	if q < c.merged {
		t = q.Time()
	}
	switch year, month, day := t.Date(); c.interval {
	case Hour:
		return c.startOfHour(t)
	case Month:
		return c.startOfDay(year, month, 1)
	default:
		return c.startOfDay(year, month, day)
	}
}

// next returns the first quarter after q that can start another point. It leaps
// over days and months, so that a series costs no more than its points.
func (c *calendar) next(q store.Quarter) store.Quarter {
	if c.interval == Hour {
		return q + 1
	} else if q < c.merged {
		return q + store.QuartersPerDay
	}
	year, month, day := q.Time().In(c.zone).Date()
	if c.interval == Month {
		month, day = month+1, 0
	}
	return max(q+1, store.QuarterOf(c.startOfDay(year, month, day+1)))
}

// series returns a point for every interval, from the clicks of each quarter
// within the calendar.
func (c *calendar) series(clicks map[store.Quarter]int64) ([]Point, error) {
	var points []Point
	var firsts []store.Quarter
	for q := c.From; q < c.To; q = c.next(q) {
		start := c.pointOf(q)
		if len(points) == 0 || start.After(points[len(points)-1].Time) {
			if len(points) == maxPoints {
				return nil, errTooManyPoints.New(maxPoints).In("interval")
			}
			points, firsts = append(points, Point{Time: start}), append(firsts, q)
		}
		if q < c.merged && (offsetOf(start) != 0 || c.interval == Hour) {
			c.exact = false
		}
	}
	for q, n := range clicks {
		later, _ := slices.BinarySearch(firsts, q+1)
		points[max(0, later-1)].Clicks += n
	}
	return points, nil
}
