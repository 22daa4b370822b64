package dashboard

import (
	"net/url"

	"duan/internal/files/export"
	"duan/internal/link"
	"duan/internal/service/campaigns"
	"duan/internal/service/links"
	"duan/internal/service/shares"
	"duan/internal/service/stats"
)

const campaignLinks = 10

func (d *Dashboard) campaignsPage(rq *request) error {
	query := rq.URL.Query()
	page, err := d.Campaigns.List(rq.Context(), rq.actor(), link.ReadWhose(query), query.Get("cursor"), links.DefaultPage)
	if err != nil {
		return err
	}
	return show(rq, "campaigns", "campaigns", page)
}

// campaign returns the campaign that the address names.
func (rq *request) campaign() (campaigns.Campaign, error) {
	return rq.d.Campaigns.Get(rq.Context(), rq.actor(), link.ReadWhose(rq.URL.Query()), rq.PathValue("name"))
}

// CampaignPath returns the address of a campaign's page.
func (rq *request) CampaignPath(owner, name string) string {
	return withQuery(rq.Path("campaigns/"+url.PathEscape(name)), url.Values{"owner": {owner}})
}

// WithinCampaign returns the address of a page that takes filters, for a campaign's links.
func (rq *request) WithinCampaign(page string, c *campaigns.Campaign) string {
	return withQuery(rq.Path(page), url.Values{"campaign": {c.Name}, "owner": {c.OwnerFilter()}})
}

// ResultsPath returns the address of the download of a campaign's links.
func (rq *request) ResultsPath(c *campaigns.Campaign) string {
	return withQuery(rq.Path("campaigns/"+url.PathEscape(c.Name)+"/results"), url.Values{"owner": {c.OwnerFilter()}})
}

type campaignData struct {
	Campaign *campaigns.Campaign
	Report   report
	Links    []link.View
	Shares   []shares.Share
}

func (d *Dashboard) campaignPage(rq *request) error {
	campaign, err := rq.campaign()
	if err != nil {
		return err
	}
	filter := campaign.Filter()
	figures, chosen, err := rq.readFigures(func(p stats.Period) (stats.Report, error) {
		return d.Stats.OfGroup(rq.Context(), rq.actor(), filter, p)
	})
	if err != nil {
		return err
	}
	if rq.wantsCSV() {
		return rq.sendCSV("clicks-"+campaign.Name, &figures)
	}
	newest, err := d.Links.List(rq.Context(), rq.actor(), filter, "", campaignLinks)
	if err != nil {
		return err
	}
	data := campaignData{Campaign: &campaign, Report: rq.newReport(&figures, chosen), Links: newest.Links}
	if data.Shares, err = rq.sharesOf(filter.Owner, campaign.Team, shares.Target{Campaign: campaign.Name}); err != nil {
		return err
	}
	return show(rq, "campaign", "campaigns", data)
}

func (d *Dashboard) shareCampaign(rq *request) error {
	whose := link.ReadWhose(rq.URL.Query())
	return rq.changeShares(shares.Request{Target: shares.Target{Campaign: rq.PathValue("name")}, Owner: whose.Owner, Team: whose.Team})
}

// campaignResults downloads a campaign's links with their clicks, or only those of
// the people who did not click.
func (d *Dashboard) campaignResults(rq *request) error {
	campaign, err := rq.campaign()
	if err != nil {
		return err
	}
	if rq.URL.Query().Get("only") == "unclicked" {
		return rq.sendLinks(campaign.Name+"-unclicked", export.CSV, func(write func([]link.Record) error) error {
			return d.Campaigns.Unclicked(rq.Context(), rq.actor(), &campaign, write)
		})
	}
	return rq.sendLinks(campaign.Name+"-results", export.CSV, func(write func([]link.Record) error) error {
		return d.Links.Export(rq.Context(), rq.actor(), campaign.Filter(), write)
	})
}
