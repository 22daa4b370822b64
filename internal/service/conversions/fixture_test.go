package conversions_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/link/clickid"
	"duan/internal/node/codes"
	"duan/internal/service/accounts"
	"duan/internal/service/conversions"
	"duan/internal/service/links/linkstest"
	"duan/internal/store"
	"duan/internal/store/ledger"
	"duan/internal/store/tally"
)

const (
	day    = 24 * time.Hour
	window = 7 * day
)

var must = linkstest.Must

type fixture struct {
	*linkstest.World
	*conversions.Service
	t         testing.TB
	db        store.Store
	admin     accounts.Actor
	shipments int64
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{t: t, db: linkstest.OpenStore(t)}
	f.World = linkstest.New(t, f.db)
	f.admin = f.AdminOfTeams()
	f.Service = f.newNode(f.db)
	return f
}

func (f *fixture) newNode(db store.Store) *conversions.Service {
	clickIDs, err := clickid.New([32]byte{1})
	must(f.t, err)
	w := f.World
	return conversions.New(conversions.Config{
		Store: db, Ledger: ledger.New(db, [32]byte{2}), Accounts: w.Accounts, Audit: w.Audit, Site: w.Site,
		ClickIDs: clickIDs, IDOf: codes.NewKeys(w.Secret).ID, Window: window, Now: w.Now, Limits: w.Limits,
	})
}

func (f *fixture) now() time.Time { return f.World.Now() }

func (f *fixture) link(actor accounts.Actor, customer, channel string) *store.Row {
	request := link.Request{LongURL: "https://example.com/" + customer, Campaign: "spring", Channel: channel}
	request.ExternalID = customer
	made := f.Create(actor, request)
	row, err := f.Links.Find(f.t.Context(), actor, made.Ref())
	must(f.t, err)
	return row
}

func (f *fixture) ship(row *store.Row, at time.Time, visits tally.Tally) {
	f.shipments++
	count := store.Count{
		Subject: store.LinkSubject(row.ID), Quarter: store.QuarterOf(at), Owner: row.Owner, Channel: row.Channel,
		Campaign: store.NumberOf(row.Campaign), Tally: visits,
	}
	must(f.t, f.db.AddCounts(f.t.Context(), store.Shipment{Sender: "test", Number: f.shipments, Counts: []store.Count{count}}))
}

func (f *fixture) click(row *store.Row, at time.Time, rule string) {
	values := tally.Values{tally.Source: "direct", tally.Rule: rule}
	f.ship(row, at, tally.Tally{
		Total:  tally.Total{Clicks: 1, First: at.Unix(), Last: at.Unix()},
		Shares: []tally.Share{{Dimension: tally.Combinations, Name: string(values.AppendCombination(nil)), Clicks: 1}},
	})
}

func (f *fixture) record(actor accounts.Actor, r conversions.Request) conversions.Result {
	f.t.Helper()
	result, err := f.RecordOne(f.t.Context(), actor, r)
	must(f.t, err)
	return result
}

func (f *fixture) list(actor accounts.Actor, filter conversions.Filter) (all []conversions.Conversion) {
	f.t.Helper()
	for cursor := ""; ; {
		page, err := f.List(f.t.Context(), actor, filter, cursor, 7)
		must(f.t, err)
		all = append(all, page.Conversions...)
		if cursor = page.Next; cursor == "" {
			return all
		}
	}
}

func (f *fixture) total(subject store.Subject) ledger.Total {
	totals, err := ledger.Totals(f.t.Context(), f.db, []store.Subject{subject})
	must(f.t, err)
	return totals[0]
}

// flaky fails some transactions before their commit, and some after it.
type flaky struct {
	store.Store
	random *rand.Rand
}

var errCut = errors.New("the connection broke")

func (f flaky) TransactRecords(ctx context.Context, decide func(store.RecordGetter) (store.RecordChanges, error)) error {
	switch f.random.IntN(8) {
	case 0:
		return errCut
	case 1:
		return errors.Join(f.Store.TransactRecords(ctx, decide), errCut)
	}
	return f.Store.TransactRecords(ctx, decide)
}
