package e2e

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
)

// Each link is visited once, so a click that is counted twice shows as a 2, and
// cannot hide behind another that the crash lost.
func TestTwentyKillsLoseNoLinkAndCountNoClickTwice(t *testing.T) {
	const clients = 4
	s := startServer(t)
	random := rand.New(rand.NewPCG(2026, 2))
	var (
		serial       atomic.Int64
		acknowledged [clients][]link
		counted      []link
	)
	for round := range 20 {
		witness := s.create(newLink{LongURL: example(serial.Add(1))})
		must(t, s.main.follows(witness))
		traffic := startLoad(t, clients, func(client int) error {
			l, _, err := s.tryCreate(newLink{LongURL: example(serial.Add(1))})
			if err != nil {
				return err
			}
			acknowledged[client] = append(acknowledged[client], l)
			return s.listeners()[client%2].follows(l)
		})
		// In these rounds the kill falls just after clicks have reached the store,
		// when the journal may not know it yet.
		if round%2 == 0 {
			s.awaitTotal(witness.Code, total{Clicks: 1})
			counted = append(counted, witness)
		}
		traffic.awaitSteps(t, 1+random.Int64N(300))
		s.kill()
		traffic.wait(t)
		s.start()
	}

	s.restart()
	before := map[string]link{}
	for _, l := range s.list("limit=1000") {
		if before[l.Code] = l; l.Clicks > 1 || l.Bots > 0 {
			t.Fatalf("%s was visited once, and has %+v", l.Code, l.total)
		}
	}
	for _, l := range counted {
		s.wantTotal(l.Code, total{Clicks: 1})
	}
	links := slices.Concat(acknowledged[:]...)
	t.Logf("%d links were acknowledged", len(links))
	checkAll(t, links, s.public.follows)

	// The crashes must not have harmed the counting of later clicks.
	s.restart()
	after := map[string]int64{}
	for _, l := range s.list("limit=1000") {
		after[l.Code] = l.Clicks
	}
	for _, l := range links {
		if want := before[l.Code].Clicks + 1; after[l.Code] != want {
			t.Fatalf("after one more visit %s has %d clicks, want %d", l.Code, after[l.Code], want)
		}
	}
}

func TestCleanStopUnderLoadLeavesExactTotals(t *testing.T) {
	t.Parallel()
	const clients = 8
	s := startServer(t)
	links := []link{s.create(newLink{LongURL: example(1)}), s.create(newLink{LongURL: example(2), Alias: "named"})}
	var served [clients]int64
	// A client's number picks its listener, its link and whether it is a bot.
	isBot := func(client int) bool { return client/4 == 1 }
	for range 3 {
		var visitors [clients]visitor
		for client := range visitors {
			v := s.listeners()[client%2]
			if isBot(client) {
				v = v.as(crawler)
			}
			visitors[client] = v.alone()
		}
		traffic := startLoad(t, clients, func(client int) error {
			err := visitors[client].follows(links[client/2%2])
			if err == nil {
				served[client]++
			}
			return err
		})
		traffic.awaitSteps(t, 3000)
		s.stop()
		traffic.wait(t)
		s.start()

		var want [2]total
		for client, n := range served {
			if isBot(client) {
				want[client/2%2].Bots += n
			} else {
				want[client/2%2].Clicks += n
			}
		}
		for i, l := range links {
			s.wantTotal(l.Code, want[i])
		}
	}
}

func TestIdempotencyKeySurvivesACrash(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	order := newLink{LongURL: example(1), Reuse: new(false), IdempotencyKey: "order-1"}
	made := s.create(order)
	s.edit(made.Code, change{Disabled: new(true)})
	s.kill()
	s.start()
	s.wantReused(order, made)
	s.wantStatus(made.Code, http.StatusGone)
}
