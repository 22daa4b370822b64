// Package dashboard is the pages under /-/, with a package for each subject. They are rendered on the
// server, load nothing from outside, and work without scripts. Like the API, they hold no rules: each
// handler reads a form, calls a service as the signed-in user, and shows the answer.
package dashboard

import (
	"net/http"
	"slices"

	"duan/internal/web/dashboard/adminpages"
	"duan/internal/web/dashboard/apipage"
	"duan/internal/web/dashboard/campaignpages"
	"duan/internal/web/dashboard/filepages"
	"duan/internal/web/dashboard/linkpages"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/dashboard/widget"
)

// Services are what the dashboard is in front of.
type Services = page.Services

// New returns a handler for /-/ and for the site's root, less the base path.
func New(services Services) http.Handler { return page.NewServer(services, routes()) }

func routes() []page.Route {
	shared := []page.Route{
		{Pattern: "GET /-/sign-in", Access: page.Anyone, Handler: page.SignInPage},
		{Pattern: "POST /-/preferences", Access: page.Anyone, Handler: page.SetPreferences},
		{Pattern: "POST /-/team", Access: page.SignedIn, Handler: page.SwitchTeam},
		{Pattern: "GET /-/labels", Access: page.SignedIn, Handler: widget.OfferLabels},
	}
	return slices.Concat(shared, linkpages.Routes(), campaignpages.Routes(), filepages.Routes(), adminpages.Routes(), apipage.Routes())
}

// Routes lists the pattern of every page and form, so that a test can hold each to who may use it.
func Routes() (patterns []string) {
	for _, route := range routes() {
		patterns = append(patterns, adminpages.Patterns(route)...)
	}
	return patterns
}
