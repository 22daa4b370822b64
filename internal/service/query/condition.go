package query

import (
	"slices"

	"duan/internal/link"
	"duan/internal/service/accounts"
)

// condition is one part of a filter, in the form in which links are compared.
type condition struct {
	link.Filter
	words link.SearchWords
	// owners are those of Whose.
	owners accounts.Owners
}

func (s *Service) newCondition(part link.Filter, owners accounts.Owners) (_ condition, err error) {
	if err := part.Clicked.Check(); err != nil {
		return condition{}, err
	}
	if part.LongURL != "" {
		if part.LongURL, err = link.CleanURL(part.LongURL, s.links.Rules.Schemes); err != nil {
			return condition{}, err
		}
	}
	if part.Tag, err = link.CleanText("tag", part.Tag, link.MaxLabel); err != nil {
		return condition{}, err
	}
	if part.Channel, err = link.CleanText("channel", part.Channel, link.MaxLabel); err != nil {
		return condition{}, err
	}
	if part.Campaign, err = link.CleanText("campaign", part.Campaign, link.MaxLabel); err != nil {
		return condition{}, err
	}
	if part.ExternalID, err = link.CleanExternalID(part.ExternalID); err != nil {
		return condition{}, err
	}
	if clean, err := link.CleanURL(part.Search, s.links.Rules.Schemes); err == nil {
		if ref, own := s.site.Parse(clean); own {
			part.Search = ref.Code
		}
	}
	return condition{Filter: part, owners: owners, words: link.ParseSearch(part.Search)}, nil
}

// meets tests all of a condition but Clicked, which needs the link's total.
func (s *Service) meets(l *link.Link, c *condition) bool {
	switch {
	case c.LongURL != "" && l.LongURL != c.LongURL,
		!c.owners.Has(l.Owner),
		c.Campaign != "" && l.Campaign != c.Campaign,
		c.ExternalID != "" && l.ExternalID != c.ExternalID,
		c.Channel != "" && l.Channel != c.Channel,
		c.Tag != "" && !slices.Contains(l.Tags, c.Tag),
		c.Status != "" && s.links.Status(l) != c.Status:
		return false
	}
	return c.words.Match(l)
}
