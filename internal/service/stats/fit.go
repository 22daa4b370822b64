package stats

import "duan/internal/store"

const (
	quartersPerHour = 4
	// fewestHours keeps a chart of the last few minutes from being one wide bar.
	fewestHours = 12
)

// fitTo chooses the interval. active is the span that has visits or sales, and may be empty.
func (c *calendar) fitTo(active store.Span) {
	if c.open && active.To > active.From {
		c.trimTo(active)
	}
	switch days := (c.To - c.From) / store.QuartersPerDay; {
	case days < 3 && c.From >= c.merged:
		c.interval = Hour
	case days <= 120:
		c.interval = Day
	case days <= 730:
		c.interval = Week
	default:
		c.interval = Month
	}
}

// trimTo drops the time before the first visit. It also drops the time since the last, once that is most of the chart.
func (c *calendar) trimTo(active store.Span) {
	if idle := c.To - active.To; idle > max(active.To-active.From, 2*store.QuartersPerDay) {
		c.To = min(c.To, c.days.end(active.To-1))
	}
	c.From = c.To
	c.reachBack(active.From)
	if c.From >= c.merged && c.To-c.From < 3*store.QuartersPerDay {
		start := min(active.From, c.To-fewestHours*quartersPerHour)
		c.From = max(c.merged, store.QuarterOf(c.startOfHour(start.Time())))
	}
}
