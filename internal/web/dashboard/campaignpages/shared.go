package campaignpages

import (
	"duan/internal/service/campaigns"
	"duan/internal/web/dashboard/widget"
)

type sharedData struct {
	Name     string
	Campaign *campaigns.Campaign
	Report   widget.Report
}

// sharedPage is for anyone who has its address.
func sharedPage(rq *request) error {
	if err := rq.App.Limits.SharedPage(rq.Context(), rq.Address()); err != nil {
		return err
	}
	shown, err := rq.App.Shares.Open(rq.Context(), rq.PathValue("token"))
	if err != nil {
		return err
	}
	figures, chosen, err := rq.ReadFigures(shown.Report)
	if err != nil {
		return err
	}
	if rq.WantsCSV() {
		return rq.SendCSV("clicks", &figures)
	}
	data := sharedData{Name: rq.ReadableRef(shown.Link), Campaign: shown.Campaign, Report: rq.NewReport(&figures, chosen)}
	if shown.Campaign != nil {
		data.Name = shown.Campaign.Name
	}
	return show(rq, "shared", "", data)
}
