package link

import (
	"cmp"
	"time"

	"duan/internal/lib/fault"
)

// Settings are what an owner chooses for a link, and can read and change later.
// A Request, a View and an exported Record all hold them in this form.
type Settings struct {
	Title        string    `json:"title,omitempty" doc:"Up to 500 characters."`
	Tags         []string  `json:"tags,omitempty" doc:"Up to 20, of up to 64 characters each."`
	Redirect     int       `json:"redirect,omitempty" doc:"The status that visitors get: 301, 302, 307 or 308."`
	ForwardQuery bool      `json:"forwardQuery,omitempty" doc:"Append the visit's query to the destination's."`
	ExpiresAt    time.Time `json:"expiresAt,omitzero" required:"false" doc:"When the link stops."`
	MaxVisits    int64     `json:"maxVisits,omitempty" doc:"How many people get through."`
	VisitRate    string    `json:"visitRate,omitempty" doc:"The most visits in a second, minute or hour, such as 100/s."`
	ExternalID   string    `json:"externalID,omitempty" doc:"Your own id, such as a customer's number. Up to 255 bytes, and not unique."`
	Metadata     Metadata  `json:"metadata,omitempty" doc:"Names and texts of your own, up to 2 KiB in all."`

	Rules         Rules     `json:"rules,omitempty" doc:"Up to 50. The first whose conditions all hold gives the destination; with none, longURL does."`
	FallbackURL   string    `json:"fallbackURL,omitempty" doc:"Where visitors go while the link is not yet started, expired or used up."`
	StartsAt      time.Time `json:"startsAt,omitzero" required:"false" doc:"When the link starts to work."`
	OpenInBrowser bool      `json:"openInBrowser,omitempty" doc:"In an app's built-in browser, explain how to open the link in the phone's own."`
	Card          Card      `json:"card,omitzero" required:"false" doc:"What chats and social networks show of the link."`
	ClickIDParam  string    `json:"clickIDParam,omitempty" doc:"A parameter that is added to web destinations with the click's id, for POST /conversions."`
}

// Edit is a change to a link. Fields that are left out stay as they are.
type Edit struct {
	LongURL  *string          `json:"longURL,omitempty" doc:"Needs an editable link, or --mutable-links."`
	Disabled *bool            `json:"disabled,omitempty"`
	Password Optional[string] `json:"password,omitzero" required:"false"`

	// There is one field for each of Settings.
	Title        Optional[string]    `json:"title,omitzero" required:"false"`
	Tags         Optional[[]string]  `json:"tags,omitzero" required:"false"`
	Redirect     *int                `json:"redirect,omitempty" doc:"301, 302, 307 or 308."`
	ForwardQuery *bool               `json:"forwardQuery,omitempty"`
	ExpiresAt    Optional[time.Time] `json:"expiresAt,omitzero" required:"false"`
	MaxVisits    Optional[int64]     `json:"maxVisits,omitzero" required:"false" doc:"Visits that were let through under an earlier limit count towards this one."`
	VisitRate    Optional[string]    `json:"visitRate,omitzero" required:"false"`
	ExternalID   Optional[string]    `json:"externalID,omitzero" required:"false"`
	Metadata     Optional[Metadata]  `json:"metadata,omitzero" required:"false" doc:"Replaces all of it."`

	Rules         Optional[Rules]     `json:"rules,omitzero" required:"false" doc:"Replaces all of them. Needs an editable link, or --mutable-links."`
	FallbackURL   Optional[string]    `json:"fallbackURL,omitzero" required:"false" doc:"Needs an editable link, or --mutable-links."`
	StartsAt      Optional[time.Time] `json:"startsAt,omitzero" required:"false"`
	OpenInBrowser *bool               `json:"openInBrowser,omitempty"`
	Card          Optional[Card]      `json:"card,omitzero" required:"false" doc:"Replaces all of it. An empty one removes it."`
	ClickIDParam  Optional[string]    `json:"clickIDParam,omitzero" required:"false"`
}

// Settings returns the settings as the link's owner sees them.
func (o *Options) Settings() Settings {
	routing := o.Routes()
	return Settings{
		Title:        o.Title,
		Tags:         o.Tags,
		Redirect:     o.RedirectStatus(),
		ForwardQuery: o.ForwardQuery,
		ExpiresAt:    o.ExpiresAt,
		MaxVisits:    o.MaxVisits,
		VisitRate:    o.VisitRate.String(),
		ExternalID:   o.ExternalID,
		Metadata:     o.Metadata,

		Rules:         routing.Rules,
		FallbackURL:   routing.FallbackURL,
		StartsAt:      routing.StartsAt,
		OpenInBrowser: routing.OpenInBrowser,
		Card:          routing.Card,
		ClickIDParam:  routing.ClickIDParam,
	}
}

