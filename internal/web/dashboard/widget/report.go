package widget

import (
	"io"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/service/stats"
	"duan/internal/web/httpx"
)

// Subject is what a report is of: everything, a campaign, a link or a share.
type Subject struct {
	Ask func(stats.Period) (stats.Report, error)
	// IsCampaign has it shown for all time, unless the address names a period.
	IsCampaign bool
	// TakesChannel is set if Ask obeys the channel in the address.
	TakesChannel bool
	// Imported is a link's clicks from elsewhere, which have no dates and so count only under All time.
	Imported int64
}

// Report is statistics, ready to be drawn.
type Report struct {
	*stats.Report
	Period  Period
	Periods []Period
	// Imported is among the clicks, and Undated is left out of them.
	Imported, Undated int64

	Headlines  []headline
	Chart      chart
	Breakdowns []breakdown
	Filters    []Chip
	Week       []weekday
	// IsLive is set while further clicks are likely, so that the page renews itself.
	IsLive bool
}

// ReadReport asks for the statistics that the address names. If its dates are refused, the page
// says why beside them, and shows the usual period.
func (rq *Kit) ReadReport(subject Subject) (*Report, error) {
	filter, err := stats.ReadFilter(rq.URL.Query())
	if err != nil {
		return nil, err
	}
	ask := func(p Period) (*stats.Report, error) {
		period := rq.statsPeriod(p)
		period.Only = filter
		figures, err := subject.Ask(period)
		return &figures, err
	}
	period, isNamed := rq.namedPeriod()
	r, err := rq.readPeriod(subject, ask, period, isNamed)
	if field := fault.Explain(err).Field(); (field == "from" || field == "to") && !rq.WantsCSV() {
		rq.Fail(err)
		return rq.readPeriod(subject, ask, Period{}, false)
	}
	return r, err
}

// readPeriod takes the last month unless a period is named. If the month before had no clicks, the
// subject is new or over, and all time shows it better.
func (rq *Kit) readPeriod(subject Subject, ask func(Period) (*stats.Report, error), period Period, isNamed bool) (_ *Report, err error) {
	if !isNamed && subject.IsCampaign {
		period, isNamed = allTime, true
	} else if !isNamed {
		period = lastMonth
	}
	var earlier *stats.Report
	if before, exists := period.before(rq.Now()); exists {
		earlier, err = ask(before)
		if fault.IsServerSide(err) {
			return nil, err
		}
		if err != nil || earlier.Clicks == 0 { // Dates can be too early to have any before them.
			earlier = nil
		}
	}
	if !isNamed && earlier == nil {
		period = allTime
	}
	figures, err := ask(period)
	if err != nil {
		return nil, err
	}
	r := &Report{Report: figures, Period: period, Periods: periods, Undated: subject.Imported}
	if period == allTime {
		r.Imported, r.Undated = subject.Imported, 0
	}
	r.Filters = rq.clickFilters(subject)
	r.Headlines = rq.headlines(r, earlier)
	r.Chart = rq.chart(figures)
	r.Breakdowns = rq.breakdowns(r, subject)
	r.Week = weekOf(figures)
	awaitsFirstClick := r.Clicks == 0 && len(r.Filters) == 0
	r.IsLive = r.To.After(rq.Now()) && (awaitsFirstClick || rq.Now().Sub(r.LastActive) < time.Hour)
	return r, nil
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
