package server

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"duan/internal/lib/clientip"
	"duan/internal/lib/password"
	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/cache"
	"duan/internal/node/changelog"
	"duan/internal/node/clicks"
	"duan/internal/node/codes"
	"duan/internal/node/ratelimit"
	"duan/internal/node/visitor"
	"duan/internal/service/abuse"
	"duan/internal/service/accounts"
	"duan/internal/service/bulk/jobs"
	"duan/internal/service/domains"
	"duan/internal/service/links"
	"duan/internal/service/signon"
	"duan/internal/service/stats"
	"duan/internal/service/visits"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/once"
	"duan/internal/store/storecopy"
)

func (n *node) openStore(ctx context.Context) (err error) {
	past, err := n.recallStore()
	if err != nil {
		return err
	}
	n.store, err = OpenStore(ctx, past.address)
	if err != nil {
		return err
	}
	if single, ok := n.store.(store.SingleNode); ok {
		n.filters = cache.Filter(single, int64(n.settings.FilterSize), n.log)
		n.movable = storecopy.NewMovable(n.filters)
		n.store = n.movable
	}
	n.closers = append(n.closers, func(context.Context) error { return n.store.Close() })
	if err := store.CheckServable(ctx, n.store); err != nil {
		return err
	}
	n.warnOfUnsafeSettings(ctx, n.store)
	if err := storecopy.CheckNotMoved(ctx, n.store); err != nil {
		return err
	}
	if err := storecopy.CheckWhole(ctx, n.store); err != nil {
		return err
	}
	if err := past.checkAgainst(ctx, n.store); err != nil {
		return err
	}
	if n.secret, err = codes.LoadSecret(ctx, n.store); err != nil {
		return err
	}
	n.keys = codes.NewKeys(n.secret)
	return n.guardCounter(ctx, past)
}

