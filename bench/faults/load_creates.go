package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
)

const batchSize = 4

var (
	campaigns = []string{"spring", "summer", "autumn"}
	channels  = []string{"sms", "email"}
)

// newDestination has escapes and a fragment, which visitors must get as they are.
func (a *act) newDestination() string {
	return "https://example.com/" + a.newName() + "/a%2Fb?q=1+2&q=%7e#part"
}

func (a *act) newOrder() *order {
	o := &order{newLink: newLink{LongURL: a.newDestination(), ExternalID: a.newName()}}
	if a.random.IntN(2) == 0 {
		o.Campaign = pick(a.random, campaigns)
		o.Channel = pick(a.random, channels)
	}
	note(a.book, &a.book.orders, o)
	return o
}

func (a *act) newKeyedOrder() *order {
	o := a.newOrder()
	o.IdempotencyKey = o.ExternalID
	o.Reuse = new(false)
	return o
}

// try sends an order once, and reports whether the answer is final.
func (a *act) try(ctx context.Context, n *node, o *order) bool {
	made, got := send[linkView](ctx, n, http.MethodPost, "/links", o.newLink)
	switch {
	case got.succeeded():
		note(a.book, &o.codes, made.Code)
	case got.status == http.StatusConflict && o.Alias != "":
		o.refused = true
		return true
	}
	a.expectStatus("the create "+o.ExternalID, got)
	return !got.unavailable()
}

func (a *act) place(ctx context.Context, o *order) {
	a.persist(ctx, func(n *node) bool { return a.try(ctx, n, o) })
}

// publish enters an order's link in the ledger, and visits it at once. It returns nil
// if the order was not acknowledged.
func (a *act) publish(ctx context.Context, o *order) *knownLink {
	if len(o.codes) == 0 {
		return nil
	}
	l := &knownLink{code: o.codes[0], request: o.newLink}
	note(a.book, &a.book.links, l)
	if a.random.IntN(2) == 0 { // Some links must stay unclicked, for the campaigns' figures.
		a.visit(ctx, a.anyNode(), l)
	}
	return l
}

// createKeyed sends its order again after the answer, as a client does that has missed it.
func (a *act) createKeyed(ctx context.Context) {
	o := a.newKeyedOrder()
	a.place(ctx, o)
	if a.random.IntN(3) == 0 {
		a.place(ctx, o)
	}
	if l := a.publish(ctx, o); l != nil {
		note(a.book, &a.book.groups, &group{links: []*knownLink{l}})
	}
}

// createReusable sends one order twice at once, with no key.
func (a *act) createReusable(ctx context.Context) {
	o := a.newOrder()
	a.together(2, func(a *act) { a.place(ctx, o) })
	a.publish(ctx, o)
}

// createOnce sends an order that cannot safely be repeated.
func (a *act) createOnce(ctx context.Context) {
	o := a.newOrder()
	o.Reuse = new(false)
	a.try(ctx, a.anyNode(), o)
	a.publish(ctx, o)
}

// contestAlias has two clients ask for one alias at once.
func (a *act) contestAlias(ctx context.Context) {
	alias := "alias-" + a.name
	a.together(2, func(a *act) {
		o := a.newKeyedOrder()
		o.Alias = alias
		a.place(ctx, o)
		a.publish(ctx, o)
	})
}

// useUpLimited sends a crowd to a link that lets only some through.
func (a *act) useUpLimited(ctx context.Context) {
	o := a.newKeyedOrder()
	// With a limit of 10 or less, a GET would get the Continue page and spend no visit.
	o.MaxVisits = 11 + a.random.IntN(4)
	a.place(ctx, o)
	if l := a.publish(ctx, o); l != nil {
		a.together(o.MaxVisits+2, func(a *act) { a.visit(ctx, a.anyNode(), l) })
	}
}

func (a *act) createBatch(ctx context.Context) {
	g := &group{tag: a.name}
	var orders []*order
	for range batchSize {
		o := a.newKeyedOrder()
		o.Tags = []string{g.tag}
		orders = append(orders, o)
	}
	a.persist(ctx, func(n *node) bool { return a.tryBatch(ctx, n, orders) })
	for _, o := range orders {
		g.links = append(g.links, a.publish(ctx, o))
	}
	if !slices.Contains(g.links, nil) {
		note(a.book, &a.book.groups, g)
	}
}

// tryBatch sends orders once, and reports whether every answer is final.
func (a *act) tryBatch(ctx context.Context, n *node, orders []*order) (final bool) {
	var all batch
	for _, o := range orders {
		all.Links = append(all.Links, o.newLink)
	}
	made, got := send[batchResults](ctx, n, http.MethodPost, "/links/batch", all)
	a.expectStatus("the batch "+a.name, got)
	final = !got.unavailable()
	for i, result := range made.Results {
		if result.Link != nil {
			note(a.book, &orders[i].codes, result.Link.Code)
			continue
		}
		final = false
		a.findings.expect(honestErrors, result.Error.Status == http.StatusServiceUnavailable, func() string {
			return fmt.Sprintf("row %d of the batch %s got %d from %v", i, a.name, result.Error.Status, got)
		})
	}
	return final
}
