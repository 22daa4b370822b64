package stats

import (
	"encoding/json"
	"strings"
	"testing"

	"duan/internal/store/tally"
)

func TestEveryDimensionIsInTheReportUnderItsName(t *testing.T) {
	for d := range tally.Dimensions {
		var r Report
		field := r.shares(d)
		if field == nil || d.Listed() == 0 {
			t.Fatalf("dimension %d has no field in Report, or no row in tally's table", d)
		}
		*field = []Share{{Name: "x", Clicks: 1}}
		data, err := json.Marshal(r)
		if err != nil {
			t.Fatal(err)
		}
		if want := `"` + d.Name() + `":[{"name":"x"`; !strings.Contains(string(data), want) {
			t.Errorf("%s lacks %s", data, want)
		}
	}
}
