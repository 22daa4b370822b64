package link

import (
	"encoding/json"
	"time"
)

// MaxBatch is the most links that one call may make.
const MaxBatch = 1000

// Request is a new link as someone asks for it.
type Request struct {
	LongURL        string    `json:"longURL" doc:"The destination, up to 32 KiB." example:"https://example.com/a/long/path"`
	Alias          string    `json:"alias,omitempty" doc:"A code of your own choosing."`
	Domain         string    `json:"domain,omitempty" doc:"A short domain other than the default."`
	Channel        string    `json:"channel,omitempty" maxLength:"64" doc:"Where the link is sent, such as sms. A destination has one link for each channel."`
	Title          string    `json:"title,omitempty" maxLength:"500"`
	Tags           []string  `json:"tags,omitempty" maxItems:"20"`
	Redirect       int       `json:"redirect,omitempty" enum:"301,302,307,308" doc:"The status that visitors get."`
	ForwardQuery   bool      `json:"forwardQuery,omitempty" doc:"Append the visit's query to the destination's."`
	ExpiresAt      time.Time `json:"expiresAt,omitzero" required:"false" doc:"When the link stops."`
	MaxVisits      int64     `json:"maxVisits,omitempty" doc:"How many people get through."`
	VisitRate      string    `json:"visitRate,omitempty" doc:"The most visits in a second, minute or hour, such as 100/s."`
	Password       string    `json:"password,omitempty" maxLength:"256" doc:"What visitors must type first."`
	Secret         bool      `json:"secret,omitempty" doc:"Use a random code of 16 characters, which cannot be guessed."`
	Reuse          *bool     `json:"reuse,omitempty" doc:"false: always make a new link."`
	IdempotencyKey string    `json:"idempotencyKey,omitempty" maxLength:"255" doc:"Sent again by the same owner, it returns the same link."`
}

// Edit is a change to a link. Fields that are left out stay as they are.
type Edit struct {
	LongURL   *string             `json:"longURL,omitempty" doc:"Needs --mutable-links."`
	Title     Optional[string]    `json:"title,omitzero" required:"false"`
	Tags      Optional[[]string]  `json:"tags,omitzero" required:"false"`
	Disabled  *bool               `json:"disabled,omitempty"`
	Redirect  *int                `json:"redirect,omitempty" doc:"301, 302, 307 or 308."`
	ExpiresAt Optional[time.Time] `json:"expiresAt,omitzero" required:"false"`
	MaxVisits Optional[int64]     `json:"maxVisits,omitzero" required:"false" doc:"Visits that were let through under an earlier limit count towards this one."`
	VisitRate Optional[string]    `json:"visitRate,omitzero" required:"false"`
	Password  Optional[string]    `json:"password,omitzero" required:"false"`
}

// Optional is a field of an Edit that can be left out, set, or cleared by null.
type Optional[T any] struct {
	Set   bool
	Value T
}

// Some returns an Optional that is set.
func Some[T any](value T) Optional[T] { return Optional[T]{Set: true, Value: value} }

// IsZero reports whether the field is left out.
func (o Optional[T]) IsZero() bool { return !o.Set }

// MarshalJSON implements json.Marshaler.
func (o Optional[T]) MarshalJSON() ([]byte, error) { return json.Marshal(o.Value) }

// UnmarshalJSON implements json.Unmarshaler.
func (o *Optional[T]) UnmarshalJSON(data []byte) error {
	o.Set = true
	return json.Unmarshal(data, &o.Value)
}

// View is a link as its owner sees it.
type View struct {
	Code           string    `json:"code"`
	ShortURL       string    `json:"shortURL"`
	LongURL        string    `json:"longURL" doc:"Empty once the link is deleted."`
	Domain         string    `json:"domain,omitempty" doc:"Left out for the default domain."`
	Channel        string    `json:"channel,omitempty"`
	Title          string    `json:"title,omitempty"`
	Tags           []string  `json:"tags" nullable:"false"`
	Redirect       int       `json:"redirect"`
	ForwardQuery   bool      `json:"forwardQuery"`
	ExpiresAt      time.Time `json:"expiresAt,omitzero" required:"false"`
	MaxVisits      int64     `json:"maxVisits,omitempty"`
	VisitRate      string    `json:"visitRate,omitempty"`
	HasPassword    bool      `json:"hasPassword"`
	Owner          string    `json:"owner"`
	CreatedAt      time.Time `json:"createdAt"`
	Status         Status    `json:"status" enum:"active,disabled,banned,expired,used-up,deleted"`
	Clicks         int64     `json:"clicks" doc:"Visits by people."`
	Bots           int64     `json:"bots" doc:"Visits by previews, crawlers and programs."`
	ImportedClicks int64     `json:"importedClicks" doc:"A total brought from elsewhere, which is in no series or breakdown."`
}

// Ref returns the link that v shows.
func (v *View) Ref() Ref { return Ref{Domain: v.Domain, Code: v.Code} }

// Page is a part of a list of links, newest first.
type Page struct {
	Links []View `json:"links" nullable:"false"`
	Next  string `json:"next,omitempty" doc:"The cursor of the next page. A filtered page can be short, or empty, and still have one."`
}

// Filter narrows a list of links. Empty fields match every link.
type Filter struct {
	Search  string `query:"q" maxLength:"500" doc:"Words to find in the code, destination, title, tags or channel, in any case."`
	Tag     string `query:"tag"`
	Channel string `query:"channel"`
	LongURL string `query:"longURL" doc:"A whole destination."`
	Status  Status `query:"status" enum:"active,disabled,banned,expired,used-up,deleted"`
}
