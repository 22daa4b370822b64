package main

import (
	"context"
	"net/http"
	"sync"
	"time"
)

// around makes a change between looks that would show it not to hold: one at each node
// before, to fill its cache; one at once where it was made; and one at each node as
// soon as it must hold everywhere.
func (a *act) around(ctx context.Context, look func(*act, *node), change func(*node)) {
	a.atEachNode(look)
	maker := a.anyNode()
	change(maker)
	due := time.Now().Add(changeDelay)
	look(a, maker)
	sleep(ctx, time.Until(due))
	a.atEachNode(look)
}

func (a *act) atEachNode(do func(*act, *node)) {
	var running sync.WaitGroup
	for _, n := range a.nodes {
		child := a.child()
		running.Go(func() { do(child, n) })
	}
	running.Wait()
}

// editAny gives a link, or a batch of them, a new destination, and disables or enables it.
func (a *act) editAny(ctx context.Context) {
	g := choose(a.book, &a.book.groups, a.random)
	if g == nil || !g.busy.CompareAndSwap(false, true) {
		return
	}
	defer g.busy.Store(false)
	watched := pick(a.random, g.links)
	to := setting{LongURL: a.newDestination(), Disabled: a.random.IntN(4) == 0}
	a.around(ctx, func(a *act, n *node) { a.visit(ctx, n, watched) }, func(n *node) {
		tried := g.edit(ctx, n, to)
		a.expectStatus("the edit of "+watched.code, tried.answer)
		if tried.neverArrived() {
			return
		}
		for _, l := range g.links {
			note(a.book, &l.edits, edit{tried, to})
		}
	})
}

func (g *group) edit(ctx context.Context, n *node, to setting) change {
	if g.tag == "" {
		_, got := send[empty](ctx, n, http.MethodPatch, "/links/"+g.links[0].code, to)
		return change{got, got.succeeded()}
	}
	many := editMany{Set: to}
	many.Where.Tag = g.tag
	result, got := send[editManyResult](ctx, n, http.MethodPost, "/links/edit", many)
	return change{got, got.succeeded() && result.Failed == 0 && result.Next == ""}
}

// mendCampaign makes a customer's link, and gives it a new destination as a corrected sheet does.
func (a *act) mendCampaign(ctx context.Context) {
	o := a.newKeyedOrder()
	o.Campaign = pick(a.random, campaigns)
	o.Channel = pick(a.random, channels)
	a.place(ctx, o)
	l := a.publish(ctx, o)
	if l == nil {
		return
	}
	row := newLink{LongURL: a.newDestination(), ExternalID: o.ExternalID, Channel: o.Channel}
	sheet := mending{Campaign: o.Campaign, Update: true, Links: []mendedRow{{row, []string{o.IdempotencyKey}}}}
	a.around(ctx, func(a *act, n *node) { a.visit(ctx, n, l) }, func(n *node) {
		mended, got := send[mendResults](ctx, n, http.MethodPost, "/links/sync", sheet)
		a.expectStatus("the mend of "+l.code, got)
		isMended := len(mended.Results) == 1 && mended.Results[0].ShortURL != "" && mended.Results[0].Error.Status == 0
		if !got.neverArrived() {
			note(a.book, &l.edits, edit{change{got, isMended}, setting{LongURL: row.LongURL}})
		}
	})
}

// banNew makes a link, and bans it.
func (a *act) banNew(ctx context.Context) {
	o := a.newKeyedOrder()
	a.place(ctx, o)
	l := a.publish(ctx, o)
	if l == nil {
		return
	}
	a.around(ctx, func(a *act, n *node) { a.visit(ctx, n, l) }, func(n *node) {
		_, got := send[empty](ctx, n, http.MethodPost, "/bans", oneLinkByCode{Code: l.code})
		a.expectStatus("the ban of "+l.code, got)
		if !got.neverArrived() {
			note(a.book, &l.bans, change{got, got.succeeded()})
		}
	})
}

// revokeKey makes a key, and revokes it.
func (a *act) revokeKey(ctx context.Context) {
	key, got := send[apiKey](ctx, a.anyNode(), http.MethodPost, "/keys", apiKey{Name: a.name, Scope: "read"})
	a.expectStatus("the new key "+a.name, got)
	if !got.succeeded() {
		return
	}
	r := new(revocation)
	note(a.book, &a.book.keys, r)
	use := func(a *act, n *node) {
		got := callAPI(ctx, n, request{method: http.MethodGet, path: "/links?limit=1", key: key.Key})
		a.expectStatus("a use of the key "+key.ID, got, http.StatusUnauthorized)
		note(a.book, &r.uses, got)
	}
	revoke := func(n *node) (done bool) {
		got := callAPI(ctx, n, request{method: http.MethodDelete, path: "/keys/" + key.ID, key: adminKey})
		a.expectStatus("revoking the key "+key.ID, got, http.StatusNotFound)
		r.tries = append(r.tries, change{got, got.succeeded()})
		return !got.unavailable()
	}
	a.around(ctx, use, func(n *node) {
		if !revoke(n) { // A user can have only so many keys.
			a.persist(ctx, revoke)
		}
	})
}
