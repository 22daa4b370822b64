package main

import (
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"duan/internal/testlab/cluster"
)

const (
	oldURL = "https://example.com/old"
	newURL = "https://example.com/new"
)

func at(second float64) time.Time {
	return time.Unix(1e9, 0).Add(time.Duration(second * float64(time.Second)))
}

// scene is a made-up run with one link, and two nodes that are well for 100 seconds.
type scene struct {
	here, there *node
	link        *knownLink
	book        *ledger
	stored      linkView
	kept        []keptClick
	events      arrivals
	sold        []conversion
	all         statistics
}

func newScene() *scene {
	request := newLink{LongURL: oldURL, ExternalID: "order"}
	s := &scene{
		here: wellNode(), there: wellNode(),
		link:   &knownLink{code: "code", request: request},
		stored: linkView{Code: "code", LongURL: oldURL, ExternalID: "order", Status: active},
		events: arrivals{{linkCreated, "code"}: {{ID: "created"}}},
	}
	s.book = &ledger{orders: []*order{{newLink: request, codes: []string{"code"}}}, links: []*knownLink{s.link}}
	return s
}

func wellNode() *node {
	n := &node{Process: new(cluster.Process)}
	n.history.running.extend(span{at(0), at(100)})
	n.history.reaching.extend(span{at(0), at(100)})
	return n
}

func answerAt(n *node, second float64, status int, location string) answer {
	return answer{span: span{at(second - 0.01), at(second)}, node: n, status: status, location: location}
}

func (s *scene) visit(n *node, second float64, status int, location string) (source string) {
	source = at(second).String()
	s.link.visits = append(s.link.visits, visit{answer: answerAt(n, second, status, location), source: source})
	return source
}

func (s *scene) count(source string) {
	s.stored.Clicks++
	s.kept = append(s.kept, keptClick{ID: source, Code: "code", Source: source})
	about := subject{linkClicked, "code"}
	s.events[about] = append(s.events[about], event{ID: source, Code: "code"})
}

func (s *scene) click(n *node, second float64, location string) {
	s.count(s.visit(n, second, http.StatusFound, location))
}

// edit is answered here, at second 10.
func (s *scene) edit() *scene {
	s.link.edits = []edit{{change{answerAt(s.here, 10, http.StatusOK, ""), true}, setting{LongURL: newURL}}}
	s.stored.LongURL = newURL
	s.events[subject{linkChanged, "code"}] = []event{{Time: at(9.995)}}
	return s
}

func (s *scene) limit(visits, used int) {
	s.link.request.MaxVisits = visits
	s.stored.MaxVisits = visits
	s.stored.UsedVisits = used
}

// sell reports a customer's order at second 20, which is stored with a code or without.
func (s *scene) sell(code string) {
	sold := conversion{ID: "sale", ExternalID: "order", Amount: "5.00", Time: at(20)}
	s.book.sales = []*sale{{sold, s.link, []change{{answerAt(s.here, 20, http.StatusCreated, ""), true}}}}
	sold.Code = code
	s.sold = []conversion{sold}
}

func (s *scene) violated() []promise {
	f := newFindings()
	end := &state{links: map[string]linkView{"code": s.stored}, clicks: s.kept, conversions: s.sold, all: s.all}
	end.all.Clicks = s.stored.Clicks
	checkLedger(f, s.book, end)
	checkEvents(f, s.book, end, s.events)
	return slices.Sorted(maps.Keys(f.violations))
}

