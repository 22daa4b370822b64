package conversions_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/service/conversions"
	"duan/internal/store"
	"duan/internal/store/ledger"
)

type modelClick struct {
	row  *store.Row
	at   time.Time
	rule string
}

type modelOrder struct {
	customer string
	at       time.Time
	cents    int64
}

type figures struct{ conversions, cents int64 }

func (f figures) String() string {
	if f.cents == 0 {
		return fmt.Sprint(f.conversions, " ")
	}
	return fmt.Sprintf("%d %s USD", f.conversions, dollars(f.cents))
}

func dollars(cents int64) string {
	if cents < 0 {
		return "-" + dollars(-cents)
	}
	return fmt.Sprintf("%d.%02d", cents/100, cents%100)
}

// lastClick is the plain model of crediting.
func lastClick(clicks []modelClick, o modelOrder) (last modelClick) {
	for _, c := range clicks {
		if c.row.ExternalID == o.customer && !c.at.After(o.at) && o.at.Sub(c.at) <= window && c.at.After(last.at) {
			last = c
		}
	}
	return last
}

// saleOf returns the order whose click counts: the sale that a refund pays back, or else the order itself.
func saleOf(orders map[string]modelOrder, o modelOrder) modelOrder {
	var last modelOrder
	for _, sale := range orders {
		if o.cents < 0 && sale.customer == o.customer && sale.cents >= -o.cents && !sale.at.After(o.at) && sale.at.After(last.at) {
			last = sale
		}
	}
	return cmp.Or(last, o)
}

func TestEverySumMatchesAPlainModelThroughLateClicksFailuresAndRepeats(t *testing.T) {
	for seed := range uint64(3) {
		f, random := newFixture(t), rand.New(rand.NewPCG(seed, 28))
		nodes := []*conversions.Service{f.newNode(flaky{f.db, random}), f.newNode(flaky{f.db, random})}
		node := func() *conversions.Service { return nodes[random.IntN(2)] }
		var rows []*store.Row
		for i := range 24 {
			rows = append(rows, f.link(f.admin, fmt.Sprint("c", i/2), []string{"sms", "mail"}[i%2]))
		}
		start := f.now()
		var clicks []modelClick
		orders := make(map[string]modelOrder)
		// Each click has a quarter of an hour to itself, so that its time and rule are known.
		for _, quarters := range random.Perm(10 * 96)[:250] {
			f.Pass(time.Duration(random.IntN(3)) * time.Second)
			_ = node().RetryDue(t.Context())
			id := fmt.Sprint("#", random.IntN(100))
			switch random.IntN(10) {
			case 0:
				for node().Delete(t.Context(), f.admin, link.Whose{}, id) != nil && f.isStored(id) {
					continue
				}
				delete(orders, id)
			case 1, 2:
				c := modelClick{rows[random.IntN(len(rows))], start.Add(-time.Duration(quarters) * 15 * time.Minute), []string{"", "A", "B"}[random.IntN(3)]}
				f.click(c.row, c.at, c.rule)
				clicks = append(clicks, c)
			default:
				o, isRepeat := orders[id]
				if !isRepeat || random.IntN(2) == 0 {
					o = modelOrder{fmt.Sprint("c", random.IntN(14)), start.Add(-time.Duration(random.IntN(20*3600)) * time.Second), random.Int64N(9000) - 1000}
				}
				if old, isStored := orders[id]; isStored && old.cents >= 0 && o.cents < 0 {
					continue // A refund cannot replace a sale.
				}
				request := conversions.Request{ID: id, ExternalID: o.customer, Time: o.at, Amount: dollars(o.cents), Currency: "USD"}
				for err := errCut; err != nil; {
					_, err = node().Record(t.Context(), f.admin, conversions.Batch{Conversions: []conversions.Request{request, request}, Replace: true})
				}
				orders[id] = o
			}
		}
		for range 10 {
			f.Pass(day)
			must(t, f.RetryDue(t.Context()))
		}
		f.wantModel(rows, clicks, orders)
		if left, _ := f.db.ListRecords(t.Context(), store.RecordQuery{Kind: store.KindConversionRetry, Limit: 1}); len(left) > 0 {
			t.Errorf("a retry is left: %s", left[0].Body)
		}
	}
}

func (f *fixture) isStored(id string) bool {
	found, err := f.Ledger.Get(f.t.Context(), []ledger.Key{ledger.KeyOf(f.admin.ID, id)})
	must(f.t, err)
	return found[0] != nil
}

func (f *fixture) wantModel(rows []*store.Row, clicks []modelClick, orders map[string]modelOrder) {
	type cell struct {
		subject store.Subject
		quarter store.Quarter
		rule    string
	}
	totals, cells := make(map[store.Subject]figures), make(map[cell]figures)
	listed := f.list(f.admin, conversions.Filter{})
	if len(listed) != len(orders) {
		f.t.Fatalf("%d orders are listed, want %d", len(listed), len(orders))
	}
	for _, got := range listed {
		o := orders[got.ID]
		c := lastClick(clicks, saleOf(orders, o))
		if got.Credited != (c.row != nil) || got.Credited && (got.Code != c.row.Code || got.Rule != c.rule) {
			f.t.Errorf("got %+v, want the click %v", got, c)
		}
		if c.row == nil {
			continue
		}
		add := func(sum figures) figures {
			if o.cents >= 0 {
				sum.conversions++
			}
			sum.cents += o.cents
			return sum
		}
		for _, subject := range subjectsOf(c.row) {
			at := cell{subject, store.QuarterOf(o.at), c.rule}
			totals[subject], cells[at] = add(totals[subject]), add(cells[at])
		}
	}
	converted, subjects := make(map[store.Subject]int64), make(map[store.Subject]bool)
	for _, row := range rows {
		converted[subjectsOf(row)[1]] += min(1, totals[subjectsOf(row)[0]].conversions)
		for _, subject := range subjectsOf(row) {
			subjects[subject] = true
		}
	}
	for _, row := range rows {
		for _, subject := range subjectsOf(row)[:2] {
			got := f.total(subject)
			if fmt.Sprint(got.Conversions, " ", got.Revenue) != totals[subject].String() || got.Converted != converted[subject] {
				f.t.Errorf("%q has %+v, want %v of %d links", subject, got, totals[subject], converted[subject])
			}
		}
	}
	for subject := range subjects {
		must(f.t, ledger.ReadSums(f.t.Context(), f.db, []store.Subject{subject}, store.Span{To: store.QuarterOf(f.now())}, func(e ledger.Entry) {
			at := cell{subject, e.Quarter, e.Rule}
			if fmt.Sprint(e.Conversions, " ", e.Revenue) != cells[at].String() {
				f.t.Errorf("%+v has %+v, want %v", at, e.Sales, cells[at])
			}
			delete(cells, at)
		}))
	}
	if len(cells) > 0 {
		f.t.Errorf("the sums lack %v", cells)
	}
}

func subjectsOf(row *store.Row) []store.Subject {
	return []store.Subject{
		store.LinkSubject(row.ID), row.Part().Key().Subject(),
		store.GroupSubject(row.Owner, row.Channel), store.GroupSubject(row.Owner, ""),
		store.GroupSubject(0, row.Channel), store.GroupSubject(0, ""),
	}
}
