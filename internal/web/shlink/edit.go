package shlink

import (
	"context"
	"strconv"
	"time"

	"duan/internal/link"
)

// settings are the members that making and editing a link share. null clears one.
type settings struct {
	LongURL      *string                 `json:"longUrl"`
	Domain       link.Optional[string]   `json:"domain"`
	Title        link.Optional[string]   `json:"title"`
	Tags         link.Optional[[]string] `json:"tags"`
	Crawlable    *bool                   `json:"crawlable"`
	ForwardQuery *bool                   `json:"forwardQuery"`
	ValidSince   link.Optional[string]   `json:"validSince"`
	ValidUntil   link.Optional[string]   `json:"validUntil"`
	MaxVisits    link.Optional[*int64]   `json:"maxVisits"`
}

// editOf returns all of the settings but the domain, for a link that has some tags already.
func (a *API) editOf(s *settings, tags []string) (edit link.Edit, err error) {
	if s.Crawlable != nil && *s.Crawlable != a.crawlable {
		return edit, errCrawlable.New(strconv.FormatBool(a.crawlable)).In("crawlable")
	}
	edit = link.Edit{LongURL: s.LongURL, Title: s.Title, Tags: s.Tags, ForwardQuery: s.ForwardQuery}
	edit.Title.Value = tidyTitle(s.Title.Value)
	edit.Tags.Value = foldTags(s.Tags.Value, tags)
	edit.MaxVisits.Set = s.MaxVisits.Set
	if limit := s.MaxVisits.Value; limit != nil {
		if *limit < 1 { // duan would read 0 as no limit
			return edit, badValue("maxVisits", "1 or more, or null")
		}
		edit.MaxVisits.Value = *limit
	}
	if edit.StartsAt, err = optionalTime("validSince", s.ValidSince); err != nil {
		return edit, err
	}
	edit.ExpiresAt, err = optionalTime("validUntil", s.ValidUntil)
	return edit, err
}

func optionalTime(field string, sent link.Optional[string]) (link.Optional[time.Time], error) {
	if sent.Value == "" {
		return link.Optional[time.Time]{Set: sent.Set}, nil
	}
	at, err := readTime(field, sent.Value)
	return link.Some(at), err
}

func (a *API) editShortURL(ctx context.Context, c *call) error {
	view, err := a.findLink(ctx, c)
	if err != nil {
		return err
	}
	body, err := readBody[settings](c)
	if err != nil {
		return err
	}
	// Shlink's form sends the link's domain back with the rest.
	domain, err := a.domain(body.Domain.Value)
	if err != nil || body.Domain.Value != "" && domain != view.Domain {
		return errDomainFixed.New().In("domain")
	}
	edit, err := a.editOf(&body, view.Tags)
	if err != nil {
		return err
	}
	keepFraction(&edit.StartsAt, view.StartsAt)
	keepFraction(&edit.ExpiresAt, view.ExpiresAt)
	view, err = a.services.Links.Edit(ctx, c.actor, view.Ref(), edit)
	if err != nil {
		return err
	}
	return answer(c, a.show(view))
}

// keepFraction leaves a time alone that has come back as it was shown, in whole seconds.
func keepFraction(sent *link.Optional[time.Time], stored time.Time) {
	if !stored.IsZero() && sent.Value.Equal(stored.Truncate(time.Second)) {
		*sent = link.Optional[time.Time]{}
	}
}
