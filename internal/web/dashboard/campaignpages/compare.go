package campaignpages

import (
	"cmp"

	"duan/internal/service/campaigns"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

type compareData struct {
	Campaign *campaigns.Campaign
	campaigns.Comparison
	Groups campaigns.Groups
	// Others are the owner's other campaigns.
	Others    form.Field
	HasOthers bool
}

func comparePage(rq *request) error {
	campaign, err := rq.campaign()
	if err != nil {
		return err
	}
	values := rq.URL.Query()
	data := compareData{Campaign: &campaign, Comparison: campaigns.Comparison{By: values.Get("by"), Against: values.Get("against")}}
	if data.Groups, err = rq.App.Campaigns.Compare(rq.Context(), rq.Actor(), &campaign, data.Comparison); err != nil {
		return err
	}
	if data.Against == "" {
		data.By = cmp.Or(data.By, campaigns.ByChannel)
	}
	const offered = 200
	own, err := rq.App.Campaigns.List(rq.Context(), rq.Actor(), campaigns.Query{Whose: campaign.Filter().Whose, Limit: offered})
	if err != nil {
		return err
	}
	data.Others = rq.FieldFor("against", "select", i18n.Message("Another campaign"))
	for _, other := range own.Campaigns {
		if other.Name != campaign.Name {
			data.Others = data.Others.Offer(other.Name, other.Name)
			data.HasOthers = true
		}
	}
	data.Others = data.Others.Or(data.Against)
	return show(rq, "compare", "campaigns", data)
}
