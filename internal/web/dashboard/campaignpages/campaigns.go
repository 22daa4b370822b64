package campaignpages

import (
	"cmp"
	"net/url"
	"time"

	"duan/internal/link"
	"duan/internal/service/campaigns"
	"duan/internal/service/conversions"
	"duan/internal/service/stats"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/dashboard/widget"
)

// shownCustomers is how many of those who clicked, and of those who bought, a page shows.
const shownCustomers = 6

// campaign returns the campaign that the address names.
func (rq *request) campaign() (campaigns.Campaign, error) {
	return rq.App.Campaigns.Get(rq.Context(), rq.Actor(), link.ReadWhose(rq.URL.Query()), rq.campaignName())
}

func (rq *request) campaignName() string {
	return cmp.Or(rq.URL.Query().Get("name"), rq.PathValue("name"))
}

// WithinCampaign returns the address of a page that takes filters, for a campaign's links.
func (rq *request) WithinCampaign(path string, c *campaigns.Campaign) string {
	return page.WithQuery(rq.Path(path), url.Values{"campaign": {c.Name}, "owner": {c.OwnerFilter()}})
}

// PageOf returns the address of a page or download below a campaign's.
func (rq *request) PageOf(c *campaigns.Campaign, name string) string {
	return rq.BelowCampaign(c.OwnerFilter(), c.Name, "/"+name)
}

type campaignData struct {
	comparison
	Report  *widget.Report
	Clicked []stats.Ranked
	Orders  []conversions.Conversion
	Shares  []campaigns.Share
}

func campaignPage(rq *request) error {
	campaign, err := rq.campaign()
	if err != nil {
		return err
	}
	data := campaignData{comparison: comparison{Campaign: &campaign}}
	narrowed := rq.channelFilter(&campaign)
	data.Report, err = rq.ReadReport(widget.Subject{IsCampaign: true, TakesChannel: true, Ask: func(p stats.Period) (stats.Report, error) {
		return rq.App.Stats.OfGroup(rq.Context(), rq.Actor(), narrowed, p)
	}})
	if err != nil {
		return err
	}
	if rq.WantsCSV() {
		return rq.SendCSV("clicks-"+campaign.Name, data.Report.Report)
	}
	if err := rq.compare(&data.comparison); err != nil {
		return err
	}
	if err := rq.readCustomers(&data); err != nil {
		return err
	}
	data.Shares, err = rq.SharesOf(narrowed.Owner, campaign.Team, campaigns.Target{Campaign: campaign.Name})
	if err != nil {
		return err
	}
	return show(rq, "campaign", "campaigns", data)
}

// readCustomers finds some of those who clicked, and of those who bought.
func (rq *request) readCustomers(data *campaignData) error {
	filter := data.Campaign.Filter()
	sinceStart := rq.RankingPeriod(nil)
	sinceStart.From = max(sinceStart.From, data.Campaign.CreatedAt.UTC().Format(time.DateOnly))
	ranking, err := rq.App.Stats.Top(rq.Context(), rq.Actor(), filter, sinceStart, shownCustomers)
	if err != nil {
		return err
	}
	credited := conversions.Filter{Campaign: filter.Campaign, Whose: filter.Whose}
	orders, err := rq.App.Conversions.List(rq.Context(), rq.Actor(), credited, "", shownCustomers)
	data.Clicked, data.Orders = ranking.Links, orders.Conversions
	return err
}

func shareCampaign(rq *request) error {
	whose := link.ReadWhose(rq.URL.Query())
	return rq.ChangeShares(campaigns.ShareRequest{Target: campaigns.Target{Campaign: rq.campaignName()}, Owner: whose.Owner, Team: whose.Team})
}
