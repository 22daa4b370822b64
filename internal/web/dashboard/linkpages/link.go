package linkpages

import (
	"duan/internal/link"
	"duan/internal/service/campaigns"
	"duan/internal/service/stats"
	"duan/internal/web/dashboard/widget"
)

type linkData struct {
	Link    link.View
	Form    linkForm
	Report  widget.Report
	Mutable bool
	Shares  []campaigns.Share
	Latest  latest
}

func linkPage(rq *request) error {
	view, err := rq.App.Links.Get(rq.Context(), rq.Actor(), rq.Ref())
	if err != nil {
		return err
	}
	figures, chosen, err := rq.ReadFigures(func(p stats.Period) (stats.Report, error) {
		return rq.App.Stats.OfLink(rq.Context(), rq.Actor(), view.Ref(), p)
	})
	if err != nil {
		return err
	} else if rq.WantsCSV() {
		return rq.SendCSV("clicks-"+view.Code, &figures)
	}
	data := linkData{Link: view, Form: rq.linkForm(view), Report: rq.NewReport(&figures, chosen), Mutable: rq.App.Links.Describe().MutableLinks}
	if chosen.Name == "all" {
		data.Report.Imported = view.ImportedClicks
	}
	if data.Shares, err = rq.SharesOf(view.OwnerFilter(), view.Team, campaigns.Target{Code: view.Code, Domain: view.Domain}); err != nil {
		return err
	}
	if data.Latest, err = rq.latestOf(view.Ref()); err != nil {
		return err
	}
	return show(rq, "link", "links", data)
}
