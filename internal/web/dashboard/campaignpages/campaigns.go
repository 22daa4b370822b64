package campaignpages

import (
	"net/url"

	"duan/internal/web/form"
	"duan/internal/web/i18n"

	"duan/internal/link"
	"duan/internal/service/campaigns"
	"duan/internal/service/query"
	"duan/internal/service/stats"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/dashboard/widget"
)

const campaignLinks = 10

type campaignsData struct {
	campaigns.Page
	Search, Order form.Field
}

func campaignsPage(rq *request) error {
	values := rq.URL.Query()
	q := campaigns.Query{
		Whose: link.ReadWhose(values), Search: values.Get("q"), Order: campaigns.Order(values.Get("order")),
		Cursor: values.Get("cursor"), Limit: query.DefaultPage,
	}
	found, err := rq.App.Campaigns.List(rq.Context(), rq.Actor(), q)
	if err != nil {
		return err
	}
	order := rq.FieldFor("order", "select", i18n.Message("Sort by")).
		Offer("", rq.Say(i18n.Message("Name"))).
		Offer(string(campaigns.ByCreated), rq.Say(i18n.Message("Created"))).
		Offer(string(campaigns.ByLastClick), rq.Say(i18n.Message("Last click"))).
		Offer(string(campaigns.ByLinks), rq.Say(i18n.Message("Links"))).
		Offer(string(campaigns.ByClicks), rq.Say(i18n.Message("Clicks"))).
		Offer(string(campaigns.ByRate), rq.Say(i18n.Message("Click-through rate")))
	search := rq.FieldFor("q", "search", i18n.Message("Search"))
	return show(rq, "campaigns", "campaigns", campaignsData{Page: found, Search: search.Or(q.Search), Order: order.Or(string(q.Order))})
}

// campaign returns the campaign that the address names.
func (rq *request) campaign() (campaigns.Campaign, error) {
	return rq.App.Campaigns.Get(rq.Context(), rq.Actor(), link.ReadWhose(rq.URL.Query()), rq.PathValue("name"))
}

// WithinCampaign returns the address of a page that takes filters, for a campaign's links.
func (rq *request) WithinCampaign(path string, c *campaigns.Campaign) string {
	return page.WithQuery(rq.Path(path), url.Values{"campaign": {c.Name}, "owner": {c.OwnerFilter()}})
}

// PageOf returns the address of a page or download below a campaign's.
func (rq *request) PageOf(c *campaigns.Campaign, name string) string {
	return page.WithQuery(rq.Path("campaigns/"+url.PathEscape(c.Name)+"/"+name), url.Values{"owner": {c.OwnerFilter()}})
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
