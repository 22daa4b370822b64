// Package page is what all pages of the dashboard share: who may see one, how its forms act, and
// the layout and templates that it is shown in.
//
// A route's GET handler shows a page. Its POST handler only acts: it returns an error, and the page is
// then shown with what was typed, or it ends in Done, GoTo or Reveal.
//
// A form acts once. It carries a random token, and an HMAC of its address and fields under that token
// names a record and gives a key (package once). The first sending acts, and stores its Outcome
// encrypted. A repeat waits for that, and gets the same answer. A refusal deletes the record, and a
// corrected form has another name, so both act.
package page

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/files/jobs"
	"duan/internal/lib/clientip"
	"duan/internal/lib/qr"
	"duan/internal/link"
	"duan/internal/node/geoip"
	"duan/internal/node/ratelimit"
	"duan/internal/service/abuse"
	"duan/internal/service/accounts"
	"duan/internal/service/batch"
	"duan/internal/service/campaigns"
	"duan/internal/service/certificates"
	"duan/internal/service/checks"
	"duan/internal/service/conversions"
	"duan/internal/service/domains"
	"duan/internal/service/keys"
	"duan/internal/service/labels"
	"duan/internal/service/links"
	"duan/internal/service/query"
	"duan/internal/service/sessions"
	"duan/internal/service/stats"
	"duan/internal/service/transfer"
	"duan/internal/service/webhooks"
	"duan/internal/store/once"
	"duan/internal/web/brand"
	"duan/internal/web/httpx"
)

const (
	pageTimeout = 25 * time.Second
	policy      = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; connect-src 'self'; " +
		"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

// Services are what the dashboard is in front of.
type Services struct {
	Links        *links.Service
	Query        *query.Service
	Batch        *batch.Service
	Transfer     *transfer.Service
	Labels       *labels.Service
	Stats        *stats.Service
	Zone         *stats.Zone
	Campaigns    *campaigns.Service
	Shares       *campaigns.Shares
	Conversions  *conversions.Service
	Brand        brand.Brand
	Accounts     *accounts.Accounts
	Keys         *keys.Service
	Sessions     *sessions.Service
	Abuse        *abuse.Service
	Domains      *domains.Service
	Certificates *certificates.Service
	SignOn       *sessions.OIDC // nil if there is none
	Clicks       *stats.KeptClicks
	Webhooks     *webhooks.Service
	Checks       *checks.Service
	Jobs         *jobs.Manager
	Forms        *once.Results
	Limits       *ratelimit.Limits
	Site         *link.Site
	QRLogo       *qr.Logo  // nil if there is none
	Places       *geoip.DB // nil if there is none
	Memory       *httpx.Memory
	Proxies      clientip.Proxies
	Log          *slog.Logger
	Now          func() time.Time
	// API describes the routes under APIPrefix, for the API page.
	API       *huma.OpenAPI
	APIPrefix string
}

// Handler answers a request, or returns an error for the error page.
type Handler func(*View) error

// Access is who may reach a route.
type Access int

// The kinds of access.
const (
	Anyone Access = iota
	SignedIn
	Admins
	// SettingUp is SignedIn, also for those who must first turn on two-factor sign-in.
	SettingUp
	// Transfers is SignedIn, for a body or an answer too large for the usual limits.
	Transfers
)

// Route is a page, with GET, or the act of its form, with POST.
type Route struct {
	Pattern string
	Access  Access
	Handler Handler
}

// Server is an http.Handler for /-/ and for the site's root, less the base path.
type Server struct {
	Services
	mux     *http.ServeMux
	origins *http.CrossOriginProtection
}

// NewServer returns a server of some routes.
func NewServer(services Services, routes []Route) *Server {
	d := &Server{Services: services, mux: http.NewServeMux(), origins: http.NewCrossOriginProtection()}
	d.mux.HandleFunc("GET /-/assets/{version}/{name}", serveAsset)
	// Every page takes a POST, if only to change its language or theme.
	posts := make(map[string]endpoint)
	for _, r := range routes {
		method, path, _ := strings.Cut(r.Pattern, " ")
		post := posts[path]
		if method == http.MethodGet {
			d.handle(r.Pattern, endpoint{access: r.Access, page: r.Handler})
			post.page = r.Handler
		} else {
			post.act = r.Handler
		}
		if method == http.MethodPost || post.act == nil {
			post.access = r.Access
		}
		posts[path] = post
	}
	for path, post := range posts {
		d.handle("POST "+path, post)
	}
	d.handle("/", endpoint{access: Anyone, page: func(*View) error { return ErrNoPage }})
	return d
}

func (d *Server) handle(pattern string, e endpoint) {
	d.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { d.serve(w, r, e) })
}

func (d *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	d.mux.ServeHTTP(w, r)
}

var errNeedsTwoFactor = errors.New("two-factor sign-in must be turned on first")

// ErrNoPage answers an address that has no page.
var ErrNoPage = errNoSuchPage.New()

func (d *Server) serve(w http.ResponseWriter, r *http.Request, e endpoint) {
	if e.access != Transfers {
		ctx, cancel := context.WithTimeout(r.Context(), pageTimeout)
		defer cancel()
		r = r.WithContext(ctx)
	}
	rq := d.newRequest(w, r)
	err := d.admit(rq, e.access)
	if err == nil {
		err = withinMemory(rq, e.answer)
	}
	if errors.Is(err, errNeedsTwoFactor) {
		err = rq.GoTo("two-factor", nil)
	}
	if e.needsSignIn(err) {
		err = askToSignIn(rq, e)
	}
	switch {
	case err != nil:
		rq.Fail(err)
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

func (d *Server) admit(rq *View, needs Access) (err error) {
	if d.origins.Check(rq.Request) != nil {
		return ErrFormFromElsewhere.New()
	}
	// The form comes first, so that it can be kept for someone who is not let in.
	if needs != Transfers || !strings.HasPrefix(rq.Header.Get("Content-Type"), "multipart/") {
		if err := rq.readForm(); err != nil {
			return err
		}
	}
	if needs == Anyone {
		return nil
	}
	if rq.Session, err = d.Sessions.Resume(rq.Context(), rq.ReadCookie(SessionCookie)); err != nil {
		return err
	}
	if rq.Session.NeedsTwoFactor && needs != SettingUp {
		return errNeedsTwoFactor
	}
	if err := rq.enterTeam(); err != nil || needs != Admins {
		return err
	}
	return rq.Session.MayAdminister()
}
