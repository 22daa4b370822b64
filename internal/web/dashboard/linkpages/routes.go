// Package linkpages is the pages for making, finding, changing and reading links.
package linkpages

import (
	"duan/internal/web/dashboard/page"
	"duan/internal/web/dashboard/widget"
)

// Routes lists the pages, with GET, and the acts of their forms, with POST.
func Routes() []page.Route {
	return []page.Route{
		route("GET /{$}", page.Anyone, publicHome),
		route("POST /{$}", page.Anyone, shortenAnonymously),
		route("GET /-/{$}", page.SignedIn, homePage),
		route("POST /-/{$}", page.SignedIn, shorten),
		route("GET /-/links", page.SignedIn, linksPage),
		route("POST /-/links", page.SignedIn, changeSelection),
		route("GET /-/links/edit", page.SignedIn, manyPage),
		route("POST /-/links/edit", page.SignedIn, changeMany),
		route("GET /-/link", page.SignedIn, linkPage),
		route("POST /-/link", page.SignedIn, changeLink),
		route("GET /-/link/clicks", page.Transfers, downloadClicks),
		route("GET /-/link/routing", page.SignedIn, routingPage),
		route("POST /-/link/routing", page.SignedIn, changeRouting),
		route("GET /-/qr", page.SignedIn, qrPage),
		route("GET /-/overview", page.SignedIn, overviewPage),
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
