package link

import (
	"strings"
	"time"

	"duan/internal/lib/fault"
)

var (
	noteLedToOwnLink = fault.DefineNote1[string]("led-to-own-link",
		"it led to {shortURL:200}, so it has that link's destination")
	noteOwnLinkRestricted = fault.DefineNote("own-link-restricted",
		"the link that it led to is stopped, or has a password or a limit, so it is disabled")
)

// Hop is a link of this service that an imported link points at, whether it is stored or in
// the same file. The service allows no such chain, but the imported code may be in print.
type Hop struct {
	longURL             string
	forwardQuery        bool
	startsAt, expiresAt time.Time
	rules               Rules
	// restricted is set if it turns visitors away in a manner that cannot be passed on.
	restricted bool
}

// Hop returns what the record passes on to a link that points at it.
func (r *Record) Hop() Hop {
	return Hop{
		longURL: strings.Clone(r.LongURL), forwardQuery: r.ForwardQuery,
		startsAt: r.StartsAt, expiresAt: r.ExpiresAt, rules: r.Rules,
		restricted: r.Disabled || r.Banned || r.HasPassword || r.PasswordHash != "" || r.MaxVisits > 0 || r.VisitRate != "",
	}
}

// Skip gives a record that points at shortURL the destination and the limits of that link.
func (r *Record) Skip(shortURL string, next Hop) []fault.Note {
	r.LongURL = next.longURL
	if next.forwardQuery {
		r.LongURL = WithQuery(next.longURL, QueryOf(shortURL))
	}
	r.ForwardQuery = r.ForwardQuery && next.forwardQuery
	if len(r.Rules) == 0 {
		r.Rules = next.rules
	}
	if next.startsAt.After(r.StartsAt) {
		r.StartsAt = next.startsAt
	}
	if !next.expiresAt.IsZero() && (r.ExpiresAt.IsZero() || next.expiresAt.Before(r.ExpiresAt)) {
		r.ExpiresAt = next.expiresAt
	}
	canChange := len(next.rules) > 0 || !next.startsAt.IsZero() || !next.expiresAt.IsZero()
	if canChange && IsPermanent(r.Redirect) {
		r.Redirect = 0
	}
	neverStarts := !r.ExpiresAt.IsZero() && !r.StartsAt.Before(r.ExpiresAt)
	if neverStarts {
		r.StartsAt = time.Time{}
	}
	notes := []fault.Note{noteLedToOwnLink.New(shortURL)}
	if next.restricted || neverStarts {
		r.Disabled = true
		notes = append(notes, noteOwnLinkRestricted.New())
	}
	return notes
}
