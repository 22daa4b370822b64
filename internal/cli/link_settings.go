package cli

import (
	"time"

	"duan/internal/link"
)

// settingFlags are link.Settings as flags of `duan shorten`.
type settingFlags struct {
	Title        string   `help:"A title, for your own use."`
	Tags         []string `aliases:"tag" placeholder:"TAG" help:"Tags, separated by commas."`
	Redirect     int      `placeholder:"STATUS" help:"301, 302, 307 or 308."`
	ForwardQuery bool     `help:"Append each visit's query to the destination."`
	ExpiresAt    string   `aliases:"expires" placeholder:"WHEN" help:"When the link stops: a length such as 7d or 12h, a date (at its end), or a time."`
	MaxVisits    int64    `placeholder:"N" help:"How many people get through."`
	VisitRate    string   `placeholder:"RATE" help:"The most visits, such as 100/s."`
	ExternalID   string   `name:"external-id" placeholder:"ID" help:"Your own id, such as a customer's number."`
	Metadata     []string `sep:"none" placeholder:"NAME=TEXT" help:"A text of your own. Repeat it for several."`

	Routing routingFlags `embed:""`
}

func (f *settingFlags) settings() (link.Settings, error) {
	expiresAt, err := link.ParseExpiry(f.ExpiresAt, time.Now())
	if err != nil {
		return link.Settings{}, err
	}
	metadata, err := link.ParseMetadata(f.Metadata)
	if err != nil {
		return link.Settings{}, err
	}
	settings := link.Settings{
		Title:        f.Title,
		Tags:         f.Tags,
		Redirect:     f.Redirect,
		ForwardQuery: f.ForwardQuery,
		ExpiresAt:    expiresAt,
		MaxVisits:    f.MaxVisits,
		VisitRate:    f.VisitRate,
		ExternalID:   f.ExternalID,
		Metadata:     metadata,
	}
	err = f.Routing.setIn(&settings)
	return settings, err
}

// changeFlags are link.Settings as flags of `duan edit`. Those left out are nil.
type changeFlags struct {
	Title        *string   `help:"A new title; empty to remove it."`
	Tags         *[]string `placeholder:"TAG" help:"New tags, in place of the old; empty to remove them."`
	Redirect     *int      `placeholder:"STATUS" help:"301, 302, 307 or 308."`
	ForwardQuery *bool     `negatable:"" help:"Append each visit's query to the destination."`
	ExpiresAt    *string   `aliases:"expires" placeholder:"WHEN" help:"A length such as 7d, a date, a time, or never."`
	MaxVisits    *int64    `placeholder:"N" help:"How many people get through; 0 for no limit."`
	VisitRate    *string   `placeholder:"RATE" help:"The most visits, such as 100/s; or none."`
	ExternalID   *string   `name:"set-external-id" placeholder:"ID" help:"Your own id; empty to remove it."`
	Metadata     []string  `sep:"none" placeholder:"NAME=TEXT" help:"New metadata, in place of the old. Repeat it for several; empty to remove all."`

	Routing routingFlags `embed:""`
}

func (f *changeFlags) edit() (link.Edit, error) {
	edit := link.Edit{
		Title:        given(f.Title),
		Tags:         given(f.Tags),
		Redirect:     f.Redirect,
		ForwardQuery: f.ForwardQuery,
		MaxVisits:    given(f.MaxVisits),
		VisitRate:    given(f.VisitRate),
		ExternalID:   given(f.ExternalID),
	}
	if err := f.Routing.addTo(&edit); err != nil {
		return link.Edit{}, err
	}
	if f.Metadata != nil {
		metadata, err := link.ParseMetadata(f.Metadata)
		if err != nil {
			return link.Edit{}, err
		}
		edit.Metadata = link.Some(metadata)
	}
	if f.ExpiresAt == nil {
		return edit, nil
	}
	expiresAt, err := link.ParseExpiry(*f.ExpiresAt, time.Now())
	edit.ExpiresAt = link.Some(expiresAt)
	return edit, err
}

func given[T any](flag *T) link.Optional[T] {
	if flag == nil {
		return link.Optional[T]{}
	}
	return link.Some(*flag)
}
