package stats

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // for machines without a zone database

	"duan/internal/lib/wallclock"
	"duan/internal/store"
)

const (
	// exactDays is how long quarters of an hour are kept: 35 days, and one more
	// so that the first of them is whole in every zone.
	exactDays = 36
	// Without a from, a report covers at least this many days, or of hours, two.
	defaultDays = 30
	maxPoints   = 10_000
	quarter     = 15 * time.Minute
)

// Interval is the width of a series' points.
type Interval string

// The intervals.
const (
	Hour  Interval = "hour"
	Day   Interval = "day"
	Week  Interval = "week"
	Month Interval = "month"
)

// Period is the stretch of time that statistics are asked for, and which of its clicks.
type Period struct {
	From     string   `query:"from" doc:"A time, a date, or a length such as 7d or 24h that ends now. By default, from the first click, or two days for hours."`
	To       string   `query:"to" doc:"A time, which is left out, or a date, which is included. By default, now."`
	Interval Interval `query:"interval" enum:"hour,day,week,month" doc:"By default, day. A week starts on Monday."`
	Zone     string   `query:"tz" doc:"An IANA time zone, such as Asia/Shanghai. By default, UTC."`
	// Only narrows a Report. It has no effect on a Ranking.
	Only Filter
	// Fit has a Report choose an interval that gives a readable chart. Without a From, it
	// then covers only the time in which something happened.
	Fit bool
}

// calendar is a Period that has been read and rounded to what is stored.
type calendar struct {
	store.Span
	interval Interval
	zone     *time.Location
	days     days
	// Before merged, only whole days are known.
	merged store.Quarter
	// open is set while From is still to follow from the first click.
	open bool
	// fit is Period.Fit.
	fit bool
	// roundedTo is the zone of the merged days that made the answer inexact, if any did.
	roundedTo string
}

func loadZone(name string) (*time.Location, error) {
	if name == "Local" {
		return nil, errors.New("the server's own zone is not to be asked for")
	}
	return time.LoadLocation(name)
}

// IsZone reports whether a Period may name this zone.
func IsZone(name string) bool {
	_, err := loadZone(name)
	return err == nil
}

func newCalendar(p Period, now time.Time, d days) (c *calendar, err error) {
	c = &calendar{interval: cmp.Or(p.Interval, Day), fit: p.Fit, days: d, merged: d.mergedBefore(now)}
	if !slices.Contains([]Interval{Hour, Day, Week, Month}, c.interval) {
		return nil, errBadInterval.New().In("interval")
	}
	if c.zone, err = loadZone(p.Zone); err != nil {
		return nil, errBadZone.New(p.Zone).In("tz")
	}
	to := store.QuarterOf(now).Time().Add(quarter)
	if p.To != "" {
		if to, err = c.readTime("to", p.To, 1); err != nil {
			return nil, err
		}
	}
	c.open = p.From == "" && c.interval != Hour
	from, err := c.readFrom(cmp.Or(p.From, c.defaultLength()), to)
	if err != nil {
		return nil, err
	}
	if !from.Before(to) {
		return nil, errPeriodBackwards.New().In("from")
	}
	c.From = c.round(from, 0)
	c.To = max(c.round(to, 1), c.endOfCount(c.From))
	return c, nil
}

// Times returns the period's ends as they were given, with no rounding. An end that
// was not given is zero.
func (p Period) Times(now time.Time) (from, to time.Time, err error) {
	c := &calendar{}
	if c.zone, err = loadZone(p.Zone); err != nil {
		return from, to, errBadZone.New(p.Zone).In("tz")
	}
	if p.To != "" {
		if to, err = c.readTime("to", p.To, 1); err != nil {
			return from, to, err
		}
	}
	if p.From == "" {
		return from, to, nil
	}
	from, err = c.readFrom(p.From, cmp.Or(to, now))
	if err == nil && !to.IsZero() && !from.Before(to) {
		err = errPeriodBackwards.New().In("from")
	}
	return from, to, err
}

func (c *calendar) defaultLength() string {
	if c.interval == Hour {
		return "48h"
	}
	return strconv.Itoa(defaultDays) + "d"
}

// readFrom takes 7d for the last seven days of the calendar, today included.
func (c *calendar) readFrom(text string, to time.Time) (time.Time, error) {
	last := to.Add(-time.Nanosecond).In(c.zone)
	if n, err := strconv.ParseUint(text[:len(text)-1], 10, 14); err == nil && n > 0 {
		switch text[len(text)-1] {
		case 'd':
			return c.startOfDay(last.Year(), last.Month(), last.Day()-int(n)+1), nil
		case 'h':
			return c.startOfHour(last.Add(-time.Duration(n-1) * time.Hour)), nil
		}
	}
	return c.readTime("from", text, 0)
}

// readTime takes a date for the start of the day that is days after it.
func (c *calendar) readTime(field, text string, days int) (time.Time, error) {
	// An unescaped plus in a query arrives as a space.
	t, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "+", 1))
	if date, isDate := time.Parse(time.DateOnly, text); isDate == nil {
		t, err = c.startOfDay(date.Year(), date.Month(), date.Day()+days), nil
	}
	if err != nil || t.Unix() < 0 || t.Year() > 9000 {
		if field == "from" {
			return t, errBadFrom.New().In(field)
		}
		return t, errBadTo.New().In(field)
	}
	return t, nil
}

// round moves t to the edge of what is stored: outwards, which is up if up is
// 1, except that an old local midnight becomes the start of the merged day of that date.
func (c *calendar) round(t time.Time, up store.Quarter) store.Quarter {
	q := store.QuarterOf(t)
	if !q.Time().Equal(t) {
		q += up
	}
	if q >= c.merged {
		return q
	}
	day := c.days.start(q)
	if year, month, date := t.In(c.zone).Date(); t.Equal(c.startOfDay(year, month, date)) {
		day = c.days.startOf(year, month, date)
	} else if day != q && up == 1 {
		day = c.days.end(q)
	}
	if day != q {
		c.noteRounding(q)
	}
	return day
}

// noteRounding marks the answer as inexact, because of the merged day of q.
func (c *calendar) noteRounding(q store.Quarter) {
	c.roundedTo = cmp.Or(c.roundedTo, c.days.eraOf(q).Zone)
}

// endOfCount returns the end of the stored quarter or day that starts at q.
func (c *calendar) endOfCount(q store.Quarter) store.Quarter {
	if q < c.merged {
		return c.days.end(q)
	}
	return q + 1
}

// reachBack widens an open calendar to the start of the day of a click.
func (c *calendar) reachBack(first store.Quarter) {
	if first >= c.From {
		return
	}
	if c.From = c.days.start(first); first >= c.merged {
		c.From = max(c.merged, store.QuarterOf(c.startOfDay(first.Time().In(c.zone).Date())))
	}
}

func (c *calendar) startOfDay(year int, month time.Month, day int) time.Time {
	return wallclock.StartOfDay(year, month, day, c.zone)
}

// startOfHour tells apart the two hours of one name when the clocks go back.
func (c *calendar) startOfHour(t time.Time) time.Time {
	t = store.QuarterOf(t).Time().In(c.zone)
	start := t.Add(-time.Duration(t.Minute()) * time.Minute)
	// The clocks may have changed since. ZoneBounds cannot say, as it also gives
	// New Year for the years that a zone describes only by a rule.
	for offsetOf(start) != offsetOf(t) {
		start = start.Add(quarter)
	}
	return start
}

func offsetOf(t time.Time) int {
	_, offset := t.Zone()
	return offset
}
