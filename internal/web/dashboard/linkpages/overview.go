package linkpages

import (
	"duan/internal/lib/fault"
	"duan/internal/service/stats"
	"duan/internal/web/dashboard/widget"
)

// topLinks is how many links the overview ranks.
const topLinks = 10

type overviewData struct {
	// Report is nil if a filter was refused.
	Report *widget.Report
	Top    []stats.Ranked
}

func overviewPage(rq *request) error {
	group, err := rq.LinkFilter()
	if err != nil {
		return err
	}
	report, err := rq.ReadReport(widget.Subject{TakesChannel: true, Ask: func(p stats.Period) (stats.Report, error) {
		return rq.App.Stats.OfGroup(rq.Context(), rq.Actor(), group, p)
	}})
	switch {
	case fault.IsServerSide(err), err != nil && rq.WantsCSV():
		return err
	case err != nil:
		rq.Fail(err)
		return show(rq, "overview", "overview", overviewData{})
	case rq.WantsCSV():
		return rq.SendCSV("clicks", report.Report)
	}
	data := overviewData{Report: report}
	if len(report.Filters) == 0 { // A ranking cannot be filtered.
		ranking, err := rq.App.Stats.Top(rq.Context(), rq.Actor(), group, rq.RankingPeriod(report), topLinks)
		if err != nil {
			return err
		}
		data.Top = ranking.Links
	}
	return show(rq, "overview", "overview", data)
}
