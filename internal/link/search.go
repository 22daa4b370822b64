package link

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// SearchWords are the words of a search, in lower case and in NFC.
type SearchWords []string

// ParseSearch splits a search into its words.
func ParseSearch(search string) SearchWords { return strings.Fields(searchable(search)) }

// Match reports whether a link has every word in its code, destinations or description.
func (words SearchWords) Match(l *Link) bool {
	if len(words) == 0 {
		return true
	}
	text := searchText(l)
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// searchable is the only change that a search makes to text. store.NewPrefilter relies on that.
func searchable(text string) string { return strings.ToLower(norm.NFC.String(text)) }

// searchText holds each destination both as it is stored and as people write it.
func searchText(l *Link) string {
	text := l.Code + " " + l.LongURL + " " + l.Title + " " + l.Channel + " " + strings.Join(l.Tags, " ")
	text += " " + l.Campaign + " " + l.ExternalID
	if decoded := Decoded(l.LongURL); decoded != l.LongURL {
		text += " " + decoded
	}
	for _, other := range l.OtherDestinations() {
		text += " " + other + " " + Decoded(other)
	}
	return searchable(text)
}
