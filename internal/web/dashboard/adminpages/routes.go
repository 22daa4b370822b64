// Package adminpages is the pages about people and the service: signing in, one's own account, and administration.
package adminpages

import (
	"net/http"
	"strings"

	"duan/internal/service/sessions"
	"duan/internal/web/dashboard/page"
)

// Routes lists the pages, with GET, and the acts of their forms, with POST.
func Routes() []page.Route {
	return []page.Route{
		route("POST /-/sign-in", page.Anyone, signIn),
		route("GET /-/welcome", page.Anyone, welcomePage),
		route("POST /-/welcome", page.Anyone, welcome),
		route("GET /-/oidc/start", page.Anyone, startSignOn),
		route("GET "+sessions.Callback, page.Anyone, finishSignOn),
		route("POST /-/sign-out", page.Anyone, signOut),
		route("GET /-/account", page.SignedIn, accountPage),
		route("POST /-/account", page.SignedIn, changeAccount),
		route("GET /-/two-factor", page.SettingUp, twoFactorPage),
		route("POST /-/two-factor", page.SettingUp, changeTwoFactor),
		route("GET /-/webhooks", page.SignedIn, webhooksPage),
		route("POST /-/webhooks", page.SignedIn, changeOwnWebhooks),
		route("POST /-/zone", page.Admins, suggestZone),
		route("GET /-/admin", page.Admins, func(rq *request) error { return rq.GoTo("admin/users", nil) }),
		route("GET /-/admin/{section}", page.Admins, adminPage),
		route("POST /-/admin/{section}", page.Admins, administer),
	}
}

// request adds this package's methods to what its handlers and templates can use.
type request struct {
	*page.View
}

func route(pattern string, access page.Access, handle func(*request) error) page.Route {
	return page.Route{Pattern: pattern, Access: access, Handler: func(v *page.View) error {
		return handle(&request{v})
	}}
}

func show[T any](rq *request, name, section string, data T) error {
	return page.Show(rq.View, name, section, struct {
		*request
		Data T
	}{rq, data})
}

// Patterns spells out the routes that have a {section}, with each section that takes them.
func Patterns(route page.Route) (patterns []string) {
	start, hasSection := strings.CutSuffix(route.Pattern, "{section}")
	if !hasSection {
		return []string{route.Pattern}
	}
	for _, s := range sections() {
		if s.change != nil || strings.HasPrefix(start, http.MethodGet) {
			patterns = append(patterns, start+s.Name)
		}
	}
	return patterns
}
