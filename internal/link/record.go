package link

import (
	"time"

	"duan/internal/lib/fault"
)

// Record is a link as it is exported and imported: all that restores it.
type Record struct {
	Code     string `json:"code"`
	Domain   string `json:"domain,omitempty" doc:"A link lands on the default domain unless this, or the host of shortURL, is one of the service's. If both name a host that the service lacks, as in an export, the link is refused."`
	ShortURL string `json:"shortURL,omitempty"`
	LongURL  string `json:"longURL"`
	Settings
	Channel      string    `json:"channel,omitempty"`
	Campaign     string    `json:"campaign,omitempty"`
	Editable     bool      `json:"editable,omitempty"`
	Clicks       int64     `json:"clicks,omitempty" doc:"All clicks by people, counted or imported. An import shows them as importedClicks."`
	CreatedAt    time.Time `json:"createdAt,omitzero" required:"false"`
	Owner        string    `json:"owner,omitempty" doc:"An import adds this user, as a member, if there is none. By default, whoever imports."`
	Team         string    `json:"team,omitempty" doc:"The team that has the link, in place of owner. An import adds it if there is none."`
	Maker        string    `json:"maker,omitempty" doc:"The user who made the link, if that is not its owner. An import adds them like an owner."`
	UsedVisits   int64     `json:"usedVisits,omitempty"`
	HasPassword  bool      `json:"hasPassword,omitempty" doc:"Without passwordHash, the link is imported disabled."`
	PasswordHash string    `json:"passwordHash,omitempty" doc:"Argon2id. Exported only to an admin's full key."`
	Disabled     bool      `json:"disabled,omitempty"`
	Banned       bool      `json:"banned,omitempty" doc:"The link is imported disabled."`
	Deleted      bool      `json:"deleted,omitempty"`
	ExactCase    bool      `json:"exactCase" required:"false" doc:"The code is found only in its own case, as generated codes are."`

	FirstClickAt time.Time `json:"firstClickAt,omitzero" required:"false"`
	LastClickAt  time.Time `json:"lastClickAt,omitzero" required:"false"`
}

// Imported is what became of one record.
type Imported struct {
	ShortURL string
	// Unchanged is set if the link was there already.
	Unchanged bool
	// Notes says what could not be carried over as it was.
	Notes []fault.Note
	Err   error
}

// Service is what a client needs to know of the service's settings.
type Service struct {
	BaseURL      string   `json:"baseURL"`
	BasePath     string   `json:"basePath" doc:"The path of baseURL: empty, or like /s."`
	Domains      []string `json:"domains" nullable:"false" doc:"The further domains."`
	Schemes      []string `json:"schemes" nullable:"false"`
	Reuse        string   `json:"reuse" enum:"always,recent,never"`
	MutableLinks bool     `json:"mutableLinks"`
	Countries    bool     `json:"countries" doc:"Whether the server can tell visitors' countries. It always can."`
}
