// Package parse reads the values that people put in cells: dates, destinations and tags.
package parse

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// HeadingKey returns a heading without its case, spaces and punctuation.
func HeadingKey(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(heading))
}

// IsNull reports whether text is how a database or a language writes "no value".
func IsNull(text string) bool {
	return text == `\N` || len(text) <= 4 && slices.Contains([]string{"null", "none", "nil"}, strings.ToLower(text))
}
