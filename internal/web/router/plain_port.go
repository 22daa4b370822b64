package router

import (
	"context"
	"net/http"
	"strings"

	"duan/internal/link"
	"duan/internal/service/certificates"
	"duan/internal/service/visits"
	"duan/internal/web/port"
	"duan/internal/web/visit"
)

const challengePath = "/.well-known/acme-challenge/"

// plainPort is --http-listen. A visit is redirected at once, which spares it a handshake.
// Whatever could carry a secret is sent to HTTPS.
type plainPort struct {
	routes       *Router
	site         *link.Site
	certificates *certificates.Service
	visits       *visit.Handler
}

// Plain returns the handlers of the plain port beside HTTPS. certificates is nil without --auto-https.
func (rt *Router) Plain(certificates *certificates.Service) (port.Shortcut, http.Handler) {
	isVisit := func(path string) bool { return rt.isVisit(path) && !strings.HasPrefix(path, challengePath) }
	p := &plainPort{
		routes:       rt,
		site:         rt.config.Site,
		certificates: certificates,
		visits:       visit.NewHandler(plainVisits{Service: rt.config.Visits, site: rt.config.Site}, isVisit),
	}
	return p.visits, p
}

func (p *plainPort) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	switch path := r.URL.Path; {
	case p.certificates.AnswerChallenge(w, r):
	case p.routes.isProbe(path):
		p.routes.servePublic(w, r)
	case reads && (p.routes.isVisit(path) || p.routes.config.Visits.HasOwnHome(r.Host, path)):
		p.visits.ServeHTTP(w, r)
	default:
		http.Redirect(w, r, secureOrigin(p.site, r.Host)+r.URL.RequestURI(), http.StatusPermanentRedirect)
	}
}

// secureOrigin returns the scheme and host of the domain that a Host header chooses.
func secureOrigin(site *link.Site, header string) string {
	return strings.TrimSuffix(site.URL(site.DomainOf(header)), site.Path())
}

// plainVisits sends the pages that have a form to HTTPS.
type plainVisits struct {
	visit.Service
	site *link.Site
}

func (p plainVisits) Serve(ctx context.Context, v *visits.Visit) visits.Answer {
	answer := p.Service.Serve(ctx, v)
	switch answer.Page {
	case visits.PagePassword, visits.PageConfirm, visits.PagePreview:
		address := secureOrigin(p.site, v.Host) + v.Path
		if v.Query != "" {
			address += "?" + v.Query
		}
		return visits.Answer{Status: http.StatusTemporaryRedirect, Location: address}
	}
	return answer
}
