package linkpages

import (
	"duan/internal/service/stats"
	"duan/internal/web/dashboard/widget"
)

// topLinks is how many links the overview ranks.
const topLinks = 10

type overviewData struct {
	Report widget.Report
	Top    []stats.Ranked
}

func overviewPage(rq *request) error {
	group, err := rq.LinkFilter()
	if err != nil {
		return err
	}
	figures, chosen, err := rq.ReadFigures(func(p stats.Period) (stats.Report, error) {
		return rq.App.Stats.OfGroup(rq.Context(), rq.Actor(), group, p)
	})
	if err != nil {
		return err
	} else if rq.WantsCSV() {
		return rq.SendCSV("clicks", &figures)
	}
	period := rq.StatsPeriod(chosen)
	if period.From == "" {
		period.From = "1970-01-02"
	}
	ranking, err := rq.App.Stats.Top(rq.Context(), rq.Actor(), group, period, topLinks)
	if err != nil {
		return err
	}
	return show(rq, "overview", "overview", overviewData{Report: rq.NewReport(&figures, chosen), Top: ranking.Links})
}

// Ranked is Row with the clicks of the period.
func (rq *request) Ranked(r stats.Ranked) widget.Row {
	r.Link.Clicks = r.Clicks
	r.Link.ImportedClicks = 0
	return rq.Row(r.Link)
}
