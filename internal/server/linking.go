package server

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"duan/internal/files/jobs"
	"duan/internal/node/cache"
	"duan/internal/node/codes"
	"duan/internal/node/redis"
	"duan/internal/service/links"
	"duan/internal/store"
)

// linking is the services that make, change and erase links.
type linking struct {
	links *links.Service
	jobs  *jobs.Manager
}

func startLinking(ctx context.Context, b base, access *access, admin *admin, events *events) (*linking, error) {
	s, l := b.settings, new(linking)
	generator, err := startCodes(b)
	if err != nil {
		return nil, err
	}
	l.links, err = links.New(ctx, links.Config{
		Rules: links.Rules{
			Schemes: b.site.schemes, Redirect: s.Redirect, Reuse: s.Reuse, Mutable: s.MutableLinks,
			Countries: s.GeoIP != "" || s.CountryHeader != "",
		},
		Store: b.store, Secret: b.secret, Codes: generator, Cache: b.cache, Memos: startMemos(b), Files: b.site.files,
		Feed: b.feed, Bans: access.bans, Limits: access.limits, Hasher: access.hasher, Audit: access.audit,
		Site: b.site.Site, APIPaths: s.compatPaths(), Domains: admin.domains, Accounts: access.accounts,
		Erasers: l.erasers(b, admin, events), AfterErasing: l.afterErasing(b), Outbox: events.outbox, Log: b.log, Now: b.now,
	})
	if err != nil {
		return nil, err
	}
	b.onClose(l.links.Close)
	if err := l.refuseHiddenLinks(ctx); err != nil {
		return nil, err
	}
	if l.jobs, err = jobs.NewManager(filepath.Join(s.Data, "jobs"), b.store, l.links, access.accounts, b.log, b.now); err != nil {
		return nil, err
	}
	b.onClose(l.jobs.Close)
	b.every(time.Hour, "removing old files", l.jobs.Expire)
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
		b.atClose("handing back unused codes", generator.Close)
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
func (l *linking) erasers(b base, admin *admin, events *events) []links.Eraser {
	// The jobs need the links, and so are made after this list.
	uploads := func(ctx context.Context, rows []*store.Row) error { return l.jobs.Erase(ctx, rows) }
	erasers := []links.Eraser{admin.reports.Erase, events.clickEraser.Note, uploads}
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
	b.every(time.Hour, "trimming the records of edits", l.links.TrimRuns)
	if b.settings.EraseExpiredAfter == 0 {
		return
	}
	retention := links.Retention{After: time.Duration(b.settings.EraseExpiredAfter), Reported: admin.reports.Reported}
	b.every(time.Second, "erasing expired links", func(ctx context.Context) error {
		return l.links.EraseExpired(ctx, retention)
	})
}
