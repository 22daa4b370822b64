package campaignpages

import (
	"cmp"
	"net/url"
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/campaigns"
	"duan/internal/service/query"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

var errPickTwo = fault.Define("pick-two-campaigns", fault.InvalidField, "tick two campaigns of one owner")

type campaignsData struct {
	campaigns.Page
	Order form.Field
}

func campaignsPage(rq *request) error {
	values := rq.URL.Query()
	if values.Has("compare") {
		if address := rq.comparisonOf(values["pick"]); address != "" {
			return rq.Redirect(address)
		}
		rq.Fail(errPickTwo.New())
	}
	q := campaigns.Query{
		Whose: link.ReadWhose(values), Search: values.Get("q"), Cursor: rq.Cursor(), Limit: query.DefaultPage,
		Order: cmp.Or(campaigns.Order(values.Get("order")), campaigns.ByCreated),
	}
	found, err := rq.App.Campaigns.List(rq.Context(), rq.Actor(), q)
	if campaigns.IsTooManyToSort(err) && !values.Has("order") {
		q.Order = campaigns.ByName
		found, err = rq.App.Campaigns.List(rq.Context(), rq.Actor(), q)
	}
	if err != nil {
		rq.Fail(err)
	}
	order := rq.FieldFor("order", "select", i18n.Message("Sort by")).
		Offer(string(campaigns.ByCreated), rq.Say(i18n.Message("Newest"))).
		Offer(string(campaigns.ByLastClick), rq.Say(i18n.Message("Last click"))).
		Offer(string(campaigns.ByName), rq.Say(i18n.Message("Name"))).
		Offer(string(campaigns.ByLinks), rq.Say(i18n.Message("Links"))).
		Offer(string(campaigns.ByClicks), rq.Say(i18n.Message("Clicks"))).
		Offer(string(campaigns.ByRate), rq.Say(i18n.Message("Click-through rate")))
	return show(rq, "campaigns", "campaigns", campaignsData{Page: found, Order: order.Or(string(q.Order))})
}

// Pick returns the value of a campaign's box: its owner's id, a slash and its name.
func (*request) Pick(c campaigns.Campaign) string { return c.Filter().Owner + "/" + c.Name }

// comparisonOf returns the address that sets two picks side by side, or "" if they cannot be.
func (rq *request) comparisonOf(picks []string) string {
	if len(picks) != 2 {
		return ""
	}
	owner, name, _ := strings.Cut(picks[0], "/")
	otherOwner, against, _ := strings.Cut(picks[1], "/")
	if owner == "" || owner != otherOwner {
		return ""
	}
	return rq.BelowCampaign(owner, name, "/compare") + "&against=" + url.QueryEscape(against)
}
