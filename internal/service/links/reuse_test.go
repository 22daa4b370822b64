package links

import (
	"testing"
	"time"

	"duan/internal/node/codes"
)

func TestRecentReuseLastsAWindowFromTheLastUse(t *testing.T) {
	for _, kind := range []codes.Kind{codes.KindCounter, codes.KindHash} {
		f := newFixture(t, ReuseRecent, kind)
		first := f.shorten("https://example.com/a")
		for range 5 {
			f.pass(testWindow - time.Minute)
			f.wantReused(first)
		}
		f.pass(testWindow + time.Minute)
		second := f.shorten("https://example.com/a")
		if second.Reused || second.Link.Code == first.Link.Code {
			t.Errorf("%s: %s was reused after the window", kind, first.Link.Code)
		}
		f.wantReused(second)
	}
}

func TestAlwaysReuseOutlastsTheWindow(t *testing.T) {
	f := newFixture(t, ReuseAlways, codes.KindCounter)
	first := f.shorten("https://example.com/a")
	for range 3 {
		f.pass(100 * testWindow)
		f.wantReused(first)
	}
}

func TestRepeatedCreatesNeitherReadNorWriteLinks(t *testing.T) {
	for _, reuse := range []Reuse{ReuseAlways, ReuseRecent} {
		f := newFixture(t, reuse, codes.KindCounter)
		first := f.shorten("https://example.com/a")
		before := f.faults.linkCalls.Load()
		for range 500 {
			f.wantReused(first)
		}
		if calls := f.faults.linkCalls.Load() - before; calls > 2 {
			t.Errorf("%s: 500 repeats made %d calls to the store", reuse, calls)
		}
	}
}
