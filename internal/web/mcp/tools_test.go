package mcp

import (
	"testing"

	"duan/internal/service/accounts"
)

func TestStatisticsRefuseAFilterThatWouldBeIgnored(t *testing.T) {
	for _, in := range []statisticsInput{{Domain: "s.example.com"}, {Code: "a", group: group{Campaign: "spring"}}} {
		if _, err := new(Services).readStatistics(t.Context(), accounts.Actor{}, in); !errLinkOrGroup.Is(err) {
			t.Errorf("%+v gives %v", in, err)
		}
	}
}
