package domains

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/node/changelog"
	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/sqlstore"
)

var admin = accounts.Actor{ID: accounts.AdminID, Role: accounts.Admin, Scope: accounts.Full}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// countingStore counts the records that lists return.
type countingStore struct {
	store.Store
	listed int
}

func (c *countingStore) ListRecords(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	records, err := c.Store.ListRecords(ctx, q)
	c.listed += len(records)
	return records, err
}

// addDomains returns a service to which so many domains have been added.
func addDomains(t testing.TB, count int) (*Service, *countingStore) {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	counting := &countingStore{Store: db}
	c := Config{Store: counting, Feed: changelog.NewFeed(), Now: time.Now}
	c.Audit = audit.NewLog(db, slog.New(slog.DiscardHandler), time.Now)
	c.Site, err = link.NewSite("https://go.example")
	must(t, err)
	c.Accounts, err = accounts.Open(t.Context(), accounts.Config{Records: db, Feed: c.Feed, Audit: c.Audit, Now: time.Now})
	must(t, err)
	s := New(c)
	must(t, c.Feed.Follow(t.Context(), changelog.Domains, s.RefreshDomains))
	for i := range count {
		_, err := s.AddDomain(t.Context(), admin, NewDomain{Host: fmt.Sprintf("d%d.example", i)})
		must(t, err)
	}
	return s, counting
}

func TestAChangeToADomainReadsNoOther(t *testing.T) {
	s, counting := addDomains(t, 20)
	must(t, s.RemoveDomain(t.Context(), admin, "d3.example"))
	if counting.listed > 0 {
		t.Errorf("%d records were listed", counting.listed)
	}
	if _, served := s.site.Lookup("d3.example"); served || len(s.site.Domains()) != 19 {
		t.Errorf("the domains are %v", s.site.Domains())
	}

	// A reload finds what this node has not heard of.
	must(t, s.store.DeleteRecords(t.Context(), store.KindDomain, "d4.example"))
	must(t, s.RefreshDomains(t.Context(), nil))
	if s.known("d4.example").Host != "" || s.known("d5.example").Host == "" || len(s.site.Domains()) != 18 {
		t.Errorf("after a reload, the domains are %v", s.site.Domains())
	}
}

func BenchmarkAddDomains(b *testing.B) {
	for _, count := range []int{500, 2000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				addDomains(b, count)
			}
		})
	}
}
