package campaignpages

import (
	"net/url"

	"duan/internal/files/export"
	"duan/internal/link"
	"duan/internal/service/campaigns"
	"duan/internal/service/query"
	"duan/internal/service/stats"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/dashboard/widget"
)

const campaignLinks = 10

func campaignsPage(rq *request) error {
	values := rq.URL.Query()
	page, err := rq.App.Campaigns.List(rq.Context(), rq.Actor(), link.ReadWhose(values), values.Get("cursor"), query.DefaultPage)
	if err != nil {
		return err
	}
	return show(rq, "campaigns", "campaigns", page)
}

// campaign returns the campaign that the address names.
func (rq *request) campaign() (campaigns.Campaign, error) {
	return rq.App.Campaigns.Get(rq.Context(), rq.Actor(), link.ReadWhose(rq.URL.Query()), rq.PathValue("name"))
}

// WithinCampaign returns the address of a page that takes filters, for a campaign's links.
func (rq *request) WithinCampaign(path string, c *campaigns.Campaign) string {
	return page.WithQuery(rq.Path(path), url.Values{"campaign": {c.Name}, "owner": {c.OwnerFilter()}})
}

// ResultsPath returns the address of the download of a campaign's links.
func (rq *request) ResultsPath(c *campaigns.Campaign) string {
	return page.WithQuery(rq.Path("campaigns/"+url.PathEscape(c.Name)+"/results"), url.Values{"owner": {c.OwnerFilter()}})
}

type campaignData struct {
	Campaign *campaigns.Campaign
	Report   widget.Report
	Links    []link.View
	Shares   []campaigns.Share
}

func campaignPage(rq *request) error {
	campaign, err := rq.campaign()
	if err != nil {
		return err
	}
	filter := campaign.Filter()
	figures, chosen, err := rq.ReadFigures(func(p stats.Period) (stats.Report, error) {
		return rq.App.Stats.OfGroup(rq.Context(), rq.Actor(), filter, p)
	})
	if err != nil {
		return err
	}
	if rq.WantsCSV() {
		return rq.SendCSV("clicks-"+campaign.Name, &figures)
	}
	newest, err := rq.App.Query.List(rq.Context(), rq.Actor(), filter, "", campaignLinks)
	if err != nil {
		return err
	}
	data := campaignData{Campaign: &campaign, Report: rq.NewReport(&figures, chosen), Links: newest.Links}
	if data.Shares, err = rq.SharesOf(filter.Owner, campaign.Team, campaigns.Target{Campaign: campaign.Name}); err != nil {
		return err
	}
	return show(rq, "campaign", "campaigns", data)
}

func shareCampaign(rq *request) error {
	whose := link.ReadWhose(rq.URL.Query())
	return rq.ChangeShares(campaigns.ShareRequest{Target: campaigns.Target{Campaign: rq.PathValue("name")}, Owner: whose.Owner, Team: whose.Team})
}

// campaignResults downloads a campaign's links with their clicks, or only those of
// the people who did not click.
func campaignResults(rq *request) error {
	campaign, err := rq.campaign()
	if err != nil {
		return err
	}
	if rq.URL.Query().Get("only") == "unclicked" {
		return rq.SendLinks(campaign.Name+"-unclicked", export.CSV, func(write func([]link.Record) error) error {
			return rq.App.Campaigns.Unclicked(rq.Context(), rq.Actor(), &campaign, write)
		})
	}
	return rq.SendLinks(campaign.Name+"-results", export.CSV, func(write func([]link.Record) error) error {
		return rq.App.Transfer.Export(rq.Context(), rq.Actor(), campaign.Filter(), write)
	})
}
