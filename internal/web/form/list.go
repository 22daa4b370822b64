package form

import (
	"regexp"
	"strings"
)

// A list, such as of tags, is typed in one field. An item that holds a separator
// stands in quotes, as in CSV. Phones and Chinese keyboards make the quotes curly.
const separators = ",，、"

var listItem = regexp.MustCompile(`\s*(?:"((?:[^"]|"")*)"|“([^”]*)”|([^` + separators + `]*))\s*(?:[` + separators + `]|$)`)

// SplitList returns the items of a typed list.
func SplitList(text string) []string {
	var items []string
	for _, match := range listItem.FindAllStringSubmatch(text, -1) {
		item := strings.TrimSpace(strings.ReplaceAll(match[1], `""`, `"`) + match[2] + match[3])
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// JoinList returns text that splitList turns back into items.
func JoinList(items []string) string {
	typed := make([]string, len(items))
	for i, item := range items {
		if strings.ContainsAny(item, separators+`"“`) {
			item = `"` + strings.ReplaceAll(item, `"`, `""`) + `"`
		}
		typed[i] = item
	}
	return strings.Join(typed, ", ")
}
