package api

import (
	"context"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/campaigns"
)

type ownedListInput struct {
	link.Whose
	Paging
}

type campaignInput struct {
	Name  string `path:"name" doc:"Percent-encoded, slashes included."`
	Owner string `query:"owner" doc:"Whose campaign it is. An admin needs this if several other users have one of that name."`
	Team  string `query:"team" doc:"The team whose campaign it is."`
}

type campaignsInput struct {
	link.Whose
	Paging
	Search string          `query:"q" maxLength:"500" doc:"Words to find in the name, in any case."`
	Order  campaigns.Order `query:"order" enum:"name,createdAt,lastClickAt,links,clicks,rate" doc:"By default, by owner and name. The others put the greatest first."`
}

type groupsInput struct {
	Name    string `path:"name" doc:"Percent-encoded, slashes included."`
	By      string `query:"by" doc:"A name in the links' metadata, or channel, which is the default."`
	Against string `query:"against" doc:"In place of by: another campaign of the same owner. Each is then one group."`
	link.Whose
}

func (a *API) campaignGroups(ctx context.Context, actor accounts.Actor, in *groupsInput) (*body[campaigns.Groups], error) {
	campaign, err := a.Campaigns.Get(ctx, actor, in.Whose, in.Name)
	if err != nil {
		return nil, err
	}
	return answer(a.Campaigns.Compare(ctx, actor, &campaign, campaigns.Comparison{By: in.By, Against: in.Against}))
}

func (a *API) campaignRoutes() {
	a.syncRoute()
	route(a, operation("Campaigns", "campaignGroups", "GET", "/campaigns/{name}/groups", "Compare the parts of a campaign, or two campaigns"),
		a.campaignGroups)
	route(a, operation("Campaigns", "listCampaigns", "GET", "/campaigns", "List campaigns"),
		func(ctx context.Context, actor accounts.Actor, in *campaignsInput) (*body[campaigns.Page], error) {
			return answer(a.Campaigns.List(ctx, actor, campaigns.Query{
				Whose: in.Whose, Search: in.Search, Order: in.Order, Cursor: in.Cursor, Limit: in.Limit,
			}))
		})
	route(a, operation("Campaigns", "getCampaign", "GET", "/campaigns/{name}", "Get a campaign's links and clicks"),
		func(ctx context.Context, actor accounts.Actor, in *campaignInput) (*body[campaigns.Campaign], error) {
			return answer(a.Campaigns.Get(ctx, actor, link.Whose{Owner: in.Owner, Team: in.Team}, in.Name))
		})
}

func (a *API) shareRoutes() {
	adds(a, operation("Statistics", "addShare", "POST", "/shares", "Make a public page of a link's or a campaign's sums"), a.Shares.Add)
	giveExample[campaigns.ShareRequest](a, `{"campaign": "spring"}`)
	route(a, operation("Statistics", "listShares", "GET", "/shares", "List the public pages of sums"),
		func(ctx context.Context, actor accounts.Actor, in *ownedListInput) (*body[campaigns.ShareList], error) {
			return answer(a.Shares.List(ctx, actor, in.Whose, in.Cursor, in.Limit))
		})
	removes(a, operation("Statistics", "removeShare", "DELETE", "/shares/{id}", "End a public page of sums"), a.Shares.Remove)
}
