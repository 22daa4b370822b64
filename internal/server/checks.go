package server

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"duan/internal/server/engines"
	"duan/internal/service/accounts"
	"duan/internal/service/checks"
)

// startChecks comes once the ports are open and secured, since it looks at those too.
func (n *node) startChecks(ctx context.Context, ports listeners, https https) error {
	created, err := accounts.FirstStart(ctx, n.store)
	if err != nil {
		return err
	}
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	s := n.settings
	folders := []string{s.Data, s.BackupDir}
	if path, isFile := engines.SQLitePath(s.Store); isFile {
		folders = append(folders, filepath.Dir(path))
	}
	visitorsPort := cmp.Or(ports.public, ports.main).Addr().(*net.TCPAddr)
	config := checks.Config{
		Store: n.store, Created: created, Node: host + "/" + ports.main.Addr().String(), ServiceID: n.serviceID(),
		Site: n.site.Site, LacksBaseURL: s.BaseURL == "" && visitorsPort.IP.IsUnspecified(),
		Forwarders: n.visiting.forwarders,
		Folders:    slices.DeleteFunc(folders, func(folder string) bool { return folder == "" }),
		Clicks:     n.visiting.clicks.Health, Webhooks: n.reading.webhooks,
		Served: https.served, Automatic: https.certificates, Now: n.now,
	}
	if n.upkeep.schedule != nil {
		config.Schedule = n.upkeep.schedule
	}
	n.upkeep.checks = checks.New(config)
	n.every(checks.ExchangeEvery, "comparing clocks", n.whileShared(n.upkeep.checks.ExchangeClocks))
	n.logOutages()
	return nil
}

// serviceID is how the check of the base URL knows a node of this service.
func (s *storage) serviceID() string { return fmt.Sprintf("%.8x", s.secret.Derive("service id")) }

// served returns the certificates that visitors get.
func (h https) served() []*x509.Certificate {
	switch {
	case h.certificates != nil:
		return h.certificates.Served()
	case h.config != nil:
		pair, _ := h.config.GetCertificate(nil) // That of --tls-cert reads no hello, and never fails.
		return []*x509.Certificate{pair.Leaf}
	}
	return nil
}

// logOutages logs when a shared store stops answering, and when it comes back.
func (n *node) logOutages() {
	var outage time.Duration
	n.every(time.Second, "watching the store", func(context.Context) error {
		behind := n.behind()
		switch {
		case behind > cutOffAfter:
			if outage == 0 {
				n.log.Error("the store does not answer")
			}
			outage = behind
		case outage > 0:
			n.log.Info("the store is back", "after", outage.Round(time.Second).String())
			outage = 0
		}
		return nil
	})
}
