package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"duan/internal/testlab/cluster/clustertest"
)

// nodePair is two nodes on one store.
type nodePair [2]port

// startPair starts both nodes at the same moment.
func startPair(t *testing.T, flags ...string) (pair nodePair) {
	must(t, touchSources())
	lab := clustertest.Lab(t)
	together(t, len(pair), func(i int) error {
		node, err := lab.Node(t.Context(), binary, flags...)
		if err == nil {
			pair[i] = portAt(t, node.Address)
		}
		return err
	})
	return pair
}

var acrossNodes = []func(*testing.T, nodePair){
	aNewLinkResolvesAtOnceWhereItWasJustMissed,
	oneRequestSentToBothGetsOneLink,
	anAliasHasOneWinner,
	maxVisitsIsExactAndClicksAddUp,
	changesReachTheOtherNode,
	aSignInStartsAndEndsOnBothNodes,
	aFormSentToBothNodesActsOnce,
	anErasureReachesTheOtherNodesUploads,
	leavingATeamHoldsOnBothNodes,
	oneNameGoesToOneUserOrTeam,
}

func (p nodePair) run(t *testing.T, tests ...func(*testing.T, nodePair)) {
	for _, test := range tests {
		t.Run(nameOf(test), func(t *testing.T) {
			for i := range p {
				p[i].api.t, p[i].visits.t = t, t
			}
			test(t, p)
		})
	}
}

func twoNodesActAsOne(t *testing.T, store string) {
	startPair(t, nodeFlags(store)...).run(t, acrossNodes...)
}

func twoNodesWithRedisActAsOne(t *testing.T, store string) {
	valkey, err := clustertest.Lab(t).Valkey(t.Context())
	clustertest.Check(t, err)
	pair := startPair(t, nodeFlags(store, "--redis", valkey.URL(), "--counter", "redis")...)
	pair.run(t, acrossNodes...)
	pair.run(t, redisAnswersForALinkThatTheOtherNodeRead, aLinksRateIsSharedByBothNodes)
}

func aNewLinkResolvesAtOnceWhereItWasJustMissed(t *testing.T, p nodePair) {
	for i := range 20 {
		maker, other, alias := p[i%2], p[1-i%2], fmt.Sprint("missed", i)
		other.visits.get(alias, http.StatusNotFound)
		must(t, other.visits.follows(maker.api.create(aliased(alias))))
		must(t, other.visits.follows(maker.api.create(newLink{LongURL: example(i)})))
	}
}

func oneRequestSentToBothGetsOneLink(t *testing.T, p nodePair) {
	for round := range 30 {
		name := fmt.Sprint("both", round)
		request := []newLink{{LongURL: example(name)}, aliased(name), {LongURL: example(name), Reuse: new(false), IdempotencyKey: name}}[round%3]
		got := make([]link, 8)
		together(t, len(got), func(i int) (err error) {
			got[i], _, err = p[i%2].api.tryCreate(request)
			return err
		})
		given, listed := slices.Compact(codes(got)), codes(p[0].api.list("longURL="+request.LongURL))
		if len(given) != 1 || !slices.Equal(given, listed) {
			t.Fatalf("%+v got the codes %q, and the store has %q", request, given, listed)
		}
	}
}

func anAliasHasOneWinner(t *testing.T, p nodePair) {
	for round := range 20 {
		spellings := [2]string{fmt.Sprint("prize", round), fmt.Sprint([]string{"prize", "PRIZE"}[round%2], round)}
		winners := make(chan link, 8)
		together(t, cap(winners), func(i int) error {
			l, _, err := p[i%2].api.tryCreate(newLink{LongURL: example(i), Alias: spellings[i%2]})
			if err == nil {
				winners <- l
			} else if isProblem(err, http.StatusConflict, "alias-taken") {
				return nil
			}
			return err
		})
		if len(winners) != 1 {
			t.Fatalf("%d clients won %q", len(winners), spellings)
		}
		winner := <-winners
		for i, node := range p {
			must(t, node.visits.reaches(spellings[1-i], winner.LongURL))
		}
	}
}

