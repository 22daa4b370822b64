package links

import (
	"testing"
	"time"
)

func TestLinksAreNotDatedByAClockThatWasOnceFast(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	s := &Service{now: func() time.Time { return now }}
	if first, second := s.stamp(), s.stamp(); !second.After(first) {
		t.Errorf("%v follows %v", second, first)
	}
	now = now.Add(-time.Hour)
	if got := s.stamp(); !got.Equal(now) {
		t.Errorf("a link is dated %v at %v", got, now)
	}
}
