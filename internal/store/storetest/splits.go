package storetest

import (
	"math/rand/v2"

	"duan/internal/store"
	"duan/internal/store/tally"
)

// anySplitGivesTheSameCounts ships a few visits of every kind in random groups.
func anySplitGivesTheSameCounts(t fixture) {
	random := rand.New(rand.NewPCG(3, 1))
	for range 30 {
		id, subject := newSubject()
		none := count(subject, day0, 0, 0)
		fallback := tally.Tally{Shares: []tally.Share{{Dimension: tally.Fallbacks, Clicks: 1}}}
		kinds := []tally.Tally{fallback, count(subject, day0, 0, 1).Tally, count(subject, day0, 1, 0).Tally}

		all, shipment := none, none
		for left := 1 + random.IntN(6); left > 0; left-- {
			visit := kinds[random.IntN(len(kinds))]
			all.Add(visit)
			shipment.Add(visit)
			if left == 1 || random.IntN(2) == 0 {
				t.ship(shipment)
				shipment = none
			}
		}
		if len(all.Shares) == 0 {
			all.Shares = nil
		}
		t.wantCounts([]store.Subject{subject}, always, all)
		t.wantTotals([]store.ID{id}, all.Total)
	}
}
