package stats

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"duan/internal/store/tally"
)

func TestEveryDimensionIsInTheReportUnderItsName(t *testing.T) {
	for d := range tally.Dimensions {
		row := d.Breakdown()
		if row.Field == "" || row.List == "" || row.Listed == 0 {
			t.Fatalf("dimension %d has no whole row in tally's table", d)
		}
		var written, read Report
		written.Shares[d] = []Share{{Name: "x", Clicks: 1}}
		data, err := json.Marshal(written)
		if want := `"` + row.List + `":[{"name":"x"`; err != nil || !strings.Contains(string(data), want) {
			t.Errorf("%s (%v) lacks %s", data, err, want)
		}
		if err := json.Unmarshal(data, &read); err != nil || !reflect.DeepEqual(read.Shares, written.Shares) {
			t.Errorf("%s is read as %v (%v)", data, read.Shares, err)
		}
	}
}
