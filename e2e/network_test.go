package e2e

import (
	"errors"
	"net/http"
	"slices"
	"testing"
)

func aCommitWhoseAnswerIsLostMakesOneLink(t *testing.T, store string) {
	relay := relayTo(t, store)
	s := startServer(t, nodeFlags(relay.URL)...)
	for i, request := range []newLink{
		{LongURL: example("reusable")},
		{LongURL: example("single"), Reuse: new(false)},
		{LongURL: example("keyed"), IdempotencyKey: "order-1"},
		aliased("named"),
	} {
		loseCommit(relay, request.LongURL)
		l := s.create(request)
		if lost := relay.Lost.Load(); lost != int64(i+1) {
			t.Fatalf("%d answers have been lost, want %d", lost, i+1)
		}
		if listed := codes(s.list("longURL=" + request.LongURL)); !slices.Equal(listed, []string{l.Code}) {
			t.Errorf("%+v got %s, and the store has %q", request, l.Code, listed)
		}
	}

	// Nor is a shipment of clicks added twice.
	clicked := s.create(aliased("clicked"))
	lost := relay.Lost.Load()
	relay.LoseAnswer("sender", "commit")
	s.wantRedirect(clicked.Code, clicked.LongURL)
	eventually(t, func() error {
		if relay.Lost.Load() == lost {
			return errors.New("no shipment has lost its answer")
		}
		return nil
	})
	s.restart()
	s.wantTotal(clicked.Code, total{Clicks: 2})
}

func aNodeThatIsCutOffServesItsCacheAndCatchesUp(t *testing.T, store string) {
	relay := relayTo(t, store)
	connected, cutOff := startServer(t, nodeFlags(store)...), startServer(t, nodeFlags(relay.URL)...)
	kept, moved, uncached := connected.create(aliased("kept")), connected.create(aliased("moved")), connected.create(aliased("uncached"))
	must(t, cutOff.main.follows(kept))
	must(t, cutOff.main.follows(moved))

	relay.Cut()
	moved = connected.edit(moved.Code, change{LongURL: new(example("elsewhere"))})
	cutOff.main.get(uncached.Code, http.StatusServiceUnavailable)
	cutOff.main.get("-/readyz", http.StatusOK)
	must(t, cutOff.main.follows(kept))
	cutOff.wantCallRefused(http.MethodGet, "/users", "", http.StatusServiceUnavailable, "unavailable")

	relay.Restore()
	wantSoon(t, "the edit", func() error { return cutOff.main.follows(moved) })
	cutOff.awaitKeys()
	must(t, cutOff.main.follows(uncached))
	connected.awaitTotal(kept.Code, total{Clicks: 2})
}
