// Package query lists, filters, searches and counts links.
//
// A Scan reads links newest first from the one index that narrows a filter most, and tests each
// in Go. Every call reads a bounded number, so a page may be short and still have a cursor.
//
// A database cannot decode destinations or fold case as a search does. It applies a
// store.Prefilter, which never drops a match, to one window of links at a time, and Go confirms
// what is left. So searching needs no index, no memory and no part in a commit.
package query

import (
	"time"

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
	Now      func() time.Time
}

// Service reads the links that match a filter. It is safe for concurrent use.
type Service struct {
	links    *links.Service
	store    store.Store
	accounts *accounts.Accounts
	site     *link.Site
	cursors  cursors
	now      func() time.Time
}

// New returns a Service.
func New(c Config) (*Service, error) {
	cursors, err := newCursors(c.Secret)
	if err != nil {
		return nil, err
	}
	return &Service{links: c.Links, store: c.Store, accounts: c.Accounts, site: c.Site, cursors: cursors, now: c.Now}, nil
}
