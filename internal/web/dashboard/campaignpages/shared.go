package campaignpages

import (
	"duan/internal/service/campaigns"
	"duan/internal/web/dashboard/widget"
)

type sharedData struct {
	Name     string
	Campaign *campaigns.Campaign
	Report   *widget.Report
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
	report, err := rq.ReadReport(widget.Subject{Ask: shown.Report, IsCampaign: shown.Campaign != nil})
	if err != nil {
		return err
	}
	if rq.WantsCSV() {
		return rq.SendCSV("clicks", report.Report)
	}
	data := sharedData{Name: rq.ReadableRef(shown.Link), Campaign: shown.Campaign, Report: report}
	if shown.Campaign != nil {
		data.Name = shown.Campaign.Name
	}
	return show(rq, "shared", "shared", data)
}
