package shorten

import (
	"context"
	"time"

	"duan/internal/files"
	"duan/internal/files/parse"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// service is the server that makes the links.
type service struct {
	files.Backend
	settings link.Service
	site     *link.Site
}

// connect also checks the domain, to fail once where every row would.
func connect(ctx context.Context, backend files.Backend, domain string) (*service, error) {
	settings, err := backend.Describe(ctx)
	if err != nil {
		return nil, err
	}
	site, err := files.SiteOf(settings)
	if err != nil {
		return nil, err
	}
	_, err = site.Domain(domain)
	return &service{Backend: backend, settings: settings, site: site}, err
}

// lookUp returns nil for a link that does not exist, or that the user may not read.
func (s *service) lookUp(ctx context.Context, shortURL string) (*link.View, error) {
	view, err := files.Retry(ctx, nil, func() (link.View, error) { return s.Lookup(ctx, shortURL) })
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Forbidden) {
		return nil, nil
	}
	return &view, err
}

// isShortURL reports whether text is a URL on one of the service's domains.
func (s *service) isShortURL(text string) bool {
	if !sheet.IsURL(text) {
		return false
	}
	clean, err := link.CleanURL(text, parse.WebSchemes)
	_, ours := s.site.Parse(clean)
	return err == nil && ours
}

// sameTarget reports whether a link has the destination, domain, channel and alias that a request asks for.
func (s *service) sameTarget(view *link.View, r *link.Request) bool {
	if view.Status == link.StatusDeleted {
		return true // nothing is left to compare
	}
	longURL, _ := link.CleanURL(r.LongURL, s.settings.Schemes)
	domain, _ := s.site.Domain(r.Domain)
	alias, _ := link.CleanAlias(r.Alias)
	channel, _ := link.CleanText("channel", r.Channel, link.MaxLabel)
	return view.LongURL == longURL && view.Domain == domain && view.Channel == channel &&
		(r.Alias == "" || view.Code == alias)
}

// check finds what the service would refuse in a request, as far as that can be told without asking it.
func (s *service) check(r *link.Request, now time.Time) error {
	_, err := link.CleanURL(r.LongURL, s.settings.Schemes)
	if err == nil && r.Alias != "" {
		_, err = link.CleanAlias(r.Alias)
	}
	if err == nil {
		_, err = link.CleanText("channel", r.Channel, link.MaxLabel)
	}
	if err == nil {
		_, err = link.CleanText("title", r.Title, link.MaxTitle)
	}
	if err == nil && !r.ExpiresAt.IsZero() && !r.ExpiresAt.After(now) {
		err = errRowExpiryPast.New()
	}
	return err
}
