package links

import (
	"testing"
	"time"
)

func TestLinksAreNotDatedByAClockThatWasOnceFast(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	s := &Writer{now: func() time.Time { return now }}
	if first, second := s.Stamp(), s.Stamp(); !second.After(first) {
		t.Errorf("%v follows %v", second, first)
	}
	now = now.Add(-time.Hour)
	if got := s.Stamp(); !got.Equal(now) {
		t.Errorf("a link is dated %v at %v", got, now)
	}
}
