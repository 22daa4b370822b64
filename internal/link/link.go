// Package link defines a short link, and the rules for its destination, alias and
// settings. It does no I/O.
//
// Rules, the fallback, the start, the card and openInBrowser are behind one pointer in Options. It
// is nil on a plain link, whose visit therefore pays one comparison. Copies of a link share it, so
// an edit must replace it. Choosing a rule is a pure function of the rules and a visit's Facts,
// which the dashboard's trial calls too.
package link

import (
	"cmp"
	"time"
)

// Owner is the id of a user or a team. Ids are never reused, and 0 is nobody.
type Owner int64

// Ref names a link. Domain is empty for the default domain, so that the base
// URL can change without touching stored links.
type Ref struct {
	Domain string
	Code   string
}

// Link is a short link as it is kept.
type Link struct {
	Ref
	Options
	LongURL string
	Owner   Owner
	// CreatedAt is in UTC, in whole microseconds.
	CreatedAt time.Time
	Channel   string
	// Used is how many of MaxVisits are spent.
	Used int64
}

// MadeBy returns the user who made the link, whom bans follow.
func (l *Link) MadeBy() Owner { return cmp.Or(l.Maker, l.Owner) }

// Status says whether a link redirects and, if not, why.
type Status string

// The statuses of a link.
const (
	StatusActive    Status = "active"
	StatusScheduled Status = "scheduled"
	StatusDisabled  Status = "disabled"
	StatusBanned    Status = "banned"
	StatusExpired   Status = "expired"
	StatusUsedUp    Status = "used-up"
	StatusDeleted   Status = "deleted"
)

// Statuses lists them all.
var Statuses = []Status{
	StatusActive, StatusScheduled, StatusDisabled, StatusBanned, StatusExpired, StatusUsedUp, StatusDeleted,
}

// Live reports whether a link redirects, or waits only for its start.
func (s Status) Live() bool { return s == StatusActive || s == StatusScheduled }

// Status returns the link's status at now. Bans are kept apart from links, so
// the caller says whether one applies.
func (l *Link) Status(now time.Time, banned bool) Status {
	switch {
	case l.Deleted:
		return StatusDeleted
	case banned:
		return StatusBanned
	case l.Disabled:
		return StatusDisabled
	case l.Scheduled(now):
		return StatusScheduled
	case !l.ExpiresAt.IsZero() && !now.Before(l.ExpiresAt):
		return StatusExpired
	case l.MaxVisits > 0 && l.Used >= l.MaxVisits:
		return StatusUsedUp
	}
	return StatusActive
}

// Active reports whether the link redirects, bans aside. It reads the clock only
// if the link has a start or an expiry.
func (l *Link) Active(now func() time.Time) bool {
	var at time.Time
	if !l.ExpiresAt.IsZero() || l.hasStart() {
		at = now()
	}
	return l.Status(at, false) == StatusActive
}
