package dashboard

import (
	"testing"

	"duan/internal/store/tally"
)

func TestEveryBreakdownHasAHeading(t *testing.T) {
	for d := range tally.Dimensions {
		if words[d.Name()] == "" {
			t.Errorf("words lacks %q", d.Name())
		}
	}
}
