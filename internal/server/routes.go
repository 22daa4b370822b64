package server

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/backup"
	"duan/internal/service/labels"
	"duan/internal/web/api"
	"duan/internal/web/dashboard"
	"duan/internal/web/httpx"
	"duan/internal/web/visit"
)

// router splits the main port between visitors and the rest. It is no ServeMux,
// which would clean visitors' paths and slow every redirect.
type router struct {
	base     string
	draining atomic.Bool
	outdated *atomic.Bool
	// visits is also the shortcut of the port that has no API.
	visits    *visit.Handler
	api       http.Handler
	metrics   http.Handler
	dashboard http.Handler
	// compat has the paths outside /api/ that are api's too.
	compat link.APIPaths
	// ownHome is set unless --home-url takes the root.
	ownHome bool
	// isDomainHome reports whether a further domain's own home takes a request.
	isDomainHome func(host, path string) bool
}

func (n *node) newRouter() *router {
	memory := httpx.NewMemory()
	labelLists := labels.NewService(n.store, n.accounts)
	calls := api.New(api.Services{
		Links: n.links, Stats: n.stats, Zone: n.zone, Accounts: n.accounts, Abuse: n.abuse, Domains: n.domains,
		Backups: backup.New(backup.Config{Copy: n.copyStore, Possible: n.store.Exclusive, Audit: n.audit}),
		Moving:  n.moving, Proxies: n.proxies, Site: n.site, Log: n.log,
		Memory: memory, Labels: labelLists, Campaigns: n.campaigns, Shares: n.shares, QRLogo: n.qrLogo,
		Certificates: n.certificates, Clicks: n.keptClicks, Webhooks: n.webhooks,
	})
	measured, scrape := n.measure(n.withOtherAPIs(calls, frontParts{memory: memory, labels: labelLists}))
	rt := &router{
		base:     n.site.Path(),
		outdated: &n.outdated,
		api:      http.StripPrefix(n.site.Path(), measured),
		dashboard: http.StripPrefix(n.site.Path(), dashboard.New(dashboard.Services{
			Links: n.links, Stats: n.stats, Zone: n.zone, Accounts: n.accounts, Abuse: n.abuse, Domains: n.domains,
			Jobs: n.jobs, Forms: n.forms, Limits: n.limits, Site: n.site, Proxies: n.proxies, Log: n.log, Now: n.now,
			API: calls.OpenAPI(), APIPrefix: api.Prefix, Labels: labelLists, Memory: memory,
			Campaigns: n.campaigns, Shares: n.shares, QRLogo: n.qrLogo, SignOn: n.signOn, Certificates: n.certificates,
			Clicks: n.keptClicks, Webhooks: n.webhooks,
		})),
		compat:       n.settings.compatPaths(),
		isDomainHome: n.visits.HasOwnHome,
		ownHome:      n.settings.HomeURL == "",
		metrics: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			actor, err := n.accounts.AuthenticateAsLastKnown(r.Context(), httpx.BearerKey(r), n.proxies.Client(httpx.Origin(r)))
			if err == nil && actor.Role != accounts.Admin {
				err = errMetricsNeedAdmin.New()
			}
			if err != nil {
				api.WriteProblem(w, err)
				return
			}
			scrape.ServeHTTP(w, r)
		}),
	}
	rt.visits = visit.NewHandler(n.visits, func(path string) bool { return !rt.isProbe(path) })
	return rt
}

// probe answers health checks, both under the base path and at the root.
func (rt *router) probe(path string) (status int, body string) {
	if !strings.HasSuffix(path, "z") {
		return 0, ""
	}
	if rest, under := strings.CutPrefix(path, rt.base+"/-/"); under {
		path = "/-/" + rest
	}
	switch {
	case path == "/-/readyz" && rt.draining.Load():
		return http.StatusServiceUnavailable, "draining\n"
	case path == "/-/readyz" && rt.outdated.Load():
		return http.StatusServiceUnavailable, "outdated\n"
	case path == "/-/readyz", path == "/-/healthz":
		return http.StatusOK, "ok\n"
	}
	return 0, ""
}

func (rt *router) isProbe(path string) bool {
	status, _ := rt.probe(path)
	return status != 0
}

// servePublic serves visits and health checks alone.
func (rt *router) servePublic(w http.ResponseWriter, r *http.Request) {
	status, body := rt.probe(r.URL.Path)
	if status == 0 {
		rt.visits.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

// private returns the handler of a path that only the main port serves, or nil.
func (rt *router) private(whole string) http.Handler {
	switch path, under := strings.CutPrefix(whole, rt.base); {
	case !under || rt.isProbe(whole):
		return nil
	case strings.HasPrefix(path, "/api/"), strings.HasPrefix(path, "/") && rt.compat.Serve(path[1:]):
		return rt.api
	case path == "/-/metrics":
		return rt.metrics
	case strings.HasPrefix(path, "/-/") || path == "/" && rt.ownHome:
		return rt.dashboard
	case path == "/-" || path == "" && rt.ownHome:
		return http.RedirectHandler(rt.base+path+"/", http.StatusFound)
	}
	return nil
}

// isVisit reports whether a path on the main port is a visitor's.
func (rt *router) isVisit(path string) bool { return rt.private(path) == nil && !rt.isProbe(path) }

func (rt *router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if handler := rt.private(r.URL.Path); handler != nil && !rt.isDomainHome(r.Host, r.URL.Path) {
		handler.ServeHTTP(w, r)
		return
	}
	rt.servePublic(w, r)
}
