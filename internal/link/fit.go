package link

import (
	"strings"
	"unicode"
)

// FitText makes text pass CleanText: it returns it as one line of at most limit
// characters, and reports whether it was cut.
func FitText(text string, limit int) (fitted string, cut bool) {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	line := []rune(strings.TrimSpace(text))
	return strings.TrimSpace(string(line[:min(len(line), limit)])), len(line) > limit
}
