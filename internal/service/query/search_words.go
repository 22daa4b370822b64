package query

import (
	"slices"
	"strings"

	"duan/internal/link"
)

// HasWords returns the test that Filter.Search makes of a link, for a Survey that needs it as one of several.
func HasWords(search string) func(*link.Link) bool {
	words := strings.Fields(searchable(search))
	return func(l *link.Link) bool {
		text := searchText(l)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
}
