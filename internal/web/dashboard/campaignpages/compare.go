package campaignpages

import (
	"cmp"
	"maps"
	"slices"

	"duan/internal/service/campaigns"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// comparison is a campaign's links in groups.
type comparison struct {
	Campaign *campaigns.Campaign
	campaigns.Comparison
	// Groups is nil unless the address asks for them, since they take a reading of every link.
	Groups *campaigns.Groups
	// Names are the kept columns to compare by.
	Names []string
}

// compare fills in what the address asks for.
func (rq *request) compare(c *comparison) error {
	c.By = cmp.Or(rq.URL.Query().Get("by"), c.By)
	if c.Comparison != (campaigns.Comparison{}) {
		groups, err := rq.App.Campaigns.Compare(rq.Context(), rq.Actor(), c.Campaign, c.Comparison)
		c.Groups, c.Names = &groups, groups.Names
		return err
	}
	newest, err := rq.App.Query.List(rq.Context(), rq.Actor(), c.Campaign.Filter(), "", 1)
	if len(newest.Links) > 0 {
		c.Names = slices.Sorted(maps.Keys(newest.Links[0].Metadata))
	}
	return err
}

type compareData struct {
	comparison
	// Others are the owner's other campaigns.
	Others form.Field
}

func comparePage(rq *request) error {
	campaign, err := rq.campaign()
	if err != nil {
		return err
	}
	data := compareData{comparison: comparison{Campaign: &campaign}}
	if data.Against = rq.URL.Query().Get("against"); data.Against == "" {
		data.By = campaigns.ByChannel
	}
	if err := rq.compare(&data.comparison); err != nil {
		return err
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
		}
	}
	data.Others = data.Others.Or(data.Against)
	return show(rq, "compare", "campaigns", data)
}
