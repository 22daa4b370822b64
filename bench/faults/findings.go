package main

import (
	"fmt"
	"sync"
)

// promise is something that a run checks. A number is that of its invariant in docs/architecture.md.
type promise string

const (
	durable       promise = "1 an acknowledged link or change is stored"
	codeOnce      promise = "2 no code is given out twice"
	oneLink       promise = "2 a repeated create gives one link"
	neverMissing  promise = "3 a link never answers 404"
	destination   promise = "4 a visitor gets a destination as it was given"
	clickOnce     promise = "6 no click is counted twice"
	clickKept     promise = "6 no click is lost, but in 2 s before a crash"
	cleanStop     promise = "6 a clean stop drains the journal"
	changeHolds   promise = "7 a change holds at once where it was made"
	changeSpread  promise = "7 a change holds on other nodes within 2 s"
	nodesAgree    promise = "7 in the end, nodes answer as the store has it"
	visitLimit    promise = "a limit lets exactly so many visits through"
	sumsAgree     promise = "campaigns and statistics add up their links"
	keptAgree     promise = "kept clicks equal counted clicks"
	scannersApart promise = "scanners are counted apart from people"
	filtersAgree  promise = "a filtered report has the clicks that match"
	fallsBack     promise = "a fallback is followed, and is no click"
	saleOnce      promise = "a conversion is stored and summed once"
	saleCredit    promise = "a conversion goes to the link clicked before it"
	erased        promise = "an erasure leaves no destination or id"
	eventArrives  promise = "every event arrives"
	honestErrors  promise = "a fault gives 503 or no answer"
)

var promises = []promise{
	durable, codeOnce, oneLink, neverMissing, destination, clickOnce, clickKept, cleanStop,
	changeHolds, changeSpread, nodesAgree, visitLimit, sumsAgree, keptAgree,
	scannersApart, filtersAgree, fallsBack, saleOnce, saleCredit, erased, eventArrives, honestErrors,
}

// findings is how often each promise was checked, and how it was violated. Its methods
// are safe for concurrent use.
type findings struct {
	mu         sync.Mutex
	checked    map[promise]int
	violations map[promise][]string
}

func newFindings() *findings {
	return &findings{checked: make(map[promise]int), violations: make(map[promise][]string)}
}

// expect counts one check. describe is called only if it has failed.
func (f *findings) expect(p promise, kept bool, describe func() string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.checked[p]++
	if !kept {
		f.violations[p] = append(f.violations[p], describe())
	}
}

// err returns one of the violations, or nil.
func (f *findings) err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for p, cases := range f.violations {
		return fmt.Errorf("%s: %s", p, cases[0])
	}
	return nil
}
