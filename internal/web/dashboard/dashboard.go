// Package dashboard is the pages under /-/. They are rendered on the server, load
// nothing from outside, and work without scripts. Like the API, they hold no
// rules: each handler reads a form, calls a service as the signed-in user, and
// shows the answer. See endpoint for what every form gets.
package dashboard

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/files/jobs"
	"duan/internal/lib/clientip"
	"duan/internal/lib/qr"
	"duan/internal/link"
	"duan/internal/node/ratelimit"
	"duan/internal/service/abuse"
	"duan/internal/service/accounts"
	"duan/internal/service/campaigns"
	"duan/internal/service/certificates"
	"duan/internal/service/domains"
	"duan/internal/service/labels"
	"duan/internal/service/links"
	"duan/internal/service/shares"
	"duan/internal/service/signon"
	"duan/internal/service/stats"
	"duan/internal/service/webhooks"
	"duan/internal/store/once"
	"duan/internal/web/httpx"
)

const (
	maxForm     = 128 << 10
	pageTimeout = 25 * time.Second
	policy      = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; connect-src 'self'; " +
		"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

// Services are what the dashboard is in front of.
type Services struct {
	Links        *links.Service
	Labels       *labels.Service
	Stats        *stats.Service
	Zone         *stats.Zone
	Campaigns    *campaigns.Service
	Shares       *shares.Service
	Accounts     *accounts.Accounts
	Abuse        *abuse.Service
	Domains      *domains.Service
	Certificates *certificates.Service
	SignOn       *signon.Service // nil if there is none
	Clicks       *stats.KeptClicks
	Webhooks     *webhooks.Service
	Jobs         *jobs.Manager
	Forms        *once.Results
	Limits       *ratelimit.Limits
	Site         *link.Site
	QRLogo       *qr.Logo // nil if there is none
	Memory       *httpx.Memory
	Proxies      clientip.Proxies
	Log          *slog.Logger
	Now          func() time.Time
	// API describes the routes under APIPrefix, for the API page.
	API       *huma.OpenAPI
	APIPrefix string
}

// Dashboard is an http.Handler for /-/ and for the site's root, less the base path.
type Dashboard struct {
	Services
	mux     *http.ServeMux
	origins *http.CrossOriginProtection
}

// handler answers a request, or returns an error for the error page.
type handler func(*request) error

// access is who may reach a route.
type access int

const (
	anyone access = iota
	signedIn
	admins
	// transfers is signedIn, for a body or an answer too large for the usual limits.
	transfers
)

type routing struct {
	pattern string
	access
	handler
}

// routes lists the pages, with GET, and the acts of their forms, with POST.
func (d *Dashboard) routes() []routing {
	return []routing{
		{"GET /{$}", anyone, d.publicHome},
		{"POST /{$}", anyone, d.shortenAnonymously},
		{"GET /-/sign-in", anyone, d.signInPage},
		{"POST /-/sign-in", anyone, d.signIn},
		{"GET /-/welcome", anyone, d.welcomePage},
		{"POST /-/welcome", anyone, d.welcome},
		{"GET /-/oidc/start", anyone, d.startSignOn},
		{"GET " + signon.Callback, anyone, d.finishSignOn},
		{"POST /-/preferences", anyone, d.setPreferences},
		{"POST /-/sign-out", signedIn, d.signOut},
		{"POST /-/team", signedIn, d.switchTeam},
		{"GET /-/account", signedIn, d.accountPage},
		{"POST /-/account", signedIn, d.changeAccount},
		{"GET /-/{$}", signedIn, d.homePage},
		{"POST /-/{$}", signedIn, d.shorten},
		{"GET /-/links", signedIn, d.linksPage},
		{"POST /-/links", signedIn, d.changeSelection},
		{"GET /-/links/edit", signedIn, d.manyPage},
		{"POST /-/links/edit", signedIn, d.changeMany},
		{"GET /-/link", signedIn, d.linkPage},
		{"POST /-/link", signedIn, d.changeLink},
		{"GET /-/link/clicks", transfers, d.downloadClicks},
		{"GET /-/link/routing", signedIn, d.routingPage},
		{"POST /-/link/routing", signedIn, d.changeRouting},
		{"GET /-/labels", signedIn, d.offerLabels},
		{"GET /-/qr", signedIn, d.qrPage},
		{"GET /-/overview", signedIn, d.overviewPage},
		{"GET /-/campaigns", signedIn, d.campaignsPage},
		{"GET /-/campaigns/{name}", signedIn, d.campaignPage},
		{"POST /-/campaigns/{name}", signedIn, d.shareCampaign},
		{"GET /-/campaigns/{name}/results", transfers, d.campaignResults},
		{"GET " + shares.Page + "{token}", anyone, d.sharedPage},
		{"GET /-/files", signedIn, d.filesPage},
		{"POST /-/files", transfers, d.upload},
		{"GET /-/files/{id}", signedIn, d.jobPage},
		{"POST /-/files/{id}", signedIn, d.changeJob},
		{"GET /-/files/{id}/result", transfers, d.jobResult},
		{"GET /-/export", transfers, d.export},
		{"GET /-/api", signedIn, d.referencePage},
		{"POST /-/zone", admins, d.suggestZone},
		{"GET /-/admin/{section}", admins, d.adminPage},
		{"POST /-/admin/{section}", admins, d.administer},
	}
}

// New returns the dashboard.
func New(services Services) *Dashboard {
	d := &Dashboard{Services: services, mux: http.NewServeMux(), origins: http.NewCrossOriginProtection()}
	d.mux.HandleFunc("GET /-/assets/{version}/{name}", serveAsset)
	// Every page takes a POST, if only to change its language or theme.
	posts := make(map[string]endpoint)
	for _, r := range d.routes() {
		method, path, _ := strings.Cut(r.pattern, " ")
		post := posts[path]
		if method == http.MethodGet {
			d.handle(r.pattern, endpoint{access: r.access, page: r.handler})
			post.page = r.handler
		} else {
			post.act = r.handler
		}
		if method == http.MethodPost || post.act == nil {
			post.access = r.access
		}
		posts[path] = post
	}
	for path, post := range posts {
		d.handle("POST "+path, post)
	}
	d.handle("/", endpoint{access: anyone, page: func(*request) error { return errNoPage }})
	return d
}

func (d *Dashboard) handle(pattern string, e endpoint) {
	d.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { d.serve(w, r, e) })
}

