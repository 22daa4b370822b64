// Package link defines a short link, and the rules for its destination, alias and
// settings. It does no I/O.
package link

import "time"

// Owner is the id of a user. Ids are never reused, and 0 is nobody.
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

// Options are the fields that are only ever read together with their link.
// Their JSON form is part of the stored format.
type Options struct {
	Title string   `json:"title,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	// Redirect is the HTTP status. 0 stands for 302, so that a plain link has
	// no options at all.
	Redirect     int       `json:"redirect,omitempty"`
	ForwardQuery bool      `json:"forward,omitempty"`
	ExpiresAt    time.Time `json:"expires,omitzero"`
	MaxVisits    int64     `json:"max,omitempty"`
	VisitRate    Rate      `json:"rate,omitzero"`
	PasswordHash string    `json:"password,omitempty"`
	// Alias is set when a person chose the code.
	Alias    bool `json:"alias,omitempty"`
	Disabled bool `json:"disabled,omitempty"`
	// Deleted links stay in the store, so that their code is never used again.
	Deleted        bool  `json:"deleted,omitempty"`
	ImportedClicks int64 `json:"imported,omitempty"`
}

// IsZero reports whether no option is set.
func (o *Options) IsZero() bool {
	return o.Title == "" && len(o.Tags) == 0 && o.Redirect == 0 && !o.ForwardQuery && !o.Limited() &&
		!o.Alias && !o.Disabled && !o.Deleted && o.ImportedClicks == 0
}

// Limited reports whether some visits are turned away, in which case browsers
// must not remember the redirect.
func (o *Options) Limited() bool {
	return !o.ExpiresAt.IsZero() || o.MaxVisits > 0 || !o.VisitRate.IsZero() || o.PasswordHash != ""
}

// Hidden reports whether the destination is kept from all who are not let through.
func (o *Options) Hidden() bool { return o.MaxVisits > 0 || o.PasswordHash != "" }

// RedirectStatus returns the HTTP status that visitors get.
func (o *Options) RedirectStatus() int {
	if o.Redirect == 0 {
		return 302
	}
	return o.Redirect
}

// Status says whether a link redirects and, if not, why.
type Status string

// The statuses of a link.
const (
	StatusActive   Status = "active"
	StatusDisabled Status = "disabled"
	StatusBanned   Status = "banned"
	StatusExpired  Status = "expired"
	StatusUsedUp   Status = "used-up"
	StatusDeleted  Status = "deleted"
)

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
	case !l.ExpiresAt.IsZero() && !now.Before(l.ExpiresAt):
		return StatusExpired
	case l.MaxVisits > 0 && l.Used >= l.MaxVisits:
		return StatusUsedUp
	}
	return StatusActive
}

// Active reports whether the link redirects, bans aside. It reads the clock only
// if the link can expire.
func (l *Link) Active(now func() time.Time) bool {
	var at time.Time
	if !l.ExpiresAt.IsZero() {
		at = now()
	}
	return l.Status(at, false) == StatusActive
}
