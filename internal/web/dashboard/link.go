package dashboard

import (
	"duan/internal/link"
	"duan/internal/service/shares"
	"duan/internal/service/stats"
)

type linkData struct {
	Link    link.View
	Form    linkForm
	Report  report
	Mutable bool
	Shares  []shares.Share
	Latest  latest
}

func (d *Dashboard) linkPage(rq *request) error {
	view, err := d.Links.Get(rq.Context(), rq.actor(), rq.ref())
	if err != nil {
		return err
	}
	figures, chosen, err := rq.readFigures(func(p stats.Period) (stats.Report, error) {
		return d.Stats.OfLink(rq.Context(), rq.actor(), view.Ref(), p)
	})
	if err != nil {
		return err
	} else if rq.wantsCSV() {
		return rq.sendCSV("clicks-"+view.Code, &figures)
	}
	data := linkData{Link: view, Form: rq.linkForm(view), Report: rq.newReport(&figures, chosen), Mutable: d.Links.Describe().MutableLinks}
	if chosen.Name == "all" {
		data.Report.Imported = view.ImportedClicks
	}
	if data.Shares, err = rq.sharesOf(view.OwnerFilter(), view.Team, shares.Target{Code: view.Code, Domain: view.Domain}); err != nil {
		return err
	}
	if data.Latest, err = rq.latestOf(view.Ref()); err != nil {
		return err
	}
	return show(rq, "link", "links", data)
}