// Set checks the settings of a new link, and applies them. If they name no
// redirect, the link gets the usual one, or its temporary twin if it is limited or
// routed. The link must have its destination, password and Editable already, and the
// destinations in s must be clean.
func (l *Link) Set(s Settings, usualRedirect int) error {
	edit := Edit{
		Title:        Some(s.Title),
		Tags:         Some(s.Tags),
		ForwardQuery: &s.ForwardQuery,
		ExpiresAt:    Some(s.ExpiresAt),
		MaxVisits:    Some(s.MaxVisits),
		VisitRate:    Some(s.VisitRate),
		ExternalID:   Some(s.ExternalID),
		Metadata:     Some(s.Metadata),

		Rules:         Some(s.Rules),
		FallbackURL:   Some(s.FallbackURL),
		StartsAt:      Some(s.StartsAt),
		OpenInBrowser: &s.OpenInBrowser,
		Card:          Some(s.Card),
		ClickIDParam:  Some(s.ClickIDParam),
	}
	if err := l.Apply(&edit); err != nil {
		return err
	}
	if l.Limited() || l.routed() {
		usualRedirect = temporary(usualRedirect)
	}
	if err := l.setRedirect(cmp.Or(s.Redirect, usualRedirect)); err != nil {
		return err
	}
	return l.checkTogether()
}

// Apply checks the settings in an edit, and applies them. It leaves the
// destination, the password and Disabled to the caller, who sets those first.
// The caller also cleans the destinations of rules and the fallback.
func (l *Link) Apply(edit *Edit) (err error) {
	if edit.Title.Set {
		if l.Title, err = CleanText("title", edit.Title.Value, MaxTitle); err != nil {
			return err
		}
	}
	if edit.Tags.Set {
		if l.Tags, err = CleanTags(edit.Tags.Value); err != nil {
			return err
		}
	}
	if edit.Redirect != nil {
		if err := l.setRedirect(*edit.Redirect); err != nil {
			return err
		}
	}
	if edit.ForwardQuery != nil {
		l.ForwardQuery = *edit.ForwardQuery
	}
	if edit.ExpiresAt.Set {
		at := edit.ExpiresAt.Value
		if !at.IsZero() && (at.Year() < 1971 || at.Year() > 9000) {
			return errExpiryOutOfRange.New().In("expiresAt")
		}
		l.ExpiresAt = at.UTC().Truncate(time.Microsecond)
	}
	if edit.MaxVisits.Set {
		if edit.MaxVisits.Value < 0 {
			return errNegativeMaxVisits.New().In("maxVisits")
		}
		l.MaxVisits = edit.MaxVisits.Value
	}
	if edit.VisitRate.Set {
		if l.VisitRate, err = ParseRate(edit.VisitRate.Value); err != nil {
			return errBadVisitRate.New(fault.Explain(err)).In("visitRate")
		}
	}
	if edit.ExternalID.Set {
		if l.ExternalID, err = CleanExternalID(edit.ExternalID.Value); err != nil {
			return err
		}
	}
	if edit.Metadata.Set {
		if l.Metadata, err = edit.Metadata.Value.Clean(); err != nil {
			return err
		}
	}
	if err := l.applyRouting(edit); err != nil {
		return err
	}
	return l.checkTogether()
}

func (l *Link) setRedirect(status int) error {
	if !IsRedirect(status) {
		return errBadRedirect.New().In("redirect")
	}
	l.Redirect = status
	if status == 302 {
		l.Redirect = 0
	}
	return nil
}

// temporary returns the status that acts like this one, but is not remembered.
func temporary(status int) int {
	switch status {
	case 301:
		return 302
	case 308:
		return 307
	}
	return status
}

// checkTogether refuses settings that do not go with each other.
func (l *Link) checkTogether() error {
	for destination := range l.Destinations() {
		if l.ForwardQuery && !IsWeb(destination) {
			return errForwardQueryNeedsWeb.New().In("forwardQuery")
		}
	}
	if l.Limited() && IsPermanent(l.Redirect) {
		return errPermanentButLimited.New(l.Redirect).In("redirect")
	}
	if l.routed() && IsPermanent(l.Redirect) {
		return errPermanentButRouted.New(l.Redirect).In("redirect")
	}
	if l.Routing == nil {
		return nil
	}
	return l.checkRouting()
}