// start makes the services, once the store is open and the site is known.
func (n *node) start(ctx context.Context) error {
	for _, step := range []func(context.Context) error{
		n.startSharing, n.startGuards, n.startAccounts, n.startSignOn, n.startAdmin, n.startOutbox, n.startClicks,
		n.startVisits, n.startLinks, n.refuseHiddenLinks, n.startStats, n.startJobs, n.startCampaigns, n.startWebhooks,
		n.followOthers, n.keepFormat, n.startErasing, n.scheduleBackups, n.startMoving, n.paceCollector,
		n.logHiddenFiles,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) startGuards(ctx context.Context) (err error) {
	s := n.settings
	if n.proxies, err = clientip.ParseProxies(s.TrustedProxies); err != nil {
		return err
	}
	n.bans, n.hasher = banlist.NewBans(n.store), password.NewHasher()
	n.limits = ratelimit.NewLimits(s.Rates, n.secret.Derive("limits"), n.sharedLimiter, n.now)
	n.onClose(n.limits.Close)
	n.forms = once.NewResults(n.store, n.now)
	n.every(10*time.Minute, "trimming the results of forms", n.forms.Trim)
	return n.feed.Follow(ctx, changelog.Bans, n.bans.Refresh)
}

func (n *node) startAccounts(ctx context.Context) (err error) {
	n.audit = audit.NewLog(n.store, n.log, n.now)
	n.accounts, err = accounts.Open(ctx, accounts.Config{
		Records: n.store, Feed: n.feed, Audit: n.audit, Limits: n.limits, Hasher: n.hasher, DashboardURL: n.dashboardURL,
		AdminKey: n.settings.AdminKey, AllowAnonymous: n.settings.AllowAnonymous, NoPasswords: n.settings.SignOn.Only,
		SealKey: n.secret.Derive("sealed keys"), CutOff: n.cutOff, Now: n.now,
	})
	if err != nil {
		return err
	}
	holder := func(owner link.Owner) link.Owner { return n.accounts.Holder(owner).ID }
	n.bans.SetHolder(holder)
	n.accounts.OnChange(func() { n.bans.SetHolder(holder) })
	if n.settings.AdminKey != "" && !n.accounts.Administers(n.settings.AdminKey) {
		n.log.Warn("--admin-key does not work, since the links of the user admin have been handed over; use another admin's key")
	}
	n.atClose("saving when keys were used", n.accounts.SaveUses)
	n.every(time.Minute, "saving when keys were used", n.accounts.SaveUses)
	return nil
}

func (n *node) startSignOn(context.Context) (err error) {
	if n.settings.SignOn.Issuer == "" {
		return nil
	}
	n.signOn, err = signon.New(signon.Config{
		Options: n.settings.SignOn, DashboardURL: n.dashboardURL, Key: n.secret.Derive("sign-on"), Log: n.log, Now: n.now,
	})
	return err
}

func (n *node) startAdmin(ctx context.Context) error {
	schemes, err := link.NewSchemes(n.settings.Schemes)
	if err != nil {
		return err
	}
	n.schemes = schemes
	n.reports = abuse.NewReports(n.store, n.site, n.now)
	n.abuse = abuse.New(abuse.Config{
		Store: n.store, Keys: n.keys, Feed: n.feed, Site: n.site, Schemes: schemes, Accounts: n.accounts,
		Banned: n.bans, Audit: n.audit, Reports: n.reports, Now: n.now,
	})
	n.domains = domains.New(domains.Config{
		Store: n.store, Feed: n.feed, Site: n.site, Schemes: schemes, Bans: n.bans, Accounts: n.accounts,
		Audit: n.audit, Now: n.now,
	})
	if err := n.feed.Follow(ctx, changelog.Domains, n.domains.RefreshDomains); err != nil {
		return err
	}
	if domain, _ := n.site.Lookup(n.site.HostOf("")); domain != "" {
		return fmt.Errorf("--base-url: %s is one of the further domains, and would hide the links of the default one", domain)
	}
	n.every(time.Hour, "trimming the audit log", n.audit.Trim)
	n.every(time.Hour, "trimming the reports", n.reports.Trim)
	return nil
}

func (n *node) startClicks(ctx context.Context) error {
	keys, err := n.startDays(ctx)
	if err != nil {
		return err
	}
	var reserve int64
	if n.store.Exclusive() {
		reserve = 64 << 20 // SQLite needs room to take the clicks in.
	}
	n.clicks, err = clicks.Start(clicks.Config{
		Folder: journalPath(n.settings.Data), JournalSize: int64(n.settings.JournalSize), DiskReserve: reserve,
		Counts: n.store, Singles: n.singleClicks(), Keys: keys, Log: n.log, Now: n.now,
		Links: &clicks.Links{GetMany: n.store.GetMany, RestoredAt: n.guard.RestoredAt},
	})
	if err == nil {
		n.closers = append(n.closers, n.clicks.Close)
	}
	return err
}

func (n *node) startVisits(ctx context.Context) error {
	size, _ := n.cacheShares()
	n.cache = cache.NewLinks(size, n.loadLink)
	n.onClose(n.cache.Close)
	notFound, err := n.notFoundURL()
	if err != nil {
		return err
	}
	home, err := n.settings.homeURL()
	if err != nil {
		return err
	}
	classifier, err := visitor.NewClassifier(n.settings.GeoIP)
	if err != nil {
		return fmt.Errorf("--geoip: %w", err)
	}
	n.visits = visits.New(visits.Config{
		Site: n.site, Cache: n.cache, Store: n.store, Clicks: n.clicks, HomeURL: home,
		NotFoundURL: notFound, Landing: n.domains.Landing, Files: n.siteFiles,
		Classifier: classifier, Proxies: n.proxies, CountryHeader: http.CanonicalHeaderKey(n.settings.CountryHeader),
		Bans: n.bans, Limits: n.limits, Hasher: n.hasher, Reports: n.reports, Forms: n.forms,
		SliceKey: n.secret.Derive("slices"),
		Mistyped: n.settings.Mistyped(n.secret), Log: n.log, Now: n.now,
	})
	return n.feed.Follow(ctx, changelog.Links, n.cache.Refresh)
}

func (n *node) startJobs(context.Context) (err error) {
	if n.jobs, err = jobs.NewManager(filepath.Join(n.settings.Data, "jobs"), n.store, n.links, n.accounts, n.log, n.now); err != nil {
		return err
	}
	n.onClose(n.jobs.Close)
	n.every(time.Hour, "removing old files", n.jobs.Expire)
	return nil
}

func (n *node) startStats(context.Context) error {
	n.stats = &stats.Service{Store: n.store, Links: n.links, Accounts: n.accounts, Now: n.now}
	n.every(time.Hour, "merging old statistics", n.stats.MergeOld)
	return nil
}

func (n *node) startLinks(ctx context.Context) error {
	s := n.settings
	codes, err := codes.New(s.Options, codes.Parts{
		Secret: n.secret, Records: n.store, Leaser: n.sharedLeaser(n.guard), Guard: n.guard, Now: n.guard.Clock(),
	})
	if err != nil {
		return err
	}
	n.atClose("handing back unused codes", codes.Close)
	_, memoSize := n.cacheShares()
	memos := cache.NewReuse(memoSize, s.ReuseWindow, n.now)
	n.onClose(memos.Close)
	n.links, err = links.New(ctx, links.Config{
		Rules: links.Rules{
			Schemes: n.schemes, Redirect: s.Redirect, Reuse: s.Reuse, Mutable: s.MutableLinks,
			Countries: s.GeoIP != "" || s.CountryHeader != "",
		},
		Store: n.store, Secret: n.secret, Codes: codes, Cache: n.cache, Memos: n.sharedMemos(memos), Files: n.siteFiles,
		Feed: n.feed, Bans: n.bans, Limits: n.limits, Hasher: n.hasher, Audit: n.audit, APIPaths: s.compatPaths(),
		Site: n.site, Domains: n.domains, Accounts: n.accounts, Erasers: n.erasers(), Outbox: n.outbox,
		AfterErasing: n.afterErasing, Log: n.log, Now: n.now,
	})
	if err == nil {
		n.onClose(n.links.Close)
	}
	return err
}
