package lease

import (
	"testing"
	"time"
)

func TestALeasePassesOnOnlyWhenItRunsOutOrIsGivenUp(t *testing.T) {
	var l Lease
	start := time.Unix(1_800_000_000, 0)
	for _, step := range []struct {
		holder     string
		at, length time.Duration
		want       bool
	}{
		{"a", 0, 10, true}, {"b", 9, 10, false}, {"a", 9, 10, true}, {"b", 18, 10, false},
		{"b", 19, 10, true}, {"a", 20, 0, false}, {"b", 20, 0, true}, {"a", 20, 10, true},
	} {
		if got := l.Take(step.holder, start.Add(step.at), step.length); got != step.want {
			t.Errorf("%+v gave %t", step, got)
		}
	}
}
