package server

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"duan/internal/service/conversions"

	"duan/internal/files/jobs"
	"duan/internal/node/cache"
	"duan/internal/node/changelog"
	"duan/internal/node/codes"
	"duan/internal/node/redis"
	"duan/internal/service/batch"
	"duan/internal/service/labels"
	"duan/internal/service/links"
	"duan/internal/service/query"
	"duan/internal/service/transfer"
)

// linking is the services that make, change and erase links.
type linking struct {
	links       *links.Service
	query       *query.Service
	transfer    *transfer.Service
	batch       *batch.Service
	conversions *conversions.Service
	jobs        *jobs.Manager
}

func startLinking(ctx context.Context, b base, access *access, admin *admin, events *events) (*linking, error) {
	s, l := b.settings, new(linking)
	generator, err := startCodes(b)
	if err != nil {
		return nil, err
	}
	tracker := labels.Track(b.store, b.feed)
	b.onClose(tracker.Stop)
	if err := b.feed.Follow(ctx, changelog.Labels, tracker.Refresh); err != nil {
		return nil, err
	}
	l.links, err = links.New(ctx, links.Config{
		Rules: links.Rules{
			Schemes: b.site.schemes, Redirect: s.Redirect, Reuse: s.Reuse, Mutable: s.MutableLinks,
		},
		Store: tracker, Secret: b.secret, Codes: generator, Cache: b.cache, Memos: startMemos(b), Files: b.site.files,
		Feed: b.feed, Bans: access.bans, Limits: access.limits, Hasher: access.hasher, Audit: access.audit,
		Site: b.site.Site, APIPaths: s.compatPaths(), Domains: admin.domains, Accounts: access.accounts,
		Outbox: events.outbox, Log: b.log, Now: b.now,
	})
	if err != nil {
		return nil, err
	}
	b.onClose(l.links.Close)
	if err := l.refuseHiddenLinks(ctx); err != nil {
		return nil, err
	}
	l.query, err = query.New(query.Config{
		Links: l.links, Store: b.store, Accounts: access.accounts, Site: b.site.Site, Secret: b.secret, Now: b.now,
	})
	if err != nil {
		return nil, err
	}
	l.transfer = transfer.New(transfer.Config{
		Links: l.links, Query: l.query, Store: b.store, Accounts: access.accounts, Site: b.site.Site,
		Bans: access.bans, Audit: access.audit,
	})
	if l.conversions, err = startConversions(b, access, events); err != nil {
		return nil, err
	}
	folder := filepath.Join(s.Data, "jobs")
	l.jobs, err = jobs.NewManager(folder, b.store, l.links, l.query, l.transfer, l.conversions, access.accounts, b.log, b.now)
	if err != nil {
		return nil, err
	}
	b.onClose(l.jobs.Close)
	b.every(time.Hour, "removing old files", l.jobs.Expire)
	l.batch, err = batch.New(batch.Config{
		Links: l.links, Query: l.query, Store: b.store, Accounts: access.accounts, Site: b.site.Site,
		Bans: access.bans, Audit: access.audit, Hasher: access.hasher, Secret: b.secret, Log: b.log, Now: b.now,
		Erasers: l.erasers(b, admin, events), EraseCustomer: l.conversions.EraseCustomer,
		SweepTags: tracker.Sweep, AfterErasing: l.afterErasing(b),
	})
	if err != nil {
		return nil, err
	}
	l.jobs.Batch = l.batch
	l.startErasing(b, admin)
	return l, nil
}

func startCodes(b base) (codes.Generator, error) {
	parts := codes.Parts{Secret: b.secret, Records: b.store, Leaser: b.guard, Guard: b.guard, Now: b.guard.Clock()}
	if b.settings.Counter == "redis" {
		parts.Leaser = &redis.Counter{Redis: b.redis, Store: b.guard, Stripe: b.settings.OwnStripe()}
	}
	generator, err := codes.New(b.settings.Options, parts)
	if err == nil {
		b.tryOnClose("handing back unused codes", generator.Close)
	}
	return generator, err
}

// startMemos returns the memory of recent requests, for reusing their links.
func startMemos(b base) links.Memos {
	_, size := b.settings.cacheShares()
	local := cache.NewReuse(size, b.settings.ReuseWindow, b.now)
	b.onClose(local.Close)
	if b.redis == nil {
		return local
	}
	return &redis.Memos{Redis: b.redis, Local: local, Window: b.settings.ReuseWindow}
}

// refuseHiddenLinks keeps --compat from taking a working link away from its visitors.
func (l *linking) refuseHiddenLinks(ctx context.Context) error {
	hidden, err := l.links.HiddenByAPI(ctx)
	if err != nil {
		return fmt.Errorf("--compat: looking for links at its paths: %w", err)
	}
	if hidden != "" {
		return fmt.Errorf("--compat would hide the link %s; start without it, and disable that link first", hidden)
	}
	return nil
}

// erasers lists everything outside the links that keeps a link's destination, id or
// description. Whatever starts to keep those needs a line here.
func (l *linking) erasers(b base, admin *admin, events *events) []batch.Eraser {
	erasers := []batch.Eraser{admin.reports.Erase, events.clickEraser.Note, l.jobs.Erase, l.conversions.EraseLinks}
	if b.redisLinks != nil {
		erasers = append(erasers, b.redisLinks.Erase)
	}
	return erasers
}

// afterErasing returns what clears this node's disk before an erasure is answered. What that
// cannot do at once, the chores of startErasing do, and they report any failure.
func (l *linking) afterErasing(b base) func(context.Context) {
	return func(ctx context.Context) {
		b.scrubbed.Store(false)
		_ = b.scrub(ctx)
		_ = l.jobs.RemoveErased(ctx)
	}
}

func (l *linking) startErasing(b base, admin *admin) {
	b.every(time.Second, "removing files that hold erased links", l.jobs.RemoveErased)
	b.every(5*time.Second, "clearing erased links from SQLite's files", b.scrub)
	b.every(time.Hour, "trimming the records of edits", l.batch.TrimRuns)
	if b.settings.EraseExpiredAfter == 0 {
		return
	}
	retention := batch.Retention{After: time.Duration(b.settings.EraseExpiredAfter), Reported: admin.reports.Reported}
	b.every(time.Second, "erasing expired links", func(ctx context.Context) error {
		return l.batch.EraseExpired(ctx, retention)
	})
}
