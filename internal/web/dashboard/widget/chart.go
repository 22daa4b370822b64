package widget

import (
	"fmt"
	"time"

	"duan/internal/service/stats"
	"duan/internal/web/i18n"
)

// maxTicks is how many bars get a label.
const maxTicks = 6

// chart is clicks over time. Its lengths are percentages, so that it fills any width with no script.
type chart struct {
	// Caption says what a bar stands for.
	Caption i18n.Message
	// Scale is the clicks at the top, and Half those at the middle line.
	Scale, Half int64
	// Lane is the room for each bar, and Width that of the bar in it.
	Lane, Width percent
	Bars        []bar
}

type bar struct {
	stats.Point
	// Label is its time in full, and Tick in short. Most bars have no tick.
	Label, Tick                     string
	Left, Edge, Middle, Top, Height percent
}

type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

type chartStyle struct {
	caption     i18n.Message
	label, tick string
}

var chartStyles = map[stats.Interval]chartStyle{
	stats.Hour:  {i18n.Message("Clicks by hour"), "2006-01-02 15:04", "15:04"},
	stats.Day:   {i18n.Message("Clicks by day"), time.DateOnly, "01-02"},
	stats.Week:  {i18n.Message("Clicks by week"), time.DateOnly, time.DateOnly},
	stats.Month: {i18n.Message("Clicks by month"), "2006-01", "2006-01"},
}

func (rq *Kit) chart(figures *stats.Report) chart {
	style, points := chartStyles[figures.Interval], figures.Series
	c := chart{Caption: style.caption, Lane: 100 / percent(len(points))}
	c.Width = min(0.7*c.Lane, 6)
	for _, p := range points {
		c.Scale = max(c.Scale, p.Clicks)
	}
	c.Scale = roundUp(c.Scale)
	c.Half = c.Scale / 2
	between := (len(points) + maxTicks - 1) / maxTicks
	for i, p := range points {
		b := bar{Point: p, Label: p.Time.Format(style.label), Left: percent(i) * c.Lane}
		b.Middle = b.Left + c.Lane/2
		b.Edge = b.Middle - c.Width/2
		if p.Clicks > 0 {
			b.Height = max(1, 100*percent(p.Clicks)/percent(c.Scale))
		}
		b.Top = 100 - b.Height
		if i%between == between/2 {
			b.Tick = p.Time.Format(style.tick)
		}
		c.Bars = append(c.Bars, b)
	}
	return c
}

// roundUp returns an even, round number that is at least n.
func roundUp(n int64) int64 {
	for unit := int64(1); ; unit *= 10 {
		for _, step := range []int64{2, 4, 6, 8, 10, 12, 16, 20, 24, 30} {
			if unit*step >= n {
				return unit * step
			}
		}
	}
}
