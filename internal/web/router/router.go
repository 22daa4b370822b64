// Package router splits a port's requests between visitors, the APIs, the dashboard and health checks.
package router

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"duan/internal/link"
	"duan/internal/service/checks"
	"duan/internal/service/visits"
	"duan/internal/web/brand"
	"duan/internal/web/port"
	"duan/internal/web/visit"
)

// Config is what a Router is made from.
type Config struct {
	Brand  brand.Brand
	Site   *link.Site
	Visits *visits.Service
	// These see paths without the site's base path.
	API, Dashboard, Metrics http.Handler
	// Compat has the paths outside /api/ that are the API's too.
	Compat link.APIPaths
	// OwnHome is set unless --home-url takes the root.
	OwnHome bool
	// Outdated reports whether the store has come to need a newer version.
	Outdated func() bool
	// ServiceID is what the check of the base URL asks for.
	ServiceID string
}

// Router is no ServeMux, which would clean visitors' paths and slow every redirect.
type Router struct {
	config   Config
	base     string
	visits   *visit.Handler
	draining atomic.Bool
}

// New returns a Router.
func New(config Config) *Router {
	rt := &Router{config: config, base: config.Site.Path()}
	rt.config.API = http.StripPrefix(rt.base, config.API)
	rt.config.Dashboard = http.StripPrefix(rt.base, config.Dashboard)
	rt.visits = rt.newVisitHandler(func(path string) bool { return !rt.isProbe(path) })
	return rt
}

// Main returns the handlers of the port that serves everything.
func (rt *Router) Main() (port.Shortcut, http.Handler) {
	return rt.newVisitHandler(rt.isVisit), http.HandlerFunc(rt.serveAll)
}

// Public returns the handlers of the port for visitors alone.
func (rt *Router) Public() (port.Shortcut, http.Handler) {
	return rt.visits, http.HandlerFunc(rt.servePublic)
}

// Drain fails the check of readiness from now on.
func (rt *Router) Drain() { rt.draining.Store(true) }

// probe answers health checks, both under the base path and at the root.
func (rt *Router) probe(path string) (status int, body string) {
	if !strings.HasSuffix(path, "z") {
		return 0, ""
	}
	if rest, under := strings.CutPrefix(path, rt.base+"/-/"); under {
		path = "/-/" + rest
	}
	switch {
	case path == "/-/readyz" && rt.draining.Load():
		return http.StatusServiceUnavailable, "draining\n"
	case path == "/-/readyz" && rt.config.Outdated():
		return http.StatusServiceUnavailable, "outdated\n"
	case path == "/-/readyz", path == "/-/healthz":
		return http.StatusOK, "ok\n"
	}
	return 0, ""
}

func (rt *Router) isProbe(path string) bool {
	status, _ := rt.probe(path)
	return status != 0
}

// servePublic serves visits and health checks alone.
func (rt *Router) servePublic(w http.ResponseWriter, r *http.Request) {
	status, body := rt.probe(r.URL.Path)
	if status == 0 {
		rt.visits.ServeHTTP(w, r)
		return
	}
	if r.URL.Query().Get(checks.ServiceParameter) == rt.config.ServiceID {
		w.Header().Set(checks.SameServiceHeader, "yes")
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

// private returns the handler of a path that only the main port serves, or nil.
func (rt *Router) private(whole string) http.Handler {
	switch path, under := strings.CutPrefix(whole, rt.base); {
	case !under || rt.isProbe(whole):
		return nil
	case strings.HasPrefix(path, "/api/"), strings.HasPrefix(path, "/") && rt.config.Compat.Serve(path[1:]):
		return rt.config.API
	case path == "/-/metrics":
		return rt.config.Metrics
	case strings.HasPrefix(path, "/-/") || path == "/" && rt.config.OwnHome:
		return rt.config.Dashboard
	case path == "/-" || path == "" && rt.config.OwnHome:
		return http.RedirectHandler(rt.base+path+"/", http.StatusFound)
	}
	return nil
}

// isVisit reports whether a path on the main port is a visitor's.
func (rt *Router) isVisit(path string) bool { return rt.private(path) == nil && !rt.isProbe(path) }

func (rt *Router) serveAll(w http.ResponseWriter, r *http.Request) {
	if handler := rt.private(r.URL.Path); handler != nil && !rt.config.Visits.HasOwnHome(r.Host, r.URL.Path) {
		handler.ServeHTTP(w, r)
		return
	}
	rt.servePublic(w, r)
}

func (rt *Router) newVisitHandler(isVisit func(path string) bool) *visit.Handler {
	handler := visit.NewHandler(rt.config.Visits, isVisit)
	handler.Brand = rt.config.Brand
	return handler
}
