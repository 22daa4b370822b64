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

func (a *API) campaignRoutes() {
	route(a, operation("Campaigns", "listCampaigns", "GET", "/campaigns", "List campaigns, by owner and name"),
		func(ctx context.Context, actor accounts.Actor, in *ownedListInput) (*body[campaigns.Page], error) {
			return answer(a.Campaigns.List(ctx, actor, in.Whose, in.Cursor, in.Limit))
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
