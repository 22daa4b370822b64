package link

import (
	"strings"
	"time"
)

// Sync asks that some customers of a campaign each have a link, and says what it should be like.
type Sync struct {
	Campaign string     `json:"campaign" maxLength:"64"`
	Team     string     `json:"team,omitempty" doc:"The team whose campaign it is."`
	DryRun   bool       `json:"dryRun,omitempty" doc:"Find and compare, and make and change nothing."`
	Update   bool       `json:"update,omitempty" doc:"Change the links that differ. Needs a full key."`
	Links    []SyncLink `json:"links" maxItems:"1000" nullable:"false"`
}

// MaxSyncKeys is the most keys in either list of a SyncLink.
const MaxSyncKeys = 4

// SyncLink says how to find a customer's link, and what it should be like.
// Fields that are left out are not compared.
type SyncLink struct {
	ShortURL string   `json:"shortURL,omitempty" doc:"The link, if it is known. It must be in this campaign and channel."`
	Keys     []string `json:"keys,omitempty" maxItems:"4" doc:"Without shortURL: idempotency keys to find the link by, in this order."`
	NewKeys  []string `json:"newKeys,omitempty" maxItems:"4" doc:"Idempotency keys that lead to the link from now on, unless they are taken. A new link is made under the first."`

	LongURL    string    `json:"longURL"`
	Channel    string    `json:"channel,omitempty"`
	ExternalID string    `json:"externalID,omitempty" doc:"A link that has none does not differ for that, but update gives it this one."`
	Alias      string    `json:"alias,omitempty"`
	Domain     string    `json:"domain,omitempty"`
	Secret     bool      `json:"secret,omitempty"`
	Title      string    `json:"title,omitempty"`
	Tags       []string  `json:"tags,omitempty" doc:"The link keeps its other tags."`
	Metadata   Metadata  `json:"metadata,omitempty" doc:"The link keeps its other names."`
	MaxVisits  int64     `json:"maxVisits,omitempty"`
	ExpiresAt  time.Time `json:"expiresAt,omitzero" required:"false"`
	KeepExpiry bool      `json:"keepExpiry,omitempty" doc:"A link that has an expiry keeps it."`
	Reuse      bool      `json:"reuse,omitempty" doc:"In place of a new link, one with the same fields will do."`
}

// Request returns the request that makes the link.
func (l *SyncLink) Request(s *Sync) Request {
	r := Request{
		LongURL: l.LongURL, Alias: l.Alias, Domain: l.Domain, Channel: l.Channel, Campaign: s.Campaign, Team: s.Team,
		Secret: l.Secret, Reuse: &l.Reuse,
		Settings: Settings{
			Title: l.Title, Tags: l.Tags, ExpiresAt: l.ExpiresAt, MaxVisits: l.MaxVisits,
			ExternalID: l.ExternalID, Metadata: l.Metadata,
		},
	}
	if len(l.NewKeys) > 0 {
		r.IdempotencyKey = l.NewKeys[0]
	}
	return r
}

// Synced is what became of one SyncLink.
type Synced struct {
	ShortURL    string       `json:"shortURL,omitempty"`
	Status      Status       `json:"status,omitempty"`
	Found       bool         `json:"found,omitempty" doc:"The link existed already."`
	Key         int          `json:"key,omitempty" doc:"Which of keys found it, from 1."`
	Differences []Difference `json:"differences,omitempty" doc:"How it differed from what was sent."`
	Changed     bool         `json:"changed,omitempty"`
	Err         error        `json:"-"`
}

// SyncResults has one result for each link of a Sync, in order.
type SyncResults struct {
	// Owner is the Whose.Owner of the campaign's links.
	Owner string
	Links []Synced
}

// Difference is a field in which a link is not as it should be. Long texts are cut short.
type Difference struct {
	Field  string `json:"field"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// RowIDPrefix starts the id that a sheet gives a row that has none, so that
// the row's links for several channels count as one person's.
const RowIDPrefix = "row:"

// IsCustomerID reports whether an external id is set, and is the owner's own.
func IsCustomerID(id string) bool { return id != "" && !strings.HasPrefix(id, RowIDPrefix) }
