package campaignpages

import (
	"net/url"

	"duan/internal/link"
	"duan/internal/service/campaigns"
	"duan/internal/store/once"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/form"
)

// UploadPath returns where a sheet for a campaign is sent. The file goes among those of the
// campaign's team, or else the user's own, wherever they are working.
func (rq *request) UploadPath(c *campaigns.Campaign) string {
	var team link.Owner
	if c.Team != "" {
		team = c.OwnerID()
	}
	query := url.Values{
		form.TokenField: {string(once.NewToken(rq.App.Now()))}, form.TeamField: {page.IDText(team)},
		"campaign": {c.Name}, "owner": {c.OwnerFilter()},
	}
	for _, channel := range c.Channels {
		// Each row has a link in every channel, unless the sheet has a column of channels.
		if channel.Name != "" && channel.Links == c.Channels[0].Links {
			query.Add("channel", channel.Name)
		}
	}
	return rq.Path("files") + "?" + query.Encode()
}
