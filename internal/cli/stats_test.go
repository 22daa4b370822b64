package cli

import (
	"testing"

	"duan/internal/service/stats"
)

func TestEveryBreakdownIsAFlagOfStats(t *testing.T) {
	sent := new(ClickFilter).query()
	for _, d := range stats.Filterable() {
		if name := d.Breakdown().Field; !sent.Has(name) {
			t.Errorf("ClickFilter needs a flag --%s, which its method query sends", name)
		}
	}
}
