package link

import (
	"cmp"
	"time"
)

// Format is the version of the stored format that this program writes.
const Format = 3

// Options are the fields that are only ever read together with their link.
// Their JSON form is part of the stored format, and leaves out what is not set.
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
	// ImportedFirstClick and ImportedLastClick are the times of those clicks, if the file had them.
	ImportedFirstClick time.Time `json:"importedFirst,omitzero"`
	ImportedLastClick  time.Time `json:"importedLast,omitzero"`

	// Campaign is fixed when the link is made.
	Campaign   string   `json:"campaign,omitempty"`
	ExternalID string   `json:"id,omitempty"`
	Metadata   Metadata `json:"metadata,omitempty"`

	// Maker is set on a link that is stored under another owner than who made it, as a team's is.
	Maker Owner `json:"maker,omitempty"`
	// Repointed has an entry for each destination that someone other than the maker has set.
	Repointed []Repointing `json:"repointed,omitempty"`

	// Routing is nil on most links, which then pay nothing for it.
	Routing *Routing `json:"routing,omitempty"`

	// EditedAt is kept only on a link that expires, for --erase-expired-after.
	EditedAt time.Time `json:"edited,omitzero"`
	// Replaced names the replacement of a prefix that made the destination, if
	// that would match it again.
	Replaced string `json:"replaced,omitempty"`
	// Editable lets the destinations change. It is fixed when the link is made.
	Editable bool `json:"editable,omitempty"`
	// Erased is set on a deleted link whose traces have been removed too.
	Erased bool `json:"erased,omitempty"`
	// Origin is a keyed hash of the fields that the link was made with, by which a repeated
	// request is told from another. It is set by the link's first change.
	Origin int64 `json:"origin,omitempty"`
}

// Limited reports whether some visits are turned away, in which case browsers
// must not remember the redirect.
func (o *Options) Limited() bool {
	return !o.ExpiresAt.IsZero() || o.MaxVisits > 0 || !o.VisitRate.IsZero() || o.PasswordHash != ""
}

// routed reports whether the link's answer can differ between visitors or change
// later, in which case too browsers must not remember it.
func (o *Options) routed() bool { return o.Routing != nil || o.Editable }

// CanRepoint reports whether the owner can change the destinations, on any server.
func (o *Options) CanRepoint() bool { return o.Editable || o.Campaign != "" }

// Hidden reports whether the destination is kept from all who are not let through.
func (o *Options) Hidden() bool { return o.MaxVisits > 0 || o.PasswordHash != "" }

// RedirectStatus returns the HTTP status that visitors get.
func (o *Options) RedirectStatus() int {
	if o.Redirect == 0 {
		return 302
	}
	return o.Redirect
}

// FirstClick returns the time of the link's first click, given that of the first which was counted here.
func (o *Options) FirstClick(counted time.Time) time.Time {
	return cmp.Or(o.ImportedFirstClick, counted)
}

// LastClick returns the time of its last click, given that of the last which was counted here.
func (o *Options) LastClick(counted time.Time) time.Time { return cmp.Or(counted, o.ImportedLastClick) }

// StoredMark returns text that the encoded options of every link with this status hold, or "" if there is none.
func (s Status) StoredMark() string {
	return map[Status]string{
		StatusDeleted: `"deleted":`, StatusDisabled: `"disabled":`, StatusScheduled: `"starts":`,
		StatusExpired: `"expires":`, StatusUsedUp: `"max":`,
	}[s]
}
