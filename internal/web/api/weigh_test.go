package api

import (
	"strings"
	"testing"

	"duan/internal/link"
)

func TestOnlyABatchBeyondTheStatedLimitsIsTooHeavy(t *testing.T) {
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	batch := func(row string, n int) []byte { return []byte(`{"links":` + list(row, n) + "}") }
	rule := `{"name":"a","longURL":"a.b","countries":` + list(`"CN"`, 40) + "}"
	full := `{"longURL":"a.b","tags":` + list(`"t"`, link.MaxTags) + `,"rules":` + list(rule, link.MaxRules) + "}"
	if body := batch(full, link.MaxBatch); len(body) > maxBatch || tooHeavy(body) {
		t.Errorf("a full batch of %d bytes is refused", len(body))
	}
	for name, body := range map[string][]byte{
		"rows":      batch("{}", 100_000),
		"rules":     batch(`{"rules":`+list("{}", 100_000)+"}", 1),
		"countries": batch(`{"rules":[{"countries":`+list("0", 1_000_000)+"}]}", 1),
	} {
		if !tooHeavy(body) {
			t.Errorf("a flood of %s is let through", name)
		}
	}
}
