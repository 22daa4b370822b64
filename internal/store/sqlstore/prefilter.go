package sqlstore

import (
	"fmt"
	"strings"

	"duan/internal/store"
)

var likeEscaper = strings.NewReplacer("%", "!%", "_", "!_")

// prefilter returns the condition that a link passes p, and its arguments.
func (s *Store) prefilter(p store.Prefilter) (string, args) {
	code, url := fmt.Sprintf(s.foldText, "l.code"), fmt.Sprintf(s.foldText, "l.url")
	channel, options := fmt.Sprintf(s.foldBytes, "l.channel"), fmt.Sprintf(s.foldBytes, "l.options")
	var patterns args
	inAny := func(text string, columns ...string) string {
		tests := make([]string, len(columns))
		for i, column := range columns {
			tests[i] = column + " LIKE ? ESCAPE '!'"
			patterns = append(patterns, "%"+likeEscaper.Replace(text)+"%")
		}
		return "(" + strings.Join(tests, " OR ") + ")"
	}
	var encoded, fragments []string
	for _, mark := range store.EncodingMarks {
		encoded = append(encoded, inAny(mark, url, options))
	}
	for _, fragment := range p {
		fragments = append(fragments, inAny(fragment, url, options, code, channel))
	}
	return "(" + strings.Join(encoded, " OR ") + " OR " + strings.Join(fragments, " AND ") + ")", patterns
}
