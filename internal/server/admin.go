package server

import (
	"context"
	"fmt"
	"time"

	"duan/internal/node/changelog"
	"duan/internal/service/abuse"
	"duan/internal/service/domains"
)

// admin is the services for bans, reports of abuse and domains.
type admin struct {
	reports *abuse.Reports
	abuse   *abuse.Service
	domains *domains.Service
}

func startAdmin(ctx context.Context, b base, access *access, events *events) (*admin, error) {
	site := b.site
	a := &admin{reports: abuse.NewReports(b.store, site.Site, b.now)}
	a.reports.AnnounceTo(events.outbox)
	b.every(time.Hour, "trimming the reports", a.reports.Trim)
	a.abuse = abuse.New(abuse.Config{
		Store: b.store, Keys: b.keys, Feed: b.feed, Site: site.Site, Schemes: site.schemes, Accounts: access.accounts,
		Banned: access.bans, Audit: access.audit, Reports: a.reports, Now: b.now,
	})
	a.domains = domains.New(domains.Config{
		Store: b.store, Feed: b.feed, Site: site.Site, Schemes: site.schemes, Bans: access.bans, Accounts: access.accounts,
		Audit: access.audit, Now: b.now,
	})
	if err := b.feed.Follow(ctx, changelog.Domains, a.domains.RefreshDomains); err != nil {
		return nil, err
	}
	if domain, _ := site.Lookup(site.HostOf("")); domain != "" {
		return nil, fmt.Errorf("--base-url: %s is one of the further domains, and would hide the links of the default one", domain)
	}
	return a, nil
}
