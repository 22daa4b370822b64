package widget

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"duan/internal/service/stats"
	"duan/internal/web/httpx"
)

// Report is statistics, ready to be drawn.
type Report struct {
	*stats.Report
	Periods []Period
	// Period is empty if dates were chosen.
	Period string
	// Imported is a link's clicks from elsewhere, which have no dates and so count
	// only under All time.
	Imported int64
	// Bars are one unit wide in a chart that is 100 high, for Scale clicks.
	Bars       []bar
	Scale      int64
	Breakdowns []breakdown
	Filters    []filter
	Week       []weekday
}

type bar struct {
	Label       string
	Clicks      int64
	Visitors    *int64
	Top, Height string
}

// Ticks returns the labels of the first, middle and last bar.
func (r Report) Ticks() []string {
	return slices.Compact([]string{r.Bars[0].Label, r.Bars[len(r.Bars)/2].Label, r.Bars[len(r.Bars)-1].Label})
}

// Figure returns a number that may be unknown.
func (Report) Figure(n *int64) string {
	if n == nil {
		return "–"
	}
	return humanize.Comma(*n)
}

// BarsHaveVisitors reports whether any bar has a figure for visitors, as no hour does.
func (r Report) BarsHaveVisitors() bool {
	return slices.ContainsFunc(r.Bars, func(b bar) bool { return b.Visitors != nil })
}

// Total returns the clicks, with any imported ones.
func (r Report) Total() int64 { return r.Clicks + r.Imported }

// Half returns the clicks at the chart's middle line.
func (r Report) Half() int64 { return r.Scale / 2 }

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

func (rq *Kit) NewReport(figures *stats.Report, chosen Period) Report {
	r := Report{Report: figures, Periods: periods, Period: chosen.Name}
	for _, p := range figures.Series {
		r.Scale = max(r.Scale, p.Clicks)
	}
	r.Scale = roundUp(r.Scale)
	layout := map[stats.Interval]string{stats.Hour: "01-02 15:04", stats.Day: time.DateOnly, stats.Week: time.DateOnly, stats.Month: "2006-01"}[chosen.interval]
	for _, p := range figures.Series {
		height := 100 * float64(p.Clicks) / float64(r.Scale)
		if p.Clicks > 0 {
			height = max(height, 1)
		}
		r.Bars = append(r.Bars, bar{
			Label: p.Time.Format(layout), Clicks: p.Clicks, Visitors: p.Visitors,
			Top: fmt.Sprintf("%.2f", 100-height), Height: fmt.Sprintf("%.2f", height),
		})
	}
	r.Breakdowns, r.Filters, r.Week = rq.breakdowns(figures), rq.filters(), weekOf(figures)
	return r
}

func (rq *Kit) WantsCSV() bool { return rq.URL.Query().Get("format") == "csv" }

func (rq *Kit) SendCSV(name string, figures *stats.Report) error {
	rq.Attach(name + ".csv")
	return httpx.Download(rq.Writer, "text/csv; charset=utf-8", func(w io.Writer) error {
		// The mark makes Excel read the file as UTF-8.
		if _, err := io.WriteString(w, "\ufeff"); err != nil {
			return err
		}
		return figures.WriteCSV(w)
	})
}
