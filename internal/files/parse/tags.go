package parse

import (
	"encoding/csv"
	"encoding/json"
	"slices"
	"strings"
)

// FirstTags returns up to n different tags, so that one row cannot overload its batch.
func FirstTags(tags []string, n int) (first []string) {
	for _, tag := range tags {
		if tag != "" && len(first) < n && !slices.Contains(first, tag) {
			first = append(first, tag)
		}
	}
	return first
}

// Tags splits at commas if there are any, and otherwise at bars and semicolons.
// Tags may be quoted, as in a row of CSV or a JSON list.
func Tags(text string) []string {
	if tags, isQuoted := splitQuotedTags(text); isQuoted {
		return tags
	}
	separators := "|;；"
	if strings.ContainsAny(text, ",，、") {
		separators = ",，、"
	}
	tags := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	for i, tag := range tags {
		tags[i] = strings.TrimSpace(tag)
	}
	return tags
}

func splitQuotedTags(text string) (tags []string, isQuoted bool) {
	if strings.HasPrefix(text, "[") && json.Unmarshal([]byte(text), &tags) == nil {
		return tags, true
	}
	if !strings.Contains(text, `"`) {
		return nil, false
	}
	for _, separator := range ",;|" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma = separator
		reader.TrimLeadingSpace = true
		if rows, err := reader.ReadAll(); err == nil {
			return slices.Concat(rows...), true
		}
	}
	return nil, false
}
