package page

import (
	"testing"

	"duan/internal/store/tally"
)

func TestEveryBreakdownHasItsHeadings(t *testing.T) {
	for d := range tally.Dimensions {
		for _, name := range []string{d.Breakdown().Field, d.Breakdown().List} {
			if words[name] == "" {
				t.Errorf("words lacks %q", name)
			}
		}
	}
}
