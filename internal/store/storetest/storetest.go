// Package storetest is the one suite that every store passes. It checks the
// contract of package store and nothing else, so it knows no engine.
package storetest

import (
	"slices"
	"sync"
	"testing"

	"duan/internal/store"
)

// Run checks a store against the contract. open returns an empty store, and
// arranges for it to be closed when the test ends.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	// Opening can take a second, so checks that cannot disturb one another
	// share a store.
	for _, group := range []struct {
		name   string
		checks []check
	}{
		{"Empty", emptyChecks},
		{"Insert", insertChecks},
		{"Update", updateChecks},
		{"Claims", claimChecks},
		{"List", slices.Concat(listChecks, searchChecks)},
		{"Records", recordChecks},
		{"Transactions", transactionChecks},
		{"Counts", slices.Concat(countChecks, timeChecks)},
		{"Top", topChecks},
		{"Campaigns", campaignChecks},
		{"Subjects", subjectChecks},
		{"Mirror", mirrorChecks},
		{"MergeDays", mergeChecks},
	} {
		t.Run(group.name, func(t *testing.T) {
			s := open(t)
			for _, c := range group.checks {
				t.Run(c.name, func(t *testing.T) { c.run(fixture{T: t, store: s}) })
			}
		})
	}
}

type check struct {
	name string
	run  func(t fixture)
}

// fixture is a test and its store. Its methods end the test on an error, so
// racing goroutines call the store themselves and return theirs.
type fixture struct {
	*testing.T
	store store.Store
}

func (t fixture) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const racers = 16

// race runs work in racers goroutines that start together.
func (t fixture) race(work func(racer int) error) {
	t.Helper()
	start := make(chan struct{})
	errs := make([]error, racers)
	var running sync.WaitGroup
	for i := range racers {
		running.Go(func() {
			<-start
			errs[i] = work(i)
		})
	}
	close(start)
	running.Wait()
	for _, err := range errs {
		t.must(err)
	}
}

// lookalikeText is UTF-8 that a collation, padding, a C string or a pattern
// match would confuse.
var lookalikeText = []string{
	"abc", "ABC", "Abc", "abc ", "abc  ", " abc", "ab", "abcd", "a_c", "a%", "a.c", "$abc", "a'c", `a\c`,
	"\u00e9", "e\u0301", "e", "\u00df", "ss", "\U0001F600", "\U0001F601", "\uFFFD", "1", "01", "1.0",
}

// lookalikeBytes adds what is not text at all.
var lookalikeBytes = append([]string{
	"abc\x00", "abc\x00\x00", "abc\x00d", "abc\x00e", "\x00", "\x7f", "\x80", "\xfe", "\xff", "\xff\xff", "\xc3",
}, lookalikeText...)

// pageThrough collects the pages that next gives, each of at most limit items.
// next gets the last item so far, or the zero value at the start.
func pageThrough[T any](t fixture, limit int, next func(last T) ([]T, error)) []T {
	t.Helper()
	var all []T
	var last T
	for len(all) < 100_000 {
		page, err := next(last)
		t.must(err)
		if len(page) > limit {
			t.Fatalf("a page has %d items, over the limit of %d", len(page), limit)
		}
		all = append(all, page...)
		if len(page) < limit {
			return all
		}
		last = page[len(page)-1]
	}
	t.Fatal("the pages never end")
	return nil
}
