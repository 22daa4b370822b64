package linkpages

import (
	"duan/internal/link"
	"duan/internal/service/query"
)

type linksData struct {
	link.Page
	Filtered bool
	// Searching is set if the page is short because only some links have been read.
	Searching bool
	// Count is how many links match, or 0 if that would be slow to tell.
	Count    int64
	ByClicks bool
}

func linksPage(rq *request) error {
	filter, err := rq.LinkFilter()
	if err != nil {
		return err
	}
	data := linksData{Filtered: !filter.IsZero(), ByClicks: rq.URL.Query().Get("order") == "clicks"}
	if data.ByClicks {
		data.Page, err = rq.mostClicked(filter)
	} else {
		data.Page, err = rq.App.Query.List(rq.Context(), rq.Actor(), filter, rq.Cursor(), query.DefaultPage)
		data.Count = rq.count(filter, data.Page)
	}
	if err != nil {
		rq.Fail(err)
	}
	data.Searching = data.Next != "" && len(data.Links) < query.DefaultPage
	data.Links = withSelected(rq, data.Links)
	return show(rq, "links", "links", data)
}

func (rq *request) mostClicked(filter link.Filter) (found link.Page, err error) {
	ranking, err := rq.App.Stats.Top(rq.Context(), rq.Actor(), filter, rq.RankingPeriod(nil), query.DefaultPage)
	for _, ranked := range ranking.Links {
		found.Links = append(found.Links, ranked.Link)
	}
	return found, err
}

// count knows the links that fit on one page, and those of a campaign, whose sums are kept.
func (rq *request) count(filter link.Filter, found link.Page) int64 {
	if found.Next == "" && rq.Cursor() == "" {
		return int64(len(found.Links))
	}
	// An admin's list could hold the campaigns of several owners.
	isOneOwner := rq.Actor().Owners() != nil || filter.Team != "" || filter.Owner != "" && filter.Owner != link.AllOwners
	if !filter.OnlyGroups() || filter.Campaign == "" || !isOneOwner {
		return 0
	}
	campaign, _ := rq.App.Campaigns.Get(rq.Context(), rq.Actor(), filter.Whose, filter.Campaign) // A count can be left out.
	if filter.Channel == "" {
		return campaign.Links
	}
	for _, channel := range campaign.Channels {
		if channel.Name == filter.Channel {
			return channel.Links
		}
	}
	return 0
}
