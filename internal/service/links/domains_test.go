package links

import (
	"context"
	"testing"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/changelog"
	"duan/internal/node/codes"
	"duan/internal/service/domains"
	"duan/internal/store"
)

// pausedStore runs meanwhile after a link was checked, and before it is stored.
type pausedStore struct {
	store.Store
	meanwhile func()
}

func (p pausedStore) Insert(ctx context.Context, rows []*store.Row) ([]bool, error) {
	p.meanwhile()
	return p.Store.Insert(ctx, rows)
}

func TestALinkThatLandsAfterItsDomainWasRemovedIsStillServed(t *testing.T) {
	f := newFixture(t, ReuseAlways, codes.KindCounter)
	db := f.faults.Store
	f.domains = domains.New(domains.Config{Store: db, Feed: f.Writer.feed, Site: f.site, Accounts: f.accounts, Audit: f.audit, Now: f.now})
	f.Writer.domains = f.domains
	must(t, f.Writer.feed.Follow(t.Context(), changelog.Domains, f.domains.RefreshDomains))
	_, err := f.domains.AddDomain(t.Context(), admin, domains.NewDomain{Host: "b.example"})
	must(t, err)

	var removal error
	f.faults.Store = pausedStore{db, func() { removal = f.domains.RemoveDomain(t.Context(), admin, "b.example") }}
	_, err = f.CreateOne(t.Context(), admin, link.Request{LongURL: "https://example.com/", Domain: "b.example"})
	must(t, err)
	must(t, removal)
	if got := f.site.DomainOf("b.example"); got != "b.example" {
		t.Errorf("visits to the link's host look in the domain %q", got)
	}
	if err := f.domains.RemoveDomain(t.Context(), admin, "b.example"); !fault.Is(err, fault.Conflict) {
		t.Errorf("removing the domain again gave %v", err)
	}
}
