package link

import (
	"time"
)

// MaxBatch is the most links that one call may make.
const MaxBatch = 1000

// Request is a new link as someone asks for it.
type Request struct {
	LongURL  string `json:"longURL" doc:"The destination, up to 32 KiB." example:"https://example.com/a/long/path"`
	Alias    string `json:"alias,omitempty" doc:"A code of your own choosing."`
	Domain   string `json:"domain,omitempty" doc:"A short domain other than the default."`
	Channel  string `json:"channel,omitempty" maxLength:"64" doc:"Where the link is sent, such as sms. A destination has one link for each channel."`
	Campaign string `json:"campaign,omitempty" maxLength:"64" doc:"The campaign that the link belongs to, for good. A new campaign gets new links."`
	Team     string `json:"team,omitempty" doc:"The team that gets the link, in which you are an editor. By default, you do, or the key's team."`
	Settings
	Editable       bool   `json:"editable,omitempty" doc:"The link's destinations can be changed later, which its preview says. Such a link is never reused. A link in a campaign is editable without this, and is reused."`
	Password       string `json:"password,omitempty" maxLength:"256" doc:"What visitors must type first."`
	Secret         bool   `json:"secret,omitempty" doc:"Use a random code of 16 characters, which cannot be guessed."`
	Reuse          *bool  `json:"reuse,omitempty" doc:"false: always make a new link."`
	KeepEarlier    bool   `json:"keepEarlier,omitempty" doc:"Under --reuse always, return the link that the same request got before, even if it has since been changed or stopped. Check its status."`
	IdempotencyKey string `json:"idempotencyKey,omitempty" maxLength:"255" doc:"Sent again by the same owner with the same fields, it returns the same link. With other fields, it gets 409."`
}

// View is a link as its owner sees it.
type View struct {
	Code     string `json:"code"`
	ShortURL string `json:"shortURL"`
	LongURL  string `json:"longURL" doc:"Empty once the link is deleted."`
	Domain   string `json:"domain,omitempty" doc:"Left out for the default domain."`
	Channel  string `json:"channel,omitempty"`
	Campaign string `json:"campaign,omitempty"`
	Settings
	// These three hide their namesakes in Settings, since a view has them even
	// when they are not set.
	Tags         []string `json:"tags" nullable:"false"`
	Redirect     int      `json:"redirect"`
	ForwardQuery bool     `json:"forwardQuery"`

	Editable       bool      `json:"editable,omitempty" doc:"The destinations can be changed. That is so in a campaign, and for a link that was made editable."`
	Scheduled      bool      `json:"scheduled,omitempty" doc:"The same as the status scheduled: startsAt has not come."`
	UsedVisits     int64     `json:"usedVisits,omitempty" doc:"How many of maxVisits are spent."`
	HasPassword    bool      `json:"hasPassword"`
	Owner          string    `json:"owner" doc:"The user or team that has the link."`
	RemovedOwnerID Owner     `json:"removedOwnerID,omitempty" doc:"Set if the owner has been removed. Filter by it, since the name may now be another's."`
	Team           string    `json:"team,omitempty" doc:"The owner again, if that is a team."`
	Maker          string    `json:"maker,omitempty" doc:"The user who made the link, if that is not its owner."`
	BannedUser     string    `json:"bannedUser,omitempty" doc:"The user whose ban stops the link, if that is not its owner: its maker, or one who changed a destination."`
	CreatedAt      time.Time `json:"createdAt"`
	Status         Status    `json:"status" enum:"active,scheduled,disabled,banned,expired,used-up,deleted"`
	Disabled       bool      `json:"disabled,omitempty" doc:"It is switched off, also if its status is banned."`
	Clicks         int64     `json:"clicks" doc:"Visits by people."`
	Bots           int64     `json:"bots" doc:"Visits by previews, crawlers and programs."`
	ImportedClicks int64     `json:"importedClicks" doc:"A total brought from elsewhere, which is in no series or breakdown."`
	FirstClickAt   time.Time `json:"firstClickAt,omitzero" doc:"When a person first clicked. Left out until one has."`
	LastClickAt    time.Time `json:"lastClickAt,omitzero" doc:"When a person last clicked. Left out until one has."`
	Sales
}

// Show sets the view's settings.
func (v *View) Show(s Settings) {
	v.Settings = s
	v.Tags = append([]string{}, s.Tags...)
	v.Redirect = s.Redirect
	v.ForwardQuery = s.ForwardQuery
}

// OwnerFilter returns the Whose.Owner that means the link's owner.
func (v View) OwnerFilter() string { return OwnerFilter(v.Owner, v.RemovedOwnerID) }

// Ref returns the link that v shows.
func (v *View) Ref() Ref { return Ref{Domain: v.Domain, Code: v.Code} }

// Page is a part of a list of links, newest first.
type Page struct {
	Links []View `json:"links" nullable:"false"`
	Next  string `json:"next,omitempty" doc:"The cursor of the next page. A filtered page can be short, or empty, and still have one."`
}
