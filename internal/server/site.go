package server

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"duan/internal/lib/qr"
	"duan/internal/link"
	"duan/internal/node/sitefiles"
	"duan/internal/web/brand"
)

// site is where the service is reached, and what it shows there besides links.
type site struct {
	*link.Site
	// dashboardURL is what comes before /-/.
	dashboardURL string
	schemes      link.Schemes
	// landing is for the default domain.
	landing link.Landing
	files   sitefiles.Files
	brand   brand.Brand
	// qrLogo is nil without --qr-logo.
	qrLogo *qr.Logo
}

func newSite(p *process, ports listeners) (_ *site, err error) {
	settings, s := p.settings, new(site)
	if s.Site, err = link.NewSite(cmp.Or(settings.BaseURL, ports.url(cmp.Or(ports.public, ports.main)))); err != nil {
		return nil, fmt.Errorf("--base-url: %w", err)
	}
	s.dashboardURL = settings.dashboardURL(s.Site, ports.url(ports.main))
	if s.schemes, err = link.NewSchemes(settings.Schemes); err != nil {
		return nil, err
	}
	if s.landing.HomeURL, err = settings.homeURL(); err != nil {
		return nil, err
	}
	// The site has no further domains yet, so adding one cannot keep a node from starting.
	if settings.NotFoundURL != "" {
		if s.landing.NotFoundURL, err = s.CleanLandingURL("", settings.NotFoundURL, link.Schemes{"http", "https"}); err != nil {
			return nil, fmt.Errorf("--not-found-url: %w", err)
		}
	}
	if settings.SiteFiles != "" {
		if s.files, err = sitefiles.Load(settings.SiteFiles, p.log); err != nil {
			return nil, fmt.Errorf("--site-files: %w", err)
		}
	}
	if settings.QRLogo != "" {
		if s.qrLogo, err = qr.LoadLogo(settings.QRLogo); err != nil {
			return nil, fmt.Errorf("--qr-logo: %w", err)
		}
	}
	s.brand, err = settings.Brand.Load()
	return s, err
}

// checkSiteFolder refuses the folders that are known to hold secrets.
func (s *Settings) checkSiteFolder() error {
	if sameFile(s.SiteFiles, s.Data) {
		return errors.New("--site-files: this is the data folder, whose admin key would become public; use a folder of its own")
	}
	if s.TLSKey != "" && sameFile(s.SiteFiles, filepath.Dir(s.TLSKey)) {
		return errors.New("--site-files: this folder holds --tls-key, which would become public; use a folder of its own")
	}
	return nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
