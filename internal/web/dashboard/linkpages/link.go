package linkpages

import (
	"net/url"

	"duan/internal/link"
	"duan/internal/service/campaigns"
	"duan/internal/service/stats"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/dashboard/widget"
	"duan/internal/web/i18n"
)

// linkData has what the tab that is shown needs.
type linkData struct {
	Link   link.View
	Form   linkForm
	Shares []campaigns.Share
	Report *widget.Report
	Latest latest
}

func linkPage(rq *request) error {
	view, err := rq.App.Links.Get(rq.Context(), rq.Actor(), rq.Ref())
	if err != nil {
		return err
	}
	data := linkData{Link: view}
	switch tab := rq.URL.Query().Get("tab"); {
	case tab == "edit" && rq.MayEdit(view):
		data.Form = rq.linkForm(view)
		return show(rq, "link-edit", "links", data)
	case tab == "share" && !rq.OnlyViews(view.Team):
		data.Shares, err = rq.SharesOf(view.OwnerFilter(), view.Team, campaigns.Target{Code: view.Code, Domain: view.Domain})
		if err != nil {
			return err
		}
		return show(rq, "link-share", "links", data)
	}
	data.Report, err = rq.ReadReport(widget.Subject{Imported: view.ImportedClicks, Ask: func(p stats.Period) (stats.Report, error) {
		return rq.App.Stats.OfLink(rq.Context(), rq.Actor(), view.Ref(), p)
	}})
	if err != nil {
		return err
	}
	if rq.WantsCSV() {
		return rq.SendCSV("clicks-"+view.Code, data.Report.Report)
	}
	if data.Latest, err = rq.latestOf(view.Ref()); err != nil {
		return err
	}
	return show(rq, "link", "links", data)
}

// MayEdit reports whether the viewer is offered ways to change a link.
func (rq *request) MayEdit(view link.View) bool {
	return !rq.OnlyViews(view.Team) && view.Status != link.StatusDeleted
}

// IsMutable reports whether every link can be repointed and deleted.
func (rq *request) IsMutable() bool { return rq.App.Links.Describe().MutableLinks }

type linkTab struct {
	Label   i18n.Message
	Address string
	Current bool
}

// Tabs returns the pages about a link.
func (rq *request) Tabs(view link.View) (tabs []linkTab) {
	add := func(offered bool, label i18n.Message, path, tab string) {
		query := page.RefQuery(view.Ref())
		query.Set("tab", tab)
		if offered {
			current := rq.URL.Path == "/-/"+path && rq.URL.Query().Get("tab") == tab
			tabs = append(tabs, linkTab{label, page.WithQuery(rq.Path(path), query), current})
		}
	}
	add(true, i18n.Message("Results"), "link", "")
	add(rq.MayEdit(view), i18n.Message("Edit"), "link", "edit")
	add(rq.MayEdit(view), i18n.Message("Routing"), "link/routing", "")
	add(view.Status != link.StatusDeleted, i18n.Message("QR code"), "qr", "")
	add(!rq.OnlyViews(view.Team), i18n.Message("Share"), "link", "share")
	return tabs
}

// Compared returns the address of a destination's statistics, for this page's period.
func (rq *request) Compared(longURL string) string {
	query := rq.URL.Query()
	return page.WithQuery(rq.Path("overview"), url.Values{
		"longURL": {longURL}, "period": query["period"], "from": query["from"], "to": query["to"],
	})
}
