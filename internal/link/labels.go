package link

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"duan/internal/lib/fault"
)

// Limits on the text that describes a link, in characters.
const (
	MaxTitle = 500
	MaxLabel = 64
	MaxTags  = 20
)

// CleanText trims one line of text for the named field, and refuses it if it is
// longer than limit characters.
func CleanText(field, text string, limit int) (string, error) {
	text = strings.TrimSpace(text)
	switch {
	case len(text) > limit && utf8.RuneCountInString(text) > limit:
		return "", errTextTooLong.New(field, limit).In(field)
	case !utf8.ValidString(text):
		return "", errTextNotUTF8.New(field).In(field)
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", errTextHasControl.New(field).In(field)
	}
	return text, nil
}

// CleanTags trims tags, and drops empty and repeated ones.
func CleanTags(tags []string) ([]string, error) {
	var clean []string
	for _, tag := range tags {
		tag, err := CleanText("a tag", tag, MaxLabel)
		if err != nil {
			return nil, fault.Explain(err).In("tags")
		}
		if tag == "" || slices.Contains(clean, tag) {
			continue
		}
		if len(clean) == MaxTags {
			return nil, errTooManyTags.New(MaxTags).In("tags")
		}
		clean = append(clean, tag)
	}
	return clean, nil
}

// IsRedirect reports whether a link can answer with status.
func IsRedirect(status int) bool { return IsPermanent(status) || status == 302 || status == 307 }

// IsPermanent reports whether browsers remember a redirect with this status.
func IsPermanent(status int) bool { return status == 301 || status == 308 }

// Possible reports whether any link could have this code, so that what none
// could have is never looked for.
func Possible(code string) bool {
	// A code can be longer before it is put in NFC.
	return code != "" && len(code) <= 400 && utf8.ValidString(code) && !strings.ContainsFunc(code, unicode.IsControl)
}
