package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const retryPause = 500 * time.Millisecond

// activity is something that clients keep doing.
type activity struct {
	every time.Duration
	// atOnce bounds the acts under way, so that a slow cluster is not buried.
	atOnce int
	do     func(*act, context.Context)
}

var activities = []activity{
	{50 * time.Millisecond, 16, (*act).visitAny},
	{time.Second, 2, (*act).createKeyed},
	{2 * time.Second, 1, (*act).createReusable},
	{2 * time.Second, 2, (*act).createOnce},
	{3 * time.Second, 1, (*act).createBatch},
	{3 * time.Second, 1, (*act).contestAlias},
	{2 * time.Second, 1, (*act).useUpLimited},
	{700 * time.Millisecond, 5, (*act).editAny},
	{4 * time.Second, 1, (*act).banNew},
	{500 * time.Millisecond, 3, (*act).sell},
	{2 * time.Second, 2, (*act).mendCampaign},
	{3 * time.Second, 1, (*act).visitScheduled},
	{5 * time.Second, 1, (*act).eraseCustomer},
	// More would reach the limit on wrong keys.
	{12 * time.Second, 1, (*act).revokeKey},
}

// load runs the activities, and keeps the ledger.
type load struct {
	nodes    []*node
	findings *findings
	book     *ledger
	halt     context.CancelFunc
	running  sync.WaitGroup
}

// act is one turn of an activity. One goroutine uses it.
type act struct {
	*load
	// name is different for each act.
	name   string
	random *rand.Rand
	named  int
}

func startLoad(ctx context.Context, f *fleet, seed uint64) *load {
	l := &load{nodes: f.nodes, findings: f.findings, book: new(ledger)}
	// Acts that are under way at the halt run to their ends.
	var starting context.Context
	starting, l.halt = context.WithCancel(ctx)
	for i, a := range activities {
		l.running.Go(func() {
			var acts errgroup.Group
			acts.SetLimit(a.atOnce)
			for turn := 0; starting.Err() == nil; turn++ {
				stream := uint64(i+1)<<32 | uint64(turn)
				next := &act{load: l, name: fmt.Sprintf("a%d-%d", i, turn), random: rand.New(rand.NewPCG(seed, stream))}
				acts.TryGo(func() error {
					a.do(next, ctx)
					return nil
				})
				sleep(starting, a.every)
			}
			_ = acts.Wait() // Acts report to the findings.
		})
	}
	return l
}

func (l *load) stop() *ledger {
	l.halt()
	l.running.Wait()
	return l.book
}

// newName returns a name that nothing else in the run has.
func (a *act) newName() string {
	a.named++
	return fmt.Sprint(a.name, "-", a.named)
}

// child returns an act for another goroutine.
func (a *act) child() *act {
	return &act{load: a.load, name: a.newName(), random: rand.New(rand.NewPCG(a.random.Uint64(), 0))}
}

// together runs n acts at once.
func (a *act) together(n int, do func(*act)) {
	var running sync.WaitGroup
	for range n {
		child := a.child()
		running.Go(func() { do(child) })
	}
	running.Wait()
}

func (a *act) anyNode() *node { return pick(a.random, a.nodes) }

// persist repeats a try on any node, as a careful client does, until it says that it is done.
func (a *act) persist(ctx context.Context, try func(*node) (done bool)) {
	ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
	for !try(a.anyNode()) && ctx.Err() == nil {
		sleep(ctx, retryPause)
	}
}

// expectStatus checks that a call succeeded, was unavailable, or has one of the further statuses.
func (a *act) expectStatus(what string, got answer, further ...int) {
	fits := got.succeeded() || got.unavailable() || slices.Contains(further, got.status)
	a.findings.expect(honestErrors, fits, func() string { return fmt.Sprint(what, " got ", got) })
}

func (a *act) visitAny(ctx context.Context) {
	if l := choose(a.book, &a.book.links, a.random); l != nil {
		a.visit(ctx, a.anyNode(), l)
	}
}

// visit comes from a person, or now and then from a scanner.
func (a *act) visit(ctx context.Context, n *node, l *knownLink) {
	source := a.newName() + ".example"
	r := request{method: http.MethodGet, path: "/" + l.code, referrer: "https://" + source}
	r.browser = a.random.IntN(len(browsers))
	r.isScanner = l.request.FallbackURL == "" && a.random.IntN(10) == 0
	note(a.book, &l.visits, visit{exchange(ctx, oneUse, n, r), source, r.isScanner})
}

// visitScheduled makes a link that has yet to start, and visits it.
func (a *act) visitScheduled(ctx context.Context) {
	o := a.newKeyedOrder()
	o.StartsAt = time.Now().AddDate(1, 0, 0)
	o.FallbackURL = a.newDestination()
	a.place(ctx, o)
	if len(o.codes) == 0 {
		return
	}
	l := &knownLink{code: o.codes[0], request: o.newLink}
	note(a.book, &a.book.scheduled, l)
	a.together(3, func(a *act) { a.visit(ctx, a.anyNode(), l) })
}
