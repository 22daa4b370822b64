package server

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"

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
	base      string
	draining  atomic.Bool
	outdated  *atomic.Bool
	visits    http.Handler
	api       http.Handler
	metrics   http.Handler
	dashboard http.Handler
	// ownHome is set unless --home-url takes the root.
	ownHome bool
}

func (n *node) newRouter() *router {
	memory := httpx.NewMemory()
	labelLists := labels.NewService(n.store)
	calls := api.New(api.Services{
		Links: n.links, Stats: n.stats, Accounts: n.accounts, Abuse: n.abuse, Domains: n.domains,
		Backups: backup.New(backup.Config{Copy: n.backup, Audit: n.audit}), Proxies: n.proxies, Site: n.site, Log: n.log,
		Memory: memory, Labels: labelLists, Campaigns: n.campaigns, Shares: n.shares,
	})
	measured, scrape := n.measure(calls)
	return &router{
		base:     n.site.Path(),
		outdated: &n.outdated,
		visits:   visit.Handler{Visits: n.visits},
		api:      http.StripPrefix(n.site.Path(), measured),
		dashboard: http.StripPrefix(n.site.Path(), dashboard.New(dashboard.Services{
			Links: n.links, Stats: n.stats, Accounts: n.accounts, Abuse: n.abuse, Domains: n.domains,
			Jobs: n.jobs, Forms: n.forms, Limits: n.limits, Site: n.site, Proxies: n.proxies, Log: n.log, Now: n.now,
			API: calls.OpenAPI(), APIPrefix: api.Prefix, Labels: labelLists, Memory: memory,
			Campaigns: n.campaigns, Shares: n.shares,
		})),
		ownHome: n.settings.HomeURL == "",
		metrics: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			actor, err := calls.Identify(r)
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

func (rt *router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if rt.draining.Load() {
		// Clients move to another node before this one closes under them.
		w.Header().Set("Connection", "close")
	}
	if status, body := rt.probe(r.URL.Path); status != 0 {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return
	}
	switch path, under := strings.CutPrefix(r.URL.Path, rt.base); {
	case under && strings.HasPrefix(path, "/api/"):
		rt.api.ServeHTTP(w, r)
	case under && path == "/-/metrics":
		rt.metrics.ServeHTTP(w, r)
	case under && (strings.HasPrefix(path, "/-/") || path == "/" && rt.ownHome):
		rt.dashboard.ServeHTTP(w, r)
	case under && (path == "/-" || path == "" && rt.ownHome):
		http.Redirect(w, r, rt.base+path+"/", http.StatusFound)
	default:
		rt.visits.ServeHTTP(w, r)
	}
}
