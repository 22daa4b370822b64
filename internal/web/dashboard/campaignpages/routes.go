// Package campaignpages is the pages of campaigns, and the public pages of their sums.
package campaignpages

import (
	"duan/internal/service/campaigns"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/dashboard/widget"
)

// Routes lists the pages, with GET, and the acts of their forms, with POST.
func Routes() []page.Route {
	return []page.Route{
		route("GET /-/campaigns", page.SignedIn, campaignsPage),
		route("GET /-/campaigns/{name}", page.SignedIn, campaignPage),
		route("POST /-/campaigns/{name}", page.SignedIn, shareCampaign),
		route("GET /-/campaigns/{name}/results", page.Transfers, campaignResults),
		route("GET /-/campaigns/{name}/compare", page.SignedIn, comparePage),
		route("GET /-/campaigns/{name}/print", page.SignedIn, printPage),
		route("GET /-/campaigns/{name}/codes", page.Transfers, downloadCodes),
		route("GET "+campaigns.SharePath+"{token}", page.Anyone, sharedPage),
	}
}

// request adds this package's methods to what its handlers and templates can use.
type request struct {
	*widget.Kit
}

func route(pattern string, access page.Access, handle func(*request) error) page.Route {
	return page.Route{Pattern: pattern, Access: access, Handler: func(v *page.View) error {
		return handle(&request{&widget.Kit{View: v}})
	}}
}

func show[T any](rq *request, name, section string, data T) error {
	return page.Show(rq.View, name, section, struct {
		*request
		Data T
	}{rq, data})
}
