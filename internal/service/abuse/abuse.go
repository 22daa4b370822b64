// Package abuse deals with bad links: bans, visitors' reports, and reading the
// audit log. Every method of Service needs an admin's full key, and every act is logged.
package abuse

import (
	"context"
	"time"

	"duan/internal/link"
	"duan/internal/node/audit"
	"duan/internal/node/banlist"
	"duan/internal/node/changelog"
	"duan/internal/node/codes"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

// Service is safe for concurrent use.
type Service struct {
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

func (s *Service) note(ctx context.Context, actor accounts.Actor, action, target, detail string) {
	s.Audit.Note(ctx, audit.Entry{User: actor.Name, Action: action, Target: target, Detail: detail})
}

// AuditLog returns a page of the audit log.
func (s *Service) AuditLog(ctx context.Context, actor accounts.Actor, cursor string, limit int) (audit.Page, error) {
	if err := actor.MayAdminister(); err != nil {
		return audit.Page{}, err
	}
	return s.Audit.Page(ctx, cursor, limit)
}