// passing sends visits to both nodes at once, and returns how many are redirected.
func (p nodePair) passing(t *testing.T, code string, visits, refusal int) int64 {
	var passed atomic.Int64
	together(t, visits, func(i int) error {
		v := p[i%2].visits
		resp, err := v.send(v.request(http.MethodGet, code))
		if resp.status == http.StatusFound {
			passed.Add(1)
		} else if err == nil && resp.status != refusal {
			err = fmt.Errorf("%s gave %v", code, resp)
		}
		return err
	})
	return passed.Load()
}

func maxVisitsIsExactAndClicksAddUp(t *testing.T, p nodePair) {
	limited := p[0].api.createLimited(limitedLink{newLink: aliased("limited"), MaxVisits: 13})
	if passed := p.passing(t, limited.Code, 40, http.StatusGone); passed != 13 {
		t.Errorf("%d visitors got through, want 13", passed)
	}
	open := p[1].api.create(aliased("open"))
	p.passing(t, open.Code, 50, http.StatusFound)
	for _, node := range p {
		node.api.awaitTotal(limited.Code, total{Clicks: 13})
		node.api.awaitTotal(open.Code, total{Clicks: 50})
	}
}

// The promise is 2 seconds, which a busy machine can break, so the time is only
// logged. The bound here tells the log of changes from the minutely reread.
func wantSoon(t *testing.T, what string, check func() error) {
	t.Helper()
	start := time.Now()
	eventually(t, check)
	taken := time.Since(start)
	if t.Logf("%s arrived in %v", what, taken.Round(time.Millisecond)); taken > 20*time.Second {
		t.Errorf("%s did not come by the log of changes", what)
	}
}

func changesReachTheOtherNode(t *testing.T, p nodePair) {
	maker, other := p[0], p[1]
	l := maker.api.create(newLink{LongURL: "https://changing.example/"})
	visitIs := func(what string, status int) {
		t.Helper()
		maker.visits.get(l.Code, status)
		wantSoon(t, what, func() error { return other.visits.answers(l.Code, status) })
	}
	visitIs("the link", http.StatusFound)
	lift := maker.api.addBan(ban{Host: "changing.example"})
	visitIs("a ban", http.StatusGone)
	lift()
	visitIs("a lifted ban", http.StatusFound)
	l = maker.api.edit(l.Code, change{LongURL: new(example("moved"))})
	must(t, maker.visits.follows(l))
	wantSoon(t, "an edit", func() error { return other.visits.follows(l) })
	maker.api.edit(l.Code, change{Disabled: new(true)})
	visitIs("a disabling", http.StatusGone)

	// Few wrong keys are let through in a minute, so this waits for the new one
	// without trying it.
	key := maker.api.addKey("admin", "read")
	maker.api.edit(l.Code, change{Disabled: new(false)})
	visitIs("an enabling", http.StatusFound)
	other.api.withKey(key.Key).get(l.Code)
	maker.api.mustCall(http.MethodDelete, "/keys/"+key.ID, "")
	wantSoon(t, "a revocation", func() error {
		if _, err := other.api.withKey(key.Key).call(http.MethodGet, linkPath(l.Code), ""); !isProblem(err, http.StatusUnauthorized, "unauthorized") {
			return fmt.Errorf("the revoked key gets %w", err)
		}
		return nil
	})
}

// A busy machine can make a call to Redis time out, so these two go on until a
// round is undisturbed.

func redisAnswersForALinkThatTheOtherNodeRead(t *testing.T, p nodePair) {
	const hits = "duan_redis_link_hits_total"
	before := p[1].api.metricValue(hits)
	eventually(t, func() error {
		l := p[0].api.create(newLink{LongURL: example("second-level"), Reuse: new(false)})
		must(t, p[0].visits.follows(l))
		p[0].api.get(l.Code)
		must(t, p[1].visits.follows(l))
		if p[1].api.metricValue(hits) == before {
			return fmt.Errorf("%s stays at %v", hits, before)
		}
		return nil
	})
}

func aLinksRateIsSharedByBothNodes(t *testing.T, p nodePair) {
	eventually(t, func() error {
		l := p[0].api.createLimited(limitedLink{newLink: newLink{LongURL: example("rated"), Reuse: new(false)}, VisitRate: "5/h"})
		if passed := p.passing(t, l.Code, 20, http.StatusTooManyRequests); passed != 5 {
			return fmt.Errorf("%d visits got through, want 5", passed)
		}
		return nil
	})
}
