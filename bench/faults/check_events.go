package main

import (
	"fmt"
	"slices"
)

// checkEvents goes by the store where it can, so it covers what took effect unacknowledged.
func checkEvents(f *findings, book *ledger, s *state, got arrivals) {
	for code, stored := range s.links {
		created := got[subject{linkCreated, code}]
		f.expect(eventArrives, len(created) == 1, func() string {
			return fmt.Sprintf("%s of %s has the events of creation %v", code, stored.ExternalID, created)
		})
	}
	for _, l := range book.links {
		checkEditEvents(f, l, s.links[l.code], got[subject{linkChanged, l.code}])
	}
	checkClickEvents(f, s.clicks, got)
}

func checkEditEvents(f *findings, l *knownLink, stored linkView, changed []event) {
	for _, e := range l.edits {
		if e.acknowledged || e.LongURL == stored.LongURL {
			f.expect(eventArrives, slices.ContainsFunc(changed, e.caused), func() string {
				return fmt.Sprintf("%s has no event for the edit by %v", l.code, e.answer)
			})
		}
	}
	for _, arrived := range changed {
		hasCause := slices.ContainsFunc(l.edits, func(e edit) bool { return e.caused(arrived) })
		f.expect(eventArrives, hasCause, func() string { return fmt.Sprintf("no edit caused the event %v", arrived) })
	}
}

func (e edit) caused(arrived event) bool {
	during := e.onNodesClock()
	return arrived.Time.After(during.from) && arrived.Time.Before(during.to)
}

func checkClickEvents(f *findings, clicks []keptClick, got arrivals) {
	// unmatched leads from an id to its link's code.
	unmatched := make(map[string]string)
	for about, events := range got {
		for _, e := range events {
			if about.what == linkClicked {
				unmatched[e.ID] = e.Code
			}
		}
	}
	for _, c := range clicks {
		f.expect(eventArrives, unmatched[c.ID] == c.Code, func() string { return fmt.Sprintf("%+v has no event", c) })
		delete(unmatched, c.ID)
	}
	f.expect(eventArrives, len(unmatched) == 0, func() string {
		return fmt.Sprintf("%d events are of clicks that are not kept", len(unmatched))
	})
}
