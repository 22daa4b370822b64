package shlink

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/web/httpx"
)

// keyPlace is where a call takes its key from.
type keyPlace int

const (
	inHeader keyPlace = iota
	inQueryToo
	noKey
)

type handler func(*API, context.Context, *call) error

type route struct {
	method string
	// path may have one *, for a name. Clients send a name's slashes as they are, so
	// a ServeMux could not find the end of it.
	path   string
	handle handler
	// parameters are all that the query may have, with spaces between them.
	parameters string
	key        keyPlace
	// needs, if set, is a parameter without which the route is passed over.
	needs string
	// memory is what the call may hold, if that is much and the handler does not reserve it.
	memory int64
}

const (
	pageParameters  = "page itemsPerPage "
	tagParameters   = pageParameters + "searchTerm"
	visitParameters = pageParameters + "startDate endDate excludeBots "
	listParameters  = pageParameters + "searchTerm domain tags[] tagsMode excludeTags[] excludeTagsMode orderBy " +
		"startDate endDate excludeMaxVisitsReached excludePastValidUntil"
)

// routes are tried in order.
var routes = []route{
	{method: "GET", path: "/health", handle: (*API).health, key: noKey},
	{method: "GET", path: "/mercure-info", handle: lacking(errNoMercure)},

	{method: "GET", path: "/short-urls", handle: (*API).listShortURLs, parameters: listParameters},
	{method: "POST", path: "/short-urls", handle: (*API).createShortURL},
	{
		method: "GET", path: "/short-urls/shorten", handle: (*API).shorten,
		parameters: "longUrl format apiKey", key: inQueryToo, needs: "longUrl",
	},
	{method: "GET", path: "/short-urls/*/redirect-rules", handle: (*API).getRules, parameters: "domain"},
	{method: "POST", path: "/short-urls/*/redirect-rules", handle: (*API).setRules, parameters: "domain"},
	{method: "GET", path: "/short-urls/*/visits", handle: (*API).linkVisits, parameters: visitParameters + "domain"},
	{method: "DELETE", path: "/short-urls/*/visits", handle: lacking(errVisitsStay), parameters: "domain"},
	{method: "GET", path: "/short-urls/*", handle: (*API).getShortURL, parameters: "domain"},
	{method: "PATCH", path: "/short-urls/*", handle: (*API).editShortURL, parameters: "domain"},
	{method: "DELETE", path: "/short-urls/*", handle: (*API).deleteShortURL, parameters: "domain"},

	{method: "GET", path: "/visits", handle: (*API).visitsOverview, memory: httpx.PageMemory},
	{method: "GET", path: "/visits/non-orphan", handle: (*API).allVisits, parameters: visitParameters + "domain"},
	{method: "GET", path: "/visits/orphan", handle: lacking(errNoOrphans), parameters: visitParameters + "domain type"},
	{method: "DELETE", path: "/visits/orphan", handle: lacking(errNoOrphans)},

	{method: "GET", path: "/tags", handle: (*API).listTags, parameters: tagParameters},
	{method: "PUT", path: "/tags", handle: (*API).renameTag, memory: httpx.PageMemory},
	{method: "DELETE", path: "/tags", handle: (*API).deleteTags, parameters: "tags[]", memory: httpx.PageMemory},
	{method: "GET", path: "/tags/stats", handle: (*API).tagStats, parameters: tagParameters, memory: httpx.PageMemory},
	{method: "GET", path: "/tags/*/visits", handle: (*API).tagVisits, parameters: visitParameters + "domain"},

	{method: "GET", path: "/domains", handle: (*API).listDomains},
	{method: "PATCH", path: "/domains/redirects", handle: (*API).editRedirects},
	{method: "GET", path: "/domains/*/visits", handle: (*API).domainVisits, parameters: visitParameters},
}

// lacking is the handler of a call that has no meaning in duan.
func lacking(why fault.Cause) handler {
	return func(*API, context.Context, *call) error { return why.New() }
}

// versionPrefix allows for older versions and for none, as Shlink does, which answers all alike.
var versionPrefix = regexp.MustCompile(`^/rest(/v[123])?`)

// findRoute returns a request's route and the name in its path, or nil.
func findRoute(r *http.Request, q *parameters) (*route, string) {
	path := versionPrefix.ReplaceAllString(r.URL.EscapedPath(), "")
	for i := range routes {
		route := &routes[i]
		name, matches := route.match(path)
		if matches && route.method == r.Method && (route.needs == "" || q.has(route.needs)) {
			return route, name
		}
	}
	return nil, ""
}

func (r *route) match(escapedPath string) (name string, matches bool) {
	before, after, hasName := strings.Cut(r.path, "*")
	if !hasName {
		return "", escapedPath == r.path
	}
	name, starts := strings.CutPrefix(escapedPath, before)
	name, ends := strings.CutSuffix(name, after)
	name, err := url.PathUnescape(name)
	return name, starts && ends && err == nil && name != ""
}
