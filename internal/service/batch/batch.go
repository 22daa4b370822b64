// Package batch edits and erases all the links that match a filter.
package batch

import (
	"context"
	"log/slog"
	"time"

	"duan/internal/lib/password"
	"duan/internal/lib/seal"
	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/codes"
	"duan/internal/service/accounts"
	"duan/internal/service/links"
	"duan/internal/service/query"
	"duan/internal/store"
	"duan/internal/store/audit"
)

// Config is what a Service is made from.
type Config struct {
	Links    *links.Service
	Query    *query.Service
	Store    store.Store
	Accounts *accounts.Accounts
	Site     *link.Site
	Bans     *banlist.Bans
	Audit    *audit.Log
	Hasher   *password.Hasher
	Log      *slog.Logger
	Now      func() time.Time
	Secret   codes.Secret
	// Erasers reach what else is kept of links that are erased.
	Erasers []Eraser
	// SweepTags removes some records of tags that no link has. It returns where to go on, or "" at the end.
	SweepTags func(ctx context.Context, cursor string) (next string, err error)
	// AfterErasing, if set, is called once a page of an erasure has made its last write.
	AfterErasing func(context.Context)
}

// Service edits and erases many links, a page for each call. It is safe for concurrent use.
type Service struct {
	links    *links.Service
	query    *query.Service
	store    store.Store
	accounts *accounts.Accounts
	site     *link.Site
	bans     *banlist.Bans
	audit    *audit.Log
	hasher   *password.Hasher
	log      *slog.Logger
	now      func() time.Time
	erasers  []Eraser
	sweep    func(ctx context.Context, cursor string) (next string, err error)
	erased   func(context.Context)
	cursors  seal.Sealer
	turns    *runTurns
}

// New returns a Service.
func New(c Config) (*Service, error) {
	cursors, err := seal.New(c.Secret.Derive("cursor"))
	if err != nil {
		return nil, err
	}
	return &Service{
		links:    c.Links,
		query:    c.Query,
		store:    c.Store,
		accounts: c.Accounts,
		site:     c.Site,
		bans:     c.Bans,
		audit:    c.Audit,
		hasher:   c.Hasher,
		log:      c.Log,
		now:      c.Now,
		erasers:  c.Erasers,
		sweep:    c.SweepTags,
		erased:   c.AfterErasing,
		cursors:  cursors,
		turns:    newRunTurns(),
	}, nil
}
