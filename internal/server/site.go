package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"duan/internal/lib/qr"
	"duan/internal/link"
	"duan/internal/node/sitefiles"
)

// loadFiles reads what --site-files and --qr-logo name.
func (n *node) loadFiles() (err error) {
	s := n.settings
	if s.SiteFiles != "" {
		if err := s.checkSiteFolder(); err != nil {
			return fmt.Errorf("--site-files: %w", err)
		}
		n.siteFiles, err = sitefiles.Load(s.SiteFiles, n.log)
		if err != nil {
			return fmt.Errorf("--site-files: %w", err)
		}
	}
	if s.QRLogo != "" {
		n.qrLogo, err = qr.LoadLogo(s.QRLogo)
		if err != nil {
			return fmt.Errorf("--qr-logo: %w", err)
		}
	}
	return nil
}

// checkSiteFolder refuses the folders that are known to hold secrets.
func (s *Settings) checkSiteFolder() error {
	if sameFile(s.SiteFiles, s.Data) {
		return errors.New("this is the data folder, whose admin key would become public; use a folder of its own")
	}
	if s.TLSKey != "" && sameFile(s.SiteFiles, filepath.Dir(s.TLSKey)) {
		return errors.New("this folder holds --tls-key, which would become public; use a folder of its own")
	}
	return nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// logHiddenFiles only informs, so it may neither stop the start nor hold it up for long.
func (n *node) logHiddenFiles(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if err := n.visits.LogHiddenFiles(ctx); err != nil {
		n.log.Warn("not every site file was checked for an older link with its name", "error", err)
	}
	return nil
}

// notFoundURL returns --not-found-url, clean. It is checked against the default domain
// alone, so that adding a domain cannot keep a node from starting.
func (n *node) notFoundURL() (string, error) {
	if n.settings.NotFoundURL == "" {
		return "", nil
	}
	site, err := link.NewSite(n.site.URL(""))
	if err != nil {
		return "", err
	}
	clean, err := site.CleanLandingURL("", n.settings.NotFoundURL, link.Schemes{"http", "https"})
	if err != nil {
		return "", fmt.Errorf("--not-found-url: %w", err)
	}
	return clean, nil
}