var scenes = []struct {
	name string
	play func(*scene)
	// want is empty if nothing is violated.
	want promise
}{
	{"a lost link", func(s *scene) { s.stored = linkView{} }, durable},
	{"a lost edit", func(s *scene) { s.edit().stored.LongURL = oldURL }, durable},
	{"one code for two orders", func(s *scene) {
		s.book.orders = append(s.book.orders, &order{codes: []string{"code"}})
	}, codeOnce},
	{"two codes for one order", func(s *scene) { s.book.orders[0].codes = []string{"code", "other"} }, oneLink},
	{"a 404", func(s *scene) { s.visit(s.here, 1, http.StatusNotFound, "") }, neverMissing},
	{"a 500", func(s *scene) { s.visit(s.here, 1, http.StatusInternalServerError, "") }, honestErrors},
	{"a 503", func(s *scene) { s.visit(s.here, 1, http.StatusServiceUnavailable, "") }, ""},
	{"a 410 with no cause", func(s *scene) { s.visit(s.here, 1, http.StatusGone, "") }, destination},
	{"a destination before its edit", func(s *scene) { s.edit().click(s.here, 9, newURL) }, destination},

	{"stale where it was edited", func(s *scene) { s.edit().click(s.here, 10.1, oldURL) }, changeHolds},
	{"stale elsewhere after 1.9 s", func(s *scene) { s.edit().click(s.there, 11.9, oldURL) }, ""},
	{"stale elsewhere after 2.1 s", func(s *scene) { s.edit().click(s.there, 12.1, oldURL) }, changeSpread},
	{"stale on a starved node", func(s *scene) {
		s.there.history.reaching.list = []span{{at(0), at(11)}, {at(12), at(100)}}
		s.edit().click(s.there, 13.9, oldURL)
	}, ""},
	{"stale 1.9 s after a cut", func(s *scene) {
		s.there.history.cutOff.extend(span{at(11), at(20)})
		s.edit().click(s.there, 21.9, oldURL)
	}, ""},
	{"stale 2.1 s after a cut", func(s *scene) {
		s.there.history.cutOff.extend(span{at(11), at(20)})
		s.edit().click(s.there, 22.1, oldURL)
	}, changeSpread},
	{"a redirect in spite of a ban", func(s *scene) {
		s.link.bans = []change{{answerAt(s.here, 10, http.StatusCreated, ""), true}}
		s.stored.Status = banned
		s.click(s.there, 12.1, oldURL)
	}, changeSpread},
	{"a revoked key that works", func(s *scene) {
		s.book.keys = []*revocation{{
			tries: []change{{answerAt(s.here, 10, http.StatusNoContent, ""), true}},
			uses:  []answer{answerAt(s.there, 12.1, http.StatusOK, "")},
		}}
	}, changeSpread},

	{"a click lost 1.9 s before a crash", func(s *scene) {
		s.visit(s.here, 10, http.StatusFound, oldURL)
		s.here.history.noteExit(exit{at: at(11.9), crashed: true})
	}, ""},
	{"a click lost 2.1 s before a crash", func(s *scene) {
		s.visit(s.here, 10, http.StatusFound, oldURL)
		s.here.history.noteExit(exit{at: at(12.1), crashed: true})
	}, clickKept},
	{"a click lost to a crash on a full disk", func(s *scene) {
		s.visit(s.here, 10, http.StatusFound, oldURL)
		s.here.history.diskFull.extend(span{at(9), at(20)})
		s.here.history.noteExit(exit{at: at(15), crashed: true})
	}, ""},
	{"a click lost over a clean stop", func(s *scene) {
		s.visit(s.here, 10, http.StatusFound, oldURL)
		s.here.history.noteExit(exit{at: at(10.1)})
		s.here.history.noteExit(exit{at: at(11), crashed: true})
	}, clickKept},
	{"a click lost to another node's crash", func(s *scene) {
		s.visit(s.here, 10, http.StatusFound, oldURL)
		s.there.history.noteExit(exit{at: at(10.1), crashed: true})
	}, clickKept},
	{"a click for a 503", func(s *scene) { s.count(s.visit(s.here, 1, http.StatusServiceUnavailable, "")) }, clickOnce},
	{"a click counted and not kept", func(s *scene) {
		s.visit(s.here, 1, 0, "")
		s.stored.Clicks++
	}, keptAgree},

	{"a visit beyond the limit", func(s *scene) {
		s.limit(1, 1)
		s.click(s.here, 1, oldURL)
		s.click(s.there, 2, oldURL)
	}, visitLimit},
	{"used up too soon", func(s *scene) {
		s.limit(1, 0)
		s.visit(s.here, 1, http.StatusGone, "")
	}, visitLimit},
	{"a campaign that lacks its link", func(s *scene) {
		s.link.request.Campaign = campaigns[0]
		s.stored.Campaign = campaigns[0]
	}, sumsAgree},
	{"a lost sale", func(s *scene) { s.sell(""); s.sold = nil }, saleOnce},
	{"a sale in the sums alone", func(s *scene) { s.all.Conversions = 1 }, saleOnce},
	{"a sale credited with no click", func(s *scene) { s.sell("code") }, saleCredit},
	{"a sale not credited to its click", func(s *scene) { s.click(s.there, 10, oldURL); s.sell("") }, saleCredit},
	{"a sale not credited to a click on a wrong clock", func(s *scene) {
		s.there.history.wrongClock.extend(span{at(9), at(11)})
		s.click(s.there, 10, oldURL)
		s.sell("")
	}, ""},
	{"a scanner in the report alone", func(s *scene) { s.all.Bots = 1 }, scannersApart},
	{"a fallback with no visit", func(s *scene) { s.all.Fallbacks = 1 }, fallsBack},
	{"an erased link that keeps its destination", func(s *scene) {
		s.book.erasures = []*erasure{{code: "code", sale: new(sale), tries: []change{{acknowledged: true}}}}
	}, erased},
	{"no event of a creation", func(s *scene) { clear(s.events) }, eventArrives},
	{"no event of an edit", func(s *scene) { delete(s.edit().events, subject{linkChanged, "code"}) }, eventArrives},
	{"no event of a click", func(s *scene) {
		s.click(s.here, 1, oldURL)
		delete(s.events, subject{linkClicked, "code"})
	}, eventArrives},
}

func TestChecksDrawTheLineWhereTheInvariantsDo(t *testing.T) {
	for _, c := range scenes {
		s := newScene()
		c.play(s)
		var want []promise
		if c.want != "" {
			want = append(want, c.want)
		}
		if got := s.violated(); !slices.Equal(got, want) {
			t.Errorf("%s violates %q, want %q", c.name, got, want)
		}
	}
}
