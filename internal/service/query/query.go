// Package query lists, filters, searches and counts links.
package query

import (
	"duan/internal/link"
	"duan/internal/node/codes"
	"duan/internal/service/accounts"
	"duan/internal/service/links"
	"duan/internal/store"
)

// Config is what a Service is made from.
type Config struct {
	Links    *links.Service
	Store    store.Store
	Accounts *accounts.Accounts
	Site     *link.Site
	Secret   codes.Secret
}

// Service reads the links that match a filter. It is safe for concurrent use.
type Service struct {
	links    *links.Service
	store    store.Store
	accounts *accounts.Accounts
	site     *link.Site
	cursors  cursors
}

// New returns a Service.
func New(c Config) (*Service, error) {
	cursors, err := newCursors(c.Secret)
	if err != nil {
		return nil, err
	}
	return &Service{links: c.Links, store: c.Store, accounts: c.Accounts, site: c.Site, cursors: cursors}, nil
}
