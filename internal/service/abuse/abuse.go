// Package abuse deals with bad links: bans, visitors' reports, and reading the
// audit log. Every method of Service needs an admin's full key, and every act is logged.
package abuse

import (
	"context"
	"time"

	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/changelog"
	"duan/internal/node/codes"
	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/audit"
)

// Config is what a Service is made from.
type Config struct {
	Store    store.Store
	Keys     *codes.Keys
	Feed     *changelog.Feed
	Site     *link.Site
	Schemes  link.Schemes
	Accounts *accounts.Accounts
	Banned   *banlist.Bans
	Audit    *audit.Log
	Reports  *Reports
	Now      func() time.Time
}

// Service is safe for concurrent use.
type Service struct {
	store    store.Store
	keys     *codes.Keys
	feed     *changelog.Feed
	site     *link.Site
	schemes  link.Schemes
	accounts *accounts.Accounts
	banned   *banlist.Bans
	audit    *audit.Log
	reports  *Reports
	now      func() time.Time
}

// New returns a Service.
func New(config Config) *Service {
	return &Service{
		store:    config.Store,
		keys:     config.Keys,
		feed:     config.Feed,
		site:     config.Site,
		schemes:  config.Schemes,
		accounts: config.Accounts,
		banned:   config.Banned,
		audit:    config.Audit,
		reports:  config.Reports,
		now:      config.Now,
	}
}

func (s *Service) note(ctx context.Context, actor accounts.Actor, action, target, detail string) {
	s.audit.Note(ctx, audit.Entry{User: actor.Name, Action: action, Target: target, Detail: detail})
}

// AuditLog returns a page of the audit log.
func (s *Service) AuditLog(ctx context.Context, actor accounts.Actor, cursor string, limit int) (audit.Page, error) {
	if err := actor.MayAdminister(); err != nil {
		return audit.Page{}, err
	}
	return s.audit.Page(ctx, cursor, limit)
}
