package links

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"duan/internal/link"
)

// condition is one part of a filter, in the form in which links are compared.
type condition struct {
	link.Filter
	// words are those of Search, as searchable returns them.
	words []string
}

func (s *Service) newCondition(part link.Filter) (_ condition, err error) {
	if part.LongURL != "" {
		if part.LongURL, err = link.CleanURL(part.LongURL, s.rules.Schemes); err != nil {
			return condition{}, err
		}
	}
	if part.Tag, err = link.CleanText("tag", part.Tag, link.MaxLabel); err != nil {
		return condition{}, err
	}
	if part.Channel, err = link.CleanText("channel", part.Channel, link.MaxLabel); err != nil {
		return condition{}, err
	}
	if clean, err := link.CleanURL(part.Search, s.rules.Schemes); err == nil {
		if ref, own := s.site.Parse(clean); own {
			part.Search = ref.Code
		}
	}
	return condition{Filter: part, words: strings.Fields(searchable(part.Search))}, nil
}

func searchable(text string) string { return strings.ToLower(norm.NFC.String(text)) }

func (s *Service) meets(l *link.Link, c *condition) bool {
	switch {
	case c.LongURL != "" && l.LongURL != c.LongURL,
		c.Channel != "" && l.Channel != c.Channel,
		c.Tag != "" && !slices.Contains(l.Tags, c.Tag),
		c.Status != "" && s.status(l) != c.Status:
		return false
	case len(c.words) == 0:
		return true
	}
	text := searchText(l)
	return !slices.ContainsFunc(c.words, func(word string) bool { return !strings.Contains(text, word) })
}

// searchText holds the destination both as it is stored and as people write it.
func searchText(l *link.Link) string {
	text := l.Code + " " + l.LongURL + " " + l.Title + " " + l.Channel + " " + strings.Join(l.Tags, " ")
	if decoded := link.Decoded(l.LongURL); decoded != l.LongURL {
		text += " " + decoded
	}
	return searchable(text)
}
