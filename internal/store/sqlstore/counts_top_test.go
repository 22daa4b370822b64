package sqlstore

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/tally"
)

func TestRankingByLeadersGivesWhatSummingAllCountsDoes(t *testing.T) {
	s, err := OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	random := rand.New(rand.NewPCG(1, 2))
	for number := range int64(12) {
		shipment := store.Shipment{Sender: "test", Number: number + 1}
		for _, n := range random.Perm(9000)[:700] {
			clicks := 1 + random.Int64N(1+int64(n%50/49*90))
			shipment.Counts = append(shipment.Counts, store.Count{
				Subject: store.LinkSubject(store.ID(fmt.Sprint(n))), Quarter: store.Quarter(100 + number),
				Owner: link.Owner(1 + n%7), Campaign: store.CampaignNumber(n % 40), Tally: tally.Tally{Total: tally.Total{Clicks: clicks}},
			})
		}
		err = errors.Join(err, s.AddCounts(t.Context(), shipment))
	}
	compare := func(when string) {
		for range 40 {
			from := store.Quarter(100 + random.IntN(12))
			q := store.TopQuery{
				Span: store.Span{From: from, To: from + store.Quarter(1+random.IntN(12))}, Limit: 1 + random.IntN(60),
				Owner: link.Owner(random.IntN(3)), Campaign: store.CampaignNumber(random.IntN(3)),
			}
			want, wantErr := s.Top(t.Context(), q)
			q.AllRanked = true
			got, gotErr := s.Top(t.Context(), q)
			if err = errors.Join(err, wantErr, gotErr); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s, %+v gave %v, want %v: %v", when, q, got, want, err)
			}
		}
	}
	compare("as clicks came")
	err = s.transact(t.Context(), func(tx querier) error {
		_, err := tx.ExecContext(t.Context(), "DELETE FROM duan_leaders")
		return err
	})
	for next, steps := store.ID(""), 0; err == nil && (next != "" || steps == 0); steps++ {
		next, err = s.RankTotals(t.Context(), next)
	}
	compare("after the backfill")
}