var errNoPage = errNoSuchPage.New()

func (d *Dashboard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	d.mux.ServeHTTP(w, r)
}

func (d *Dashboard) serve(w http.ResponseWriter, r *http.Request, e endpoint) {
	if e.access != transfers {
		ctx, cancel := context.WithTimeout(r.Context(), pageTimeout)
		defer cancel()
		r = r.WithContext(ctx)
	}
	rq := d.newRequest(w, r)
	err := d.admit(rq, e.access)
	if err == nil {
		err = d.withinMemory(rq, e.answer)
	}
	if e.needsSignIn(err) {
		err = d.askToSignIn(rq, e)
	}
	switch {
	case err != nil:
		rq.fail(err)
		_ = show(rq, "error", "", errorData{CanGoBack: e.page != nil && rq.status() >= http.StatusTooManyRequests})
	case rq.outcome.Location != "":
		rq.passOnNotice()
		rq.stayInTeam()
		w.Header().Set("Location", rq.outcome.Location)
		w.WriteHeader(http.StatusSeeOther)
	}
}

type errorData struct {
	// CanGoBack is set if the trouble may pass, so that a form is worth keeping.
	CanGoBack bool
}

func (d *Dashboard) admit(rq *request, needs access) (err error) {
	if d.origins.Check(rq.Request) != nil {
		return errFormFromElsewhere.New()
	}
	// The form comes first, so that it can be kept for someone who is not let in.
	if needs != transfers || !strings.HasPrefix(rq.Header.Get("Content-Type"), "multipart/") {
		if err := rq.readForm(); err != nil {
			return err
		}
	}
	if needs == anyone {
		return nil
	}
	if rq.Session, err = d.Accounts.Resume(rq.Context(), rq.cookie(sessionCookie)); err != nil {
		return err
	}
	if err := rq.enterTeam(); err != nil || needs != admins {
		return err
	}
	return rq.Session.MayAdminister()
}

// Routes lists the pattern of every page and form, so that a test can hold each to who may use it.
func Routes() (patterns []string) {
	d := new(Dashboard)
	for _, r := range d.routes() {
		if !strings.HasSuffix(r.pattern, "{section}") {
			patterns = append(patterns, r.pattern)
			continue
		}
		for _, s := range d.sections() {
			if s.change != nil || strings.HasPrefix(r.pattern, http.MethodGet) {
				patterns = append(patterns, strings.TrimSuffix(r.pattern, "{section}")+s.Name)
			}
		}
	}
	return patterns
}
